package app

import (
	"context"

	"ccs/sessions"
)

// Summary says what happened in a session.
func (a *App) Summary(_ context.Context, s *sessions.Session) (sessions.Summary, error) {
	return sessions.Summary{Text: s.Facts.FirstPrompt, Provider: "rules"}, nil
}
