package app

import "ccs/sessions"

// Glance is the first turns of a session and its last.
type Glance struct {
	First, Last []sessions.Entry
	// Gap is set when there is more between them.
	Gap bool
}

// Glance reads only the two ends of a transcript.
func (a *App) Glance(s *sessions.Session) (g Glance, err error) {
	f, err := s.Open()
	if err != nil {
		return g, err
	}
	defer f.Close()
	size := sessions.PageSize{Entries: 10, Text: 1500, Keep: func(e sessions.Entry) bool {
		switch e.Kind {
		case sessions.Prompt, sessions.Reply, sessions.ToolCall, sessions.Command, sessions.Compaction:
			return !e.Sidechain
		}
		return false
	}}
	first, err := sessions.PageAfter(f, 0, size)
	if g.First = first.Entries; err != nil || first.To >= f.Size() {
		return g, err
	}
	last, err := sessions.PageBefore(f, f.Size(), size)
	for i, e := range last.Entries {
		if e.Offset >= first.To && i >= len(last.Entries)-size.Entries {
			g.Last = append(g.Last, e)
		}
	}
	g.Gap = len(g.Last) == 0 || g.Last[0].Offset > first.To
	return g, err
}
