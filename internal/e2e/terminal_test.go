//go:build e2e

package e2e

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"ccs/internal/mockapi"
	"ccs/internal/shell"
)

// terminal is a shell in a pane of the user's own tmux server.
type terminal struct {
	*user
	pane string
}

func (u *user) tmux(args ...string) string {
	u.t.Helper()
	return strings.TrimSpace(u.run(u.Root, append([]string{"tmux", "-u", "-f", "/dev/null", "-L", "test"}, args...)...))
}

// terminal runs a shell line. Its programs do not know that they are in tmux.
func (u *user) terminal(dir, line string) *terminal {
	return u.tmuxTerminal(dir, "unset TMUX TMUX_PANE; "+line)
}

// tmuxTerminal runs a shell line in a new tmux session. When the line ends, the screen says "ended with" and its status.
func (u *user) tmuxTerminal(dir, line string) *terminal {
	u.t.Helper()
	script := line + "; echo ended with $?; exec sleep 600"
	pane := u.tmux("new-session", "-d", "-P", "-F", "#{pane_id}", "-x", "150", "-y", "50", "-c", dir, script)
	u.t.Cleanup(func() {
		_, _ = u.try(u.Root, "tmux", "-L", "test", "kill-server")
		for range 60 { // A client writes to the home as it exits.
			if running, _ := filepath.Glob(u.Path("sessions/*.json")); len(running) > 0 {
				time.Sleep(50 * time.Millisecond)
			}
		}
	})
	return &terminal{user: u, pane: pane}
}

// claude starts the interactive client, and waits until it takes input.
func (u *user) claude(dir string, args ...string) *terminal {
	u.t.Helper()
	return u.terminal(dir, shell.Join(append([]string{"claude"}, args...)...)).ready()
}

func (t *terminal) screen() string { return t.tmux("capture-pane", "-p", "-J", "-t", t.pane) }

// await waits for each text in turn to be on the screen.
func (t *terminal) await(texts ...string) *terminal {
	t.t.Helper()
	for _, text := range texts {
		t.eventually(text, func() bool { return strings.Contains(t.screen(), text) })
	}
	return t
}

// ready waits for the footer under the client's prompt.
func (t *terminal) ready() *terminal {
	t.t.Helper()
	return t.await("accept edits")
}

// press sends keys, by their names in tmux.
func (t *terminal) press(keys ...string) *terminal {
	t.tmux(append([]string{"send-keys", "-t", t.pane}, keys...)...)
	return t
}

// typeText sends text as it is.
func (t *terminal) typeText(text string) *terminal { return t.press("-l", "--", text) }

// enter types text and presses Enter. It pauses between the two, or the client would take them for a paste.
func (t *terminal) enter(text string) *terminal {
	t.typeText(text)
	time.Sleep(keyPause)
	return t.press("Enter")
}

// say takes one turn of an interactive session, in which the model goes through steps and then answers.
// It also waits for the transcript, which the client writes a moment later than the screen.
func (t *terminal) say(prompt string, steps ...mockapi.Block) *terminal {
	t.t.Helper()
	answer := fmt.Sprint("Answer ", len(t.api.Requests()), ".")
	t.api.On(prompt, append(steps, mockapi.Say(answer))...)
	t.enter(prompt).await(answer)
	t.eventually("the turn's end", func() bool { return !strings.Contains(t.screen(), "esc to interrupt") })
	t.eventually("the turn's last line", func() bool { return t.hasWrittenTurn(answer) })
	return t
}

// hasWrittenTurn reports whether a transcript has an answer, and after it the record that ends a turn.
func (u *user) hasWrittenTurn(answer string) bool {
	transcripts, _ := filepath.Glob(u.Path("projects/*/*.jsonl"))
	return slices.ContainsFunc(transcripts, func(path string) bool {
		_, rest, _ := strings.Cut(u.Read(path), answer)
		return strings.Contains(rest, `"subtype":"turn_duration"`)
	})
}

func (t *terminal) exit() {
	t.t.Helper()
	t.enter("/exit").await("ended with 0")
}

// pasteText pastes text, and waits for the client to show its placeholder.
func (t *terminal) pasteText(text, placeholder string) *terminal {
	t.tmux("set-buffer", text)
	t.tmux("paste-buffer", "-p", "-t", t.pane)
	return t.await(placeholder)
}
