//go:build unix

package cli_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/charmbracelet/x/term"
	"github.com/creack/pty"

	. "ccs/internal/fixture"
)

var everyKindOfCommand = [][]string{
	{"list"}, {"--json"}, {"search", "answer"}, {"search", "--regex", "ans.er"}, {"stats"},
	{"show", "Kept"}, {"export", "Kept", "--full"}, {"doctor"},
	{"import"}, {"rename", "Kept", "Kept"}, {"move", "Kept", "--to", "."}, {"undo"},
	{"sync", "remote", "--yes"}, {"export", "Kept", "--format", "bundle"},
}

func TestPipesAndLoopsInTheDataDir(t *testing.T) {
	p := newProcesses(t)
	s := p.Full(p.Dir("app"), "Kept")
	Must(t, os.MkdirAll(p.Path("ccs/cache"), 0o700))
	pipes := []string{
		s.Place().InFolder("x.jsonl"), s.Place().Sidecar() + "/subagents/agent-x.jsonl", "ccs/cache/catalog.db", "settings.json",
	}
	for _, name := range pipes {
		Must(t, syscall.Mkfifo(p.Path(name), 0o600))
	}
	loops := map[string]string{
		s.Place().InFolder("loop.jsonl"): "loop.jsonl", "projects/loop": "loop", s.Place().Sidecar() + "/up": "..",
	}
	for name, target := range loops {
		Symlink(t, target, p.Path(name))
	}
	for _, args := range everyKindOfCommand {
		p.run(args...)
	}
	Must(t, errors.Join(os.Remove(p.Path("ccs/lock")), syscall.Mkfifo(p.Path("ccs/lock"), 0o600)))
	output, _ := p.command("delete", "Kept").CombinedOutput()
	Contains(t, string(output), "lock: not a regular file")
}

func TestFilesThatVanishDuringAScan(t *testing.T) {
	p := newProcesses(t)
	p.Full(p.Dir("app"), "Kept")
	stop := make(chan struct{})
	stopped := make(chan struct{})
	dir := p.Dir("busy")
	go func() {
		defer close(stopped)
		for {
			select {
			case <-stop:
				return
			default:
				s := p.Full(dir, "Fleeting")
				_ = os.RemoveAll(filepath.Dir(p.Path(s.Place().Transcript())))
			}
		}
	}()
	defer func() { close(stop); <-stopped }()
	for range Effort(3, 10) {
		for _, args := range everyKindOfCommand[:8] {
			p.run(args...)
		}
	}
}

func TestAClosedPipeEndsItQuietlyAndWhole(t *testing.T) {
	p := newProcesses(t)
	p.Full(p.Dir("app"), "Kept")
	for _, args := range everyKindOfCommand {
		in, out, err := os.Pipe()
		Must(t, errors.Join(err, in.Close()))
		var stderr strings.Builder
		cmd := p.command(args...)
		cmd.Stdout, cmd.Stderr = out, &stderr
		Fails(t, errors.Join(cmd.Run(), out.Close()), "broken pipe")
		Lacks(t, stderr.String(), "ccs: ", "goroutine")
		Equal(t, p.Has("ccs/pending"), false)
	}
}

func TestATerminalThatNeverAnswersIsRestored(t *testing.T) {
	p := newProcesses(t)
	p.Full(p.Dir("app"), "Kept")
	for _, signal := range []syscall.Signal{0, syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
		screen, terminal, err := pty.Open()
		Must(t, errors.Join(err, pty.Setsize(screen, &pty.Winsize{Cols: 80, Rows: 24})))
		before, _ := term.GetState(screen.Fd())
		cmd := p.command()
		cmd.Stdin = terminal
		cmd.Stdout = terminal
		cmd.Stderr = terminal
		cmd.Env = append(cmd.Env, "TERM=xterm-256color")
		Must(t, errors.Join(cmd.Start(), terminal.Close()))
		stuck := time.AfterFunc(time.Minute, func() { _ = cmd.Process.Kill() })
		var drawn bytes.Buffer
		for !strings.Contains(drawn.String(), "Kept") {
			_, err := io.CopyN(&drawn, screen, 1)
			Must(t, err)
		}
		if signal == 0 {
			_, err = screen.WriteString("\x03")
		} else {
			err = cmd.Process.Signal(signal)
		}
		Must(t, err)
		_, _ = io.Copy(&drawn, screen) // It ends with an error when the app has gone.
		_ = cmd.Wait()
		stuck.Stop()
		after, _ := term.GetState(screen.Fd())
		Equal(t, fmt.Sprint(after), fmt.Sprint(before))
		Contains(t, drawn.String(), "\x1b[?1049l", "\x1b[?25h", "\x1b[?1002l")
		Must(t, screen.Close())
	}
}
