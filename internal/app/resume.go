package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"

	"ccs/internal/anypath"
	"ccs/internal/config"
	"ccs/internal/disk"
	"ccs/internal/launch"
	"ccs/internal/notes"
	"ccs/internal/remote"
	"ccs/mover"
	"ccs/sessions"
)

// ResumeCommand is the command line that continues a session, with extra arguments for the client.
// If the client lacks some or all of the session, the command runs ccs, which restores it first.
func (a *App) ResumeCommand(s *sessions.Session, extra ...string) launch.Command {
	if s.IsReadOnly() {
		command, err := a.resumeOtherCommand(s, s.Dir, extra)
		if err != nil {
			return a.resumeThroughCcs(s, extra) // ccs then says why the client cannot.
		}
		return command
	}
	settings, _ := a.Settings() // CanResume reports broken settings.
	client := settings.ResumeCommand.Words()
	switch {
	case s.ContinuedIn != "": // ccs finds the successor, and says so.
	case s.IsLive() && canAttach(s.Running, extra):
		return launch.Attach(a.Home, s, client, s.Running.Job)
	case s.IsLive() && !s.Incomplete:
		return launch.Resume(a.Home, s, client, extra)
	}
	return a.resumeThroughCcs(s, extra)
}

func withClientArgs(ccsArgs, clientArgs []string) []string {
	if len(clientArgs) == 0 {
		return ccsArgs
	}
	return slices.Concat(ccsArgs, []string{"--"}, clientArgs)
}

// AsksForPrintMode reports whether arguments make the client print an answer and exit.
func AsksForPrintMode(extra []string) bool {
	return slices.Contains(extra, "-p") || slices.Contains(extra, "--print")
}

func asksForFork(extra []string) bool { return slices.Contains(extra, launch.ForkSession) }

// canAttach reports whether a process is a background session to join. A fork, or an answer in print mode, needs a client of its own.
func canAttach(process *sessions.Process, extra []string) bool {
	isBackgroundJob := process != nil && process.Job != "" && process.Unsure == ""
	return isBackgroundJob && !asksForFork(extra) && !AsksForPrintMode(extra)
}

// FreshCommand is the command that starts a fresh session with the recap of an old one.
// It runs in the old session's directory or, if that is gone, in the caller's.
func (a *App) FreshCommand(caller Caller, s *sessions.Session, recap Recap, extra []string) (launch.Command, error) {
	settings, err := a.Settings()
	if err != nil {
		return launch.Command{}, err
	}
	command := launch.Command{
		Home:   a.Home,
		Dir:    s.Dir,
		Args:   slices.Concat(settings.ResumeCommand.Words(), extra),
		Prompt: recap.Primer + "\n\nSay in two or three lines where the work stands, and wait for me.",
		Name:   anypath.Base(s.Dir),
		Title:  s.Title,

		OwnTmuxSession: settings.ResumeIn == config.InSession,
	}
	if s.IsReadOnly() {
		command.Notes = []string{"The fresh session is one of Claude Code, so the summary goes to its provider."}
	}
	if !disk.IsDir(s.Dir) {
		command.Dir, err = caller.absolute(".")
	}
	return command, err
}

// PrintableFreshCommand does in a directory what FreshCommand's command does, but can be printed.
// It runs ccs again, since a recap must not be on a command line.
func (a *App) PrintableFreshCommand(s *sessions.Session, dir string, extra []string) launch.Command {
	command := a.ccsResumeCommand(s, extra, "--context", "--here")
	command.Dir = dir
	command.Args[0] = ownProgram()
	return command
}

// ownProgram is how a printed command can start ccs.
func ownProgram() string {
	const program = "ccs"
	if _, err := exec.LookPath(program); err != nil {
		self, _ := os.Executable()
		return cmp.Or(self, program)
	}
	return program
}

// CanResume says why a session cannot be resumed. It does not check the session's directory.
func (a *App) CanResume(s *sessions.Session) error {
	if !s.HasTranscript() {
		const advice = "`ccs resume --context %s` starts afresh from what is left"
		return fmt.Errorf("the transcript of %q is gone (%s); "+advice, s.Title, s.Origin, s.ID)
	}
	if _, err := s.Client().Resume(s, s.Dir); err != nil {
		return fmt.Errorf("“%s” cannot be resumed: %w; `%s` continues in a copy", s.Title, err, a.copyAdvice(s))
	}
	_, err := a.Settings()
	return err
}

// ErrAlreadyOpen reports a session that is running where it cannot be shown.
var ErrAlreadyOpen = errors.New("already running")

