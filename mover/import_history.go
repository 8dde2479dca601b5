package mover

import (
	"ccs/backup"
	"ccs/sessions"
)

// importHistory plans taking in the prompt history of the sessions with these ids.
func (m importing) importHistory(ids map[string]bool) error {
	return m.from.Home.History(func(line sessions.HistoryLine) {
		text := line.Text
		if _, to := m.mapped(line.Project); to != line.Project {
			text = line.WithProject(to)
		}
		if ids[line.SessionID] {
			m.history.inserts = append(m.history.inserts, backup.HistoryEdit{After: []byte(text), Position: -1})
		}
	})
}
