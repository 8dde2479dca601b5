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

const (
	// waitLimit is how long a test waits for something to happen before it fails.
	waitLimit = 30 * time.Second
	// keyPause is how long the client needs between two inputs to take them as separate.
	keyPause = 400 * time.Millisecond
)

// binDir holds the ccs that TestMain built.
var binDir string

func TestMain(m *testing.M) {
	if os.Getenv("CCS_E2E_CLIENT") == "" {
		fmt.Println("run these tests with scripts/e2e")
		os.Exit(1)
	}
	binDir, _ = os.MkdirTemp("", "ccs-bin")
	status := 1
	output, err := exec.Command("go", "build", "-o", filepath.Join(binDir, "ccs"), "ccs").CombinedOutput()
	if err != nil {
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
	root, err := os.MkdirTemp("", "ccs") // The path must be short, since sockets go in it.
	Must(t, err)
	t.Cleanup(func() {
		awaitHookWorkers(root)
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
		`"customApiKeyResponses":{"approved":["dummy"],"rejected":[]},`+
		`"projects":{`+rawjson.Quote(u.Root)+`:{"hasTrustDialogAccepted":true}}}`)
	u.Write("settings.json", `{"permissions":{"defaultMode":"acceptEdits","allow":["Bash","Read","Edit","Write","Agent"]}}`+"\n")
	return u
}

// awaitHookWorkers waits up to ten seconds for the workers of a home's hooks, which outlive the client.
func awaitHookWorkers(root string) {
	for range 100 {
		if err := exec.Command("pgrep", "-f", "hook --worker --claude-dir "+root).Run(); err != nil {
			return
		}
		time.Sleep(100 * time.Millisecond)
	}
}

// useOldClient puts an old client on the user's PATH. It has no safe mode, and does not load plugins from skills/.
func (u *user) useOldClient() {
	u.env = append(u.env, "PATH="+strings.Join([]string{binDir, os.Getenv("CCS_E2E_OLD_CLIENT"), "/usr/bin", "/bin"}, ":"))
}

// try runs a program from the user's own PATH.
func (u *user) try(dir string, args ...string) (stdout string, err error) {
	cmd := exec.Command("/usr/bin/env", args...)
	var stderr strings.Builder
	cmd.Dir = dir
	cmd.Env = u.env
	cmd.Stderr = &stderr
	output, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("%s: %w\n%s%s", shell.Join(args...), err, output, stderr.String())
	}
	return string(output), err
}

// run is like try, but fails the test if the program fails.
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

// listedSession is a row of `ccs list --json`.
type listedSession struct {
	ID, Title, Dir, Path string
	Running, Archived    bool
	Tags                 []string
}

func decode[T any](t *testing.T, text string) (value T) {
	t.Helper()
	Must(t, json.Unmarshal([]byte(text), &value))
	return value
}

func (u *user) list() []listedSession {
	return decode[[]listedSession](u.t, u.ccs("list", "--all", "--json"))
}

// ask runs one turn in print mode, and returns the session's id.
func (u *user) ask(dir, prompt string, args ...string) string {
	u.t.Helper()
	output := u.run(dir, append([]string{"claude", "-p", prompt, "--output-format", "json"}, args...)...)
	type result struct {
		SessionID string `json:"session_id"`
	}
	return decode[result](u.t, output).SessionID
}

// awaitRequest waits for the request that carries a prompt, and returns its conversation.
func (u *user) awaitRequest(prompt string) (conversation string) {
	u.t.Helper()
	u.eventually("a request with "+prompt, func() bool {
		for _, r := range slices.Backward(u.api.Requests()) {
			conversation = r.Conversation()
			if isTurn(r) && strings.Contains(conversation, prompt) {
				return true
			}
		}
		return false
	})
	return conversation
}

// isTurn tells a turn of the conversation from the client's other requests, such as for a title, which offer no tools.
func isTurn(r mockapi.Request) bool { return len(r.Tools) > 0 }

// resumedHistory resumes a session through ccs, and returns the history that the API was sent.
func (u *user) resumedHistory(ref string) string {
	u.t.Helper()
	probe := fmt.Sprint("probe ", len(u.api.Requests()), ".")
	u.ccs("resume", ref, "--", "-p", probe)
	return u.awaitRequest(probe)
}

// eventually polls done until it is true. After waitLimit it fails the test, and shows the screen and the log of the hooks.
func (u *user) eventually(what string, done func() bool) {
	u.t.Helper()
	deadline := time.Now().Add(waitLimit)
	for !done() {
		if time.Now().After(deadline) {
			screen, _ := u.try(u.Root, "tmux", "-L", "test", "capture-pane", "-p")
			failures, _ := os.ReadFile(u.Path("ccs/hooks.log"))
			u.t.Fatalf("waited in vain for %s\n%s%s", what, screen, failures)
		}
		time.Sleep(50 * time.Millisecond)
	}
}
