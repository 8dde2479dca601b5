//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	. "ccs/internal/fixture"
	"ccs/internal/mockapi"
	"ccs/internal/rawjson"
	"ccs/internal/shell"
	"ccs/sessions/claude"
)

const patience = 30 * time.Second

var binDir string

func TestMain(m *testing.M) {
	if os.Getenv("CCS_E2E_CLIENT") == "" {
		fmt.Println("run these tests with scripts/e2e")
		os.Exit(1)
	}
	binDir, _ = os.MkdirTemp("", "ccs-bin")
	status := 1
	if output, err := exec.Command("go", "build", "-o", filepath.Join(binDir, "ccs"), "ccs").CombinedOutput(); err != nil {
		fmt.Println(string(output), err)
	} else {
		status = m.Run()
	}
	_ = os.RemoveAll(binDir)
	os.Exit(status)
}

// user is a scratch home with the real client in it, which can only reach a mock API.
type user struct {
	*World
	t   *testing.T
	api *mockapi.Server
	env []string
}

func newUser(t *testing.T) *user {
	root, err := os.MkdirTemp("", "ccs") // Short, since sockets go in it.
	Must(t, err)
	t.Cleanup(func() {
		for range 100 { // The hooks' workers outlive the client.
			if exec.Command("pgrep", "-f", "hook --worker --claude-dir "+root).Run() == nil {
				time.Sleep(100 * time.Millisecond)
			} else {
				break
			}
		}
		_ = os.RemoveAll(root)
	})
	u := &user{World: In(t, root), t: t, api: mockapi.Start(t)}
	u.api.Override(mockapi.Strict)
	u.Home = claude.Home{Dir: u.Dir(".claude"), Implicit: true}
	path := []string{binDir, os.Getenv("CCS_E2E_CLIENT"), u.Dir("bin"), "/usr/bin", "/bin"}
	u.env = []string{
		"HOME=" + u.Root, "PATH=" + strings.Join(path, ":"), "TERM=xterm-256color", "LANG=C.UTF-8", "SHELL=/bin/sh",
		"ANTHROPIC_BASE_URL=" + u.api.URL, "ANTHROPIC_API_KEY=dummy", "DISABLE_AUTOUPDATER=1",
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL=1",
	}
	for _, name := range []string{"TMPDIR", "XDG_RUNTIME_DIR", "CLAUDE_CODE_TMPDIR", "TMUX_TMPDIR"} {
		u.env = append(u.env, name+"="+u.Dir("tmp"))
	}
	u.Write(filepath.Join(u.Root, ".claude.json"), `{"hasCompletedOnboarding":true,"hasSeenAutoDefaultNudge":true,"theme":"dark",`+
		`"customApiKeyResponses":{"approved":["dummy"],"rejected":[]},"projects":{`+rawjson.Quote(u.Root)+`:{"hasTrustDialogAccepted":true}}}`)
	u.Write("settings.json", `{"permissions":{"defaultMode":"acceptEdits","allow":["Bash","Read","Edit","Write","Agent"]}}`+"\n")
	return u
}

// useOldClient puts a client from before plugins in skills/ and safe mode on the user's PATH.
func (u *user) useOldClient() {
	u.env = append(u.env, "PATH="+strings.Join([]string{binDir, os.Getenv("CCS_E2E_OLD_CLIENT"), "/usr/bin", "/bin"}, ":"))
}

// try runs a program from the user's own PATH.
func (u *user) try(dir string, args ...string) (stdout string, err error) {
	cmd := exec.Command("/usr/bin/env", args...)
	var stderr strings.Builder
	cmd.Dir, cmd.Env, cmd.Stderr = dir, u.env, &stderr
	output, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("%s: %w\n%s%s", shell.Join(args...), err, output, stderr.String())
	}
	return string(output), err
}

func (u *user) run(dir string, args ...string) string {
	u.t.Helper()
	output, err := u.try(dir, args...)
	Must(u.t, err)
	return output
}

func (u *user) ccs(args ...string) string {
	u.t.Helper()
	return u.run(u.Root, append([]string{"ccs"}, args...)...)
}

