package app

import (
	"context"
	"fmt"
	"slices"

	"ccs/internal/launch"
	"ccs/sessions"
)

// ResumeCommand is the command line that continues a session, with extra arguments for the client.
// For a session that the client no longer has, that is ccs's own.
func (a *App) ResumeCommand(s *sessions.Session, extra ...string) launch.Command {
	if s.Standing == sessions.Live {
		settings, _ := a.Settings() // CanResume reports broken settings.
		return launch.Resume(a.Home, s, settings.ResumeCommand.Words(), extra)
	}
	if len(extra) > 0 {
		extra = slices.Concat([]string{"--"}, extra)
	}
	if s.Standing > sessions.Archived {
		extra = slices.Concat([]string{"--context"}, extra)
	}
	return launch.Command{Home: a.Home, Args: slices.Concat([]string{"ccs", "resume", s.ID}, extra)}
}

// CanResume says why a session cannot be resumed, wherever its directory is.
func (a *App) CanResume(s *sessions.Session) error {
	if s.Standing > sessions.Archived {
		return fmt.Errorf("the transcript of %q is gone (%s); `ccs resume --context %s` starts afresh from what is left", s.Title, s.Standing, s.ID)
	}
	_, err := a.Settings()
	return err
}

// Resume returns the command that continues a session, after restoring the session if only the archive has it.
func (a *App) Resume(ctx context.Context, s *sessions.Session, extra []string) (launch.Command, error) {
	live := *s
	live.Standing = sessions.Live
	command := a.ResumeCommand(&live, extra...)
	err := a.CanResume(s)
	if err == nil {
		_, err = command.Program()
	}
	if err == nil && s.Standing == sessions.Archived {
		_, err = a.Restore(ctx, a.Ref(s), How{})
	}
	return command, err
}
