//go:build e2e

package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	. "ccs/internal/fixture"
	"ccs/internal/mockapi"
	"ccs/internal/shell"
)

// codexUser is a user who also has the real Codex, which can only reach a mock API.
type codexUser struct {
	*user
	codexAPI *mockapi.CodexServer
}

// useCodex installs Codex for the user, and has it trust some directories.
func (u *user) useCodex(trustedDirs ...string) *codexUser {
	c := &codexUser{user: u, codexAPI: mockapi.StartCodex(u.t)}
	node, err := exec.LookPath("node")
	Must(u.t, err)
	path := ""
	for _, variable := range u.env {
		if strings.HasPrefix(variable, "PATH=") {
			path = variable
		}
	}
	u.env = append(u.env, path+":"+u.Dir("codex-bin"))
	Symlink(u.t, node, filepath.Join(u.Dir("codex-bin"), "node"))
	// The terminal app would start a daemon, which outlives the test.
	client := shell.Join(filepath.Join(os.Getenv("CCS_E2E_CODEX"), "codex"))
	wrapper := "#!/bin/sh\ncase $1 in resume | fork) exec " + client + ` "$@" --no-daemon ;; esac` + "\nexec " + client + ` "$@"` + "\n"
	Must(u.t, os.WriteFile(filepath.Join(u.Dir("codex-bin"), "codex"), []byte(wrapper), 0o700))

	config := fmt.Sprintf(`model="gpt-5.5"
model_provider="mock"
approval_policy="never"
sandbox_mode="danger-full-access"
check_for_update_on_startup=false
analytics.enabled=false
features.plugins=false
notice.model_migrations."gpt-5.5"="gpt-6-sol"
model_providers.mock={name="mock",base_url="%s/v1"}
`, c.codexAPI.URL)
	for _, dir := range trustedDirs {
		config += fmt.Sprintf("projects.%q.trust_level=\"trusted\"\n", dir)
	}
	u.Write(filepath.Join(u.Dir(".codex"), "config.toml"), config)
	return c
}

// askCodex runs one turn without a terminal, and returns the session's id.
func (c *codexUser) askCodex(dir, prompt string) string {
	c.t.Helper()
	type started struct {
		ThreadID string `json:"thread_id"`
	}
	firstEvent, _, _ := strings.Cut(c.run(dir, "codex", "exec", "--json", "--skip-git-repo-check", prompt), "\n")
	return decode[started](c.t, firstEvent).ThreadID
}

// awaitCodexRequest waits for the request that carries a prompt, and returns its conversation.
func (c *codexUser) awaitCodexRequest(prompt string) (conversation string) {
	c.t.Helper()
	c.eventually("a request from Codex with "+prompt, func() bool {
		for _, r := range slices.Backward(c.codexAPI.Requests()) {
			conversation = r.Conversation()
			if strings.Contains(conversation, prompt) {
				return true
			}
		}
		return false
	})
	return conversation
}

// sayToCodex takes one turn in Codex's terminal app, and returns the conversation that the API was sent.
// The caller first awaits some text of the session on the screen.
func (c *codexUser) sayToCodex(app *terminal, prompt string) string {
	c.t.Helper()
	answer := fmt.Sprint("Codex answer ", len(c.codexAPI.Requests()), ".")
	c.codexAPI.On(prompt, mockapi.Say(answer))
	time.Sleep(keyPause)
	app.enter(prompt).await(answer)
	c.eventually("the turn's end", func() bool { return !strings.Contains(app.screen(), "esc to interrupt") })
	return c.awaitCodexRequest(prompt)
}
