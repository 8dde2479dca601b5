package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"

	"ccs/internal/launch"
	"ccs/internal/notes"
	"ccs/sessions"
)

// ResumeCommand is the command line that continues a session, with extra arguments for the client.
// For a session that the client no longer has, or has only in part, that is ccs's own.
func (a *App) ResumeCommand(s *sessions.Session, extra ...string) launch.Command {
	if s.IsLive() && (!s.Incomplete || canAttach(s.Running, extra)) {
		settings, _ := a.Settings() // CanResume reports broken settings.
		if canAttach(s.Running, extra) {
			return launch.Attach(a.Home, s, settings.ResumeCommand.Words(), s.Running.Job)
		}
		return launch.Resume(a.Home, s, settings.ResumeCommand.Words(), extra)
	}
	if len(extra) > 0 {
		extra = slices.Concat([]string{"--"}, extra)
	}
	if !s.HasTranscript() {
		extra = slices.Concat([]string{"--context"}, extra)
	}
	return launch.Command{Home: a.Home, Args: slices.Concat([]string{"ccs", "resume", s.ID}, extra)}
}

// canAttach reports whether a process is a background session to join. A fork, or an answer in print mode, needs a client of its own.
func canAttach(process *sessions.Process, extra []string) bool {
	needsOwnClient := slices.ContainsFunc(extra, func(arg string) bool { return arg == "--fork-session" || arg == "-p" || arg == "--print" })
	return process != nil && process.Job != "" && process.Unsure == "" && !needsOwnClient
}

// PrimedCommand is a command line that does what FreshCommand's command does in a directory. It runs ccs again,
// since the primer may not be on a command line.
func (a *App) PrimedCommand(s *sessions.Session, dir string, extra []string) launch.Command {
	program := "ccs"
	if _, err := exec.LookPath(program); err != nil {
		self, _ := os.Executable()
		program = cmp.Or(self, program)
	}
	args := []string{program, "resume", s.ID, "--context", "--here"}
	if len(extra) > 0 {
		args = slices.Concat(args, []string{"--"}, extra)
	}
	return launch.Command{Home: a.Home, Dir: dir, Args: args}
}

// CanResume says why a session cannot be resumed, wherever its directory is.
func (a *App) CanResume(s *sessions.Session) error {
	if !s.HasTranscript() {
		return fmt.Errorf("the transcript of %q is gone (%s); `ccs resume --context %s` starts afresh from what is left", s.Title, s.Origin, s.ID)
	}
	_, err := a.Settings()
	return err
}

// ErrAlreadyOpen reports a session that is running where it cannot be shown.
var ErrAlreadyOpen = errors.New("already running")

// ResumeOptions says options to resume.
type ResumeOptions struct {
	// Extra is arguments for the client.
	Extra []string
	// Here keeps tmux out of it, and Twice opens a session that is running elsewhere.
	Here, Twice bool
}

// Resume returns the command that continues a session, after restoring whatever of it only the archive has.
func (a *App) Resume(ctx context.Context, s *sessions.Session, options ResumeOptions) (launch.Command, error) {
	if to := a.mappedDir(s); to != "" {
		var err error
		if s, err = a.Rehome(ctx, Caller{}, s, to, ChangeOptions{}); err != nil {
			return launch.Command{}, err
		}
	}
	live := *s
	live.Origin, live.Incomplete = sessions.Live, false
	live.Running = a.Home.ReadRegistry().Running(s.ID)
	command := a.ResumeCommand(&live, options.Extra...)
	command.Here = options.Here
	forks := slices.Contains(options.Extra, "--fork-session")
	if process := live.Running; process != nil && !command.Attaches {
		if n, _ := notes.Load(a.Home, s.ID); process.Unsure == "" && !options.Here && !forks {
			command.Pane = launch.FindPane(process.PID, n.TmuxSocket)
		}
		if command.Pane != nil {
			return command, nil
		}
		// Two clients would write two conversations into one transcript.
		if !options.Twice && !forks {
			return command, fmt.Errorf("“%s” %s %w, in process %d", s.Title, map[bool]string{true: "is", false: "may be"}[process.Unsure == ""], ErrAlreadyOpen, process.PID)
		}
	}
	err := a.CanResume(s)
	if err == nil {
		_, err = command.Program()
	}
	if err != nil || command.Attaches {
		return command, err
	}
	restored, err := a.complete(ctx, s)
	if restored != nil {
		command.Notes = restored.Notes
	}
	return command, err
}