type listed struct {
	ID, Title, Dir, Path string
	Running, Archived    bool
	Tags                 []string
}

func decode[T any](t *testing.T, text string) (value T) {
	t.Helper()
	Must(t, json.Unmarshal([]byte(text), &value))
	return value
}

func (u *user) list() []listed { return decode[[]listed](u.t, u.ccs("list", "--all", "--json")) }

// ask runs one turn in print mode, and returns the session's id.
func (u *user) ask(dir, prompt string, args ...string) string {
	u.t.Helper()
	output := u.run(dir, append([]string{"claude", "-p", prompt, "--output-format", "json"}, args...)...)
	return decode[struct {
		ID string `json:"session_id"`
	}](u.t, output).ID
}

// sent waits for the request that carries a prompt, and returns its conversation.
func (u *user) sent(prompt string) (conversation string) {
	u.t.Helper()
	u.eventually("a request with "+prompt, func() bool {
		for _, r := range slices.Backward(u.api.Requests()) {
			if conversation = r.Conversation(); len(r.Tools) > 0 && strings.Contains(conversation, prompt) {
				return true
			}
		}
		return false
	})
	return conversation
}

// memoryOf resumes a session through ccs, and returns the history that the API was sent.
func (u *user) memoryOf(ref string) string {
	u.t.Helper()
	probe := fmt.Sprint("probe ", len(u.api.Requests()), ".")
	u.ccs("resume", ref, "--", "-p", probe)
	return u.sent(probe)
}

func (u *user) eventually(what string, done func() bool) {
	u.t.Helper()
	for deadline := time.Now().Add(patience); !done(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			screen, _ := u.try(u.Root, "tmux", "-L", "test", "capture-pane", "-p")
			failures, _ := os.ReadFile(u.Path("ccs/hooks.log"))
			u.t.Fatalf("waited in vain for %s\n%s%s", what, screen, failures)
		}
	}
}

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

func (u *user) tmuxTerminal(dir, line string) *terminal {
	u.t.Helper()
	pane := u.tmux("new-session", "-d", "-P", "-F", "#{pane_id}", "-x", "150", "-y", "50", "-c", dir, line+"; echo ended with $?; exec sleep 600")
	u.t.Cleanup(func() {
		_, _ = u.try(u.Root, "tmux", "-L", "test", "kill-server")
		for range 60 { // A client writes to the home as it exits.
			if running, _ := filepath.Glob(u.Path("sessions/*.json")); len(running) > 0 {
				time.Sleep(50 * time.Millisecond)
			}
		}
	})
	return &terminal{u, pane}
}

func (u *user) claude(dir string, args ...string) *terminal {
	u.t.Helper()
	return u.terminal(dir, shell.Join(append([]string{"claude"}, args...)...)).ready()
}

func (t *terminal) screen() string { return t.tmux("capture-pane", "-p", "-J", "-t", t.pane) }

func (t *terminal) await(texts ...string) *terminal {
	t.t.Helper()
	for _, text := range texts {
		t.eventually(text, func() bool { return strings.Contains(t.screen(), text) })
	}
	return t
}

func (t *terminal) ready() *terminal {
	t.t.Helper()
	return t.await("accept edits")
}

func (t *terminal) press(keys ...string) *terminal {
	t.tmux(append([]string{"send-keys", "-t", t.pane}, keys...)...)
	return t
}

// enter pauses before the key, or the client would take the text for a paste.
func (t *terminal) enter(text string) *terminal {
	t.press("-l", "--", text)
	time.Sleep(400 * time.Millisecond)
	return t.press("Enter")
}

// say takes one turn of an interactive session.
func (t *terminal) say(prompt string, steps ...mockapi.Block) *terminal {
	t.t.Helper()
	answer := fmt.Sprint("Answer ", len(t.api.Requests()), ".")
	t.api.On(prompt, append(steps, mockapi.Say(answer))...)
	t.enter(prompt).await(answer)
	t.eventually("the turn's end", func() bool { return !strings.Contains(t.screen(), "esc to interrupt") })
	return t
}

func (t *terminal) exit() {
	t.t.Helper()
	t.enter("/exit").await("ended with 0")
}
