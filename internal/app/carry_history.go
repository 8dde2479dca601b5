package app

import (
	"context"
	"strings"

	"ccs/internal/bundle"
	"ccs/mover"
	"ccs/sessions"
)

// historyItems is what a bundle takes of the prompt history, for the sessions with these ids.
func (a *App) historyItems(_ context.Context, ids map[string]bool) ([]mover.Item, error) {
	var history strings.Builder
	err := a.Home.History(func(line sessions.HistoryLine) {
		if ids[line.SessionID] {
			history.WriteString(line.Text + "\n")
		}
	})
	if err != nil || history.Len() == 0 {
		return nil, err
	}
	return []mover.Item{bundle.Text(sessions.HistoryFile, history.String())}, nil
}
