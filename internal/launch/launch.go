// Package launch starts other programs: an agent's client on a session, tmux, and ccs itself in the background.
package launch

import (
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"slices"
	"strings"

	"ccs/internal/anypath"
	"ccs/internal/disk"
	"ccs/internal/shell"
	"ccs/sessions"
	"ccs/sessions/claude"
)

// SkipPermissions is the client's flag that turns its permission prompts off.
const SkipPermissions = claude.SkipPermissions

// ForkSession is the client's flag that resumes a session under a new id.
const ForkSession = "--fork-session"

// Command describes how to run an agent's client.
type Command struct {
	Home claude.Home
	// Other is the client, if that is not Claude Code.
	Other *OtherClient
	Dir   string
	// Args starts with the program.
	Args []string
	// First, if set, are the arguments of a run of the same program that must come before. RunFirst does that.
	First []string
	// Prompt is the first message of a fresh session. It never goes on a command line, which other users can read.
	Prompt string
	// SessionID is the session that the command continues. It is empty for a fresh one.
	SessionID string
	// Name is what a new tmux session is named after, and Title what a window is.
	Name, Title string
	// OwnTmuxSession gives the client a new tmux session, and not a window of the current one.
	OwnTmuxSession bool
	// Here makes the client run in this terminal, even inside tmux.
	Here bool
	// Notes are for the person to read before it starts.
	Notes []string
	// Pane is set if the session is running there already.
	Pane *Pane
	// Attaches is set if the command joins a background session.
	Attaches bool
}

// Resume is the command that continues a session. client is the program and its standing arguments.
func Resume(home claude.Home, s *sessions.Session, client, extra []string) Command {
	args := slices.Concat(client, claude.ResumeArgs(s.ID), extra)
	command := Command{Home: home, Dir: s.Dir, Args: args, Name: anypath.Base(s.Dir), Title: s.Title}
	if !slices.Contains(extra, ForkSession) {
		command.SessionID = s.ID
	}
	return command
}

// Attach is the command that joins a running background session.
func Attach(home claude.Home, s *sessions.Session, client []string, job string) Command {
	command := Command{Home: home, Dir: s.Dir, Name: anypath.Base(s.Dir), Title: s.Title, Attaches: true}
	command.Args = slices.Concat(withoutOptions(client), []string{"attach", job})
	if !disk.IsDir(s.Dir) {
		command.Dir = home.Dir // The session runs already, so any directory will do.
	}
	return command
}

// withoutOptions cuts a command line before the client's first option, because its subcommands do not take those options.
// The options of a wrapper stay: "npx -y claude --debug" becomes "npx -y claude".
func withoutOptions(client []string) []string {
	start := max(0, slices.IndexFunc(client, namesClaude))
	for i := start; i < len(client); i++ {
		if strings.HasPrefix(client[i], "-") {
			return client[:i]
		}
	}
	return client
}

func namesClaude(word string) bool {
	return !strings.HasPrefix(word, "-") && strings.HasPrefix(anypath.Base(word), "claude")
}

// String is the command as a POSIX shell line, without its Prompt.
func (c Command) String() string {
	line := c.assignments() + shell.Join(c.Args...)
	if c.First != nil {
		line = c.assignments() + shell.Join(c.Args[0]) + " " + shell.Join(c.First...) + " && " + line
	}
	if c.Dir == "" {
		return line
	}
	return "cd " + shell.Quote(c.Dir) + " && " + line
}

// assignments is the start of a shell line that points the command at its data dir.
func (c Command) assignments() string {
	switch {
	case c.Other != nil && c.Args[0] == c.Other.Program().Command:
		return c.Other.assignment()
	case !c.Home.Implicit:
		return claude.ConfigDirVariable + "=" + shell.Quote(c.Home.Dir) + " " + c.Other.assignment()
	case os.Getenv(claude.ConfigDirVariable) != "":
		return "env -u " + claude.ConfigDirVariable + " " + c.Other.assignment()
	}
	return c.Other.assignment()
}

// Environ is the environment that the command runs in.
func (c Command) Environ() []string {
	env := c.Other.withVariable(c.Home.Environ(c.Dir))
	if os.Getenv("CLAUDECODE") == "" {
		return env
	}
	// The client sets this for its own tools, so that git never waits for an editor.
	return slices.DeleteFunc(env, func(entry string) bool { return entry == "GIT_EDITOR=true" })
}

// ErrOutOfSight reports a client that was started in tmux, which has no terminal attached to show it on.
var ErrOutOfSight = errors.New("it runs in a tmux window, which could not be shown")

// ErrDirGone reports a session whose directory no longer exists.
var ErrDirGone = errors.New("no longer exists")

// CheckDir says why the client cannot start in a directory.
func CheckDir(dir string) error {
	if dir == "" {
		return fmt.Errorf("the session's directory is unknown or %w", ErrDirGone)
	}
	if !disk.IsDir(dir) {
		return fmt.Errorf("%s %w", dir, ErrDirGone)
	}
	return nil
}

// Program checks that the command can start, and returns the program's path.
func (c Command) Program() (string, error) {
	if err := CheckDir(c.Dir); err != nil {
		return "", err
	}
	program, err := exec.LookPath(c.Args[0])
	if errors.Is(err, exec.ErrNotFound) {
		return "", fmt.Errorf("%s is not on PATH; install %s, then try again", c.Args[0], c.Label())
	}
	if err != nil {
		return "", err
	}
	return anypath.Expand(program)
}

// Start shows the pane where the session runs, or else runs the command in a tmux window if this is
// inside tmux, or else in place of this process.
func (c Command) Start() error {
	if c.Pane != nil {
		return c.Pane.Show()
	}
	program, err := c.Program()
	if err != nil {
		return err
	}
	if !c.Here && InTmux() {
		pane, err := c.Open(Place{})
		if err == nil {
			return showPane(pane)
		}
		slog.Debug("tmux opened no window, so the client runs here", "error", err)
	}
	if err := os.Chdir(c.Dir); err != nil {
		return err
	}
	slog.Debug("starting the client in place of ccs")
	err = c.runHere(program) // It returns only if it fails.
	return fmt.Errorf("starting %s: %w", program, err)
}

func showPane(pane Pane) error {
	if err := pane.Show(); err != nil {
		return fmt.Errorf("%w (%w); `tmux attach -t %s` shows it", ErrOutOfSight, err, pane.ID)
	}
	return nil
}

// Detached prepares a run of ccs that outlives this process and the client.
func Detached(args ...string) (*exec.Cmd, error) {
	self, err := os.Executable()
	cmd := exec.Command(self, args...)
	cmd.SysProcAttr = detached()
	return cmd, err
}
