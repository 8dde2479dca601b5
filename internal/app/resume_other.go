package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"ccs/internal/config"
	"ccs/internal/launch"
	"ccs/sessions"
)

// CanGoOnElsewhere reports whether a session can be resumed in another directory, because ccs moves it or its client relinks it.
func CanGoOnElsewhere(s *sessions.Session) bool {
	return !s.IsReadOnly() || s.Client().Program().Relinks
}

// CheckDir says why a session cannot be resumed in its directory. The error is launch.ErrDirGone only if another directory would do.
func (a *App) CheckDir(s *sessions.Session) error {
	err := launch.CheckDir(s.Dir)
	if err == nil || CanGoOnElsewhere(s) {
		return err
	}
	return fmt.Errorf("%s, and %w", err.Error(), a.boundToDirError(s))
}

func (a *App) boundToDirError(s *sessions.Session) error {
	return fmt.Errorf("%s %w; `%s --to DIR` continues in a copy", s.Format.Label(), sessions.ErrBoundToDir, a.copyAdvice(s))
}

// copyAdvice is the command that continues a session in a new one of the same agent.
func (a *App) copyAdvice(s *sessions.Session) string {
	return a.ccsResumeCommand(s, nil, "--in", s.Format.Name()).String()
}

// DirToResumeIn turns a typed directory into the To of ResumeOptions. If nothing was typed, it is empty.
func (c Caller) DirToResumeIn(typed string) (string, error) {
	if typed == "" {
		return "", nil
	}
	return c.existingDir(typed)
}

// Redirect readies a resume in another directory, and returns the session to resume.
// It moves a session of Claude Code there. For another agent's, it only sets the directory in the options.
func (a *App) Redirect(
	ctx context.Context, caller Caller, s *sessions.Session, to string, resume *ResumeOptions, options ChangeOptions,
) (*sessions.Session, error) {
	dir, err := caller.existingDir(to)
	switch {
	case err != nil:
		return nil, err
	case s.IsReadOnly():
		resume.To = dir
		return s, nil
	case dir == s.Dir:
		return s, nil
	}
	return a.Rehome(ctx, caller, s, dir, options)
}

// ResumeCommandIn is ResumeCommand for another directory than the session's own.
func (a *App) ResumeCommandIn(s *sessions.Session, dir string, extra []string) (launch.Command, error) {
	if s.IsReadOnly() {
		return a.resumeOtherCommand(s, dir, extra)
	}
	return a.ccsResumeCommand(s, extra, "--to", dir), nil
}

func (a *App) resumeOtherCommand(s *sessions.Session, dir string, extra []string) (launch.Command, error) {
	command, err := launch.ResumeOther(a.Home, s, dir, extra)
	if errors.Is(err, sessions.ErrBoundToDir) {
		return command, a.boundToDirError(s)
	}
	return command, err
}

// resumeOther is Resume for a session of another agent. What must change for it, the agent's client changes.
func (a *App) resumeOther(ctx context.Context, s *sessions.Session, options ResumeOptions) (launch.Command, error) {
	if err := a.CanResume(s); err != nil {
		return launch.Command{}, err
	}
	if err := a.CheckDir(s); err != nil && options.To == "" {
		return launch.Command{}, err
	}
	command, err := a.resumeOtherCommand(s, cmp.Or(options.To, s.Dir), options.Extra)
	if err != nil {
		return command, err
	}
	a.placeCommand(&command, options)
	if !options.Here {
		command.Pane = launch.StartingPane(s.ID, launch.Place{}, nil)
		if command.Pane != nil {
			return command, nil
		}
	}
	if s.Running != nil && !options.EvenIfRunning {
		return command, fmt.Errorf("“%s” is %w in %s", s.Title, ErrAlreadyOpen, s.Format.Label())
	}
	err = command.RunFirst(ctx)
	return command, err
}

// placeCommand says whether a command runs in this terminal, in a tmux window or in a tmux session.
func (a *App) placeCommand(command *launch.Command, options ResumeOptions) {
	settings, _ := a.Settings() // CanResume reports broken settings.
	command.Here = options.Here
	command.OwnTmuxSession = settings.ResumeIn == config.InSession
}