// ResumeOptions says how to resume.
type ResumeOptions struct {
	// Extra is arguments for the client.
	Extra []string
	// To is the directory in which the session goes on, if that is not its own. It is absolute.
	To string
	// Here runs the client in this terminal, and not through tmux.
	Here bool
	// EvenIfRunning opens a second client on a session that is running elsewhere.
	EvenIfRunning bool
	// OfferRepair makes Resume return a DamageError for a session that needs a repair. Otherwise the command gets a note.
	OfferRepair bool
}

// Resume returns the command that continues a session, after restoring whatever of it only the archive has.
func (a *App) Resume(ctx context.Context, s *sessions.Session, options ResumeOptions) (launch.Command, error) {
	if s.IsReadOnly() {
		return a.resumeOther(ctx, s, options)
	}
	s, err := a.rehomeIfMapped(ctx, s)
	if err != nil {
		return launch.Command{}, err
	}
	// The command is for the session as it will be once it is restored.
	restored := *s
	restored.Origin = sessions.Live
	restored.Incomplete = false
	restored.ContinuedIn = ""
	registry := a.Home.ReadRegistry()
	restored.Running = registry.Running(s.ID)
	command := a.ResumeCommand(&restored, options.Extra...)
	a.placeCommand(&command, options)
	a.keepLeftEntries(ctx, registry)

	if restored.Running == nil && command.SessionID != "" && !options.Here {
		command.Pane = launch.StartingPane(s.ID, launch.Place{}, registry.PIDs())
		if command.Pane != nil {
			return command, nil
		}
	}
	// Two clients would write two conversations into one transcript.
	if process := restored.Running; process != nil && !command.Attaches && !asksForFork(options.Extra) {
		if process.Unsure == "" && !options.Here {
			stored, _ := notes.Load(a.Home, s.ID) // Without the notes, only the default tmux server is searched.
			command.Pane = launch.FindPane(process.PID, stored.TmuxSocket)
		}
		if command.Pane != nil {
			return command, nil
		}
		if !options.EvenIfRunning {
			return command, alreadyOpenError(s, process)
		}
	}
	return a.prepareToStart(ctx, s, &restored, command, options)
}

// prepareToStart checks that a command can start, and restores and checks its session. restored is s as it will then be.
func (a *App) prepareToStart(
	ctx context.Context, s, restored *sessions.Session, command launch.Command, options ResumeOptions,
) (launch.Command, error) {
	if err := a.CanResume(s); err != nil {
		return command, err
	}
	if _, err := command.Program(); err != nil {
		return command, err
	}
	if command.Attaches {
		return command, nil
	}
	var err error
	command.Notes, err = a.restoreMissingParts(ctx, s)
	if err != nil {
		return command, err
	}
	damage := a.CheckHistory(restored)
	if damage == nil {
		return command, nil
	}
	// A running session cannot be repaired.
	if options.OfferRepair && restored.Running == nil {
		return command, damage
	}
	command.Notes = append(command.Notes, damage.Advice())
	return command, nil
}

// rehomeIfMapped moves a session from another machine to the directory that a remembered mapping gives it.
func (a *App) rehomeIfMapped(ctx context.Context, s *sessions.Session) (*sessions.Session, error) {
	paths, _ := remote.Paths(a.Home) // Without the mappings, the user is asked for a directory.
	_, dir := mappedDir(paths, s)
	if dir == "" {
		return s, nil
	}
	return a.Rehome(ctx, Caller{}, s, dir, ChangeOptions{})
}

func alreadyOpenError(s *sessions.Session, process *sessions.Process) error {
	verb := "is"
	if process.Unsure != "" {
		verb = "may be"
	}
	return fmt.Errorf("“%s” %s %w, in process %d", s.Title, verb, ErrAlreadyOpen, process.PID)
}

// restoreMissingParts gives the client all that the archive has of a session, and returns the notes of that change.
func (a *App) restoreMissingParts(ctx context.Context, s *sessions.Session) ([]string, error) {
	// Most often nothing is missing, and then a resume need not wait for the lock.
	preview, err := mover.New(a.Home).Preview(ctx, func(plan *mover.Plan) error { return plan.RestoreMissing(s) })
	if err == nil && preview.Empty() {
		return nil, nil
	}
	change, err := a.change(ctx, ChangeOptions{}, func(plan *mover.Plan) error {
		current, err := a.Find(ctx, Caller{}, a.Ref(s))
		if err != nil {
			return err
		}
		return plan.RestoreMissing(current)
	})
	if err != nil {
		return nil, err
	}
	return change.Notes, nil
}
