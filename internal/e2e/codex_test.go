//go:build e2e

package e2e

import (
	"fmt"
	"path/filepath"
	"testing"

	. "ccs/internal/fixture"
	"ccs/internal/mockapi"
)

// codexSession is a row of `ccs list --json`.
type codexSession struct {
	ID, Agent, Title, Dir string
	Running               bool
	Tokens                struct{ Input, Output, CacheRead int64 }
}

func (c *codexUser) codexSessions() map[string]codexSession {
	c.t.Helper()
	byID := map[string]codexSession{}
	for _, s := range decode[[]codexSession](c.t, c.ccs("list", "--all", "--agent", "codex", "--json")) {
		byID[s.ID] = s
	}
	return byID
}

// checkCodexTokens compares the sessions' tokens with what the API said it had used.
func (c *codexUser) checkCodexTokens() {
	c.t.Helper()
	var used, counted int64
	for _, r := range c.codexAPI.Requests() {
		used += r.Tokens
	}
	for _, s := range c.codexSessions() {
		counted += s.Tokens.Input + s.Tokens.Output + s.Tokens.CacheRead
	}
	Equal(c.t, counted, used)
}

func TestCodexWritesASessionThatIsFoundAndResumed(t *testing.T) {
	u := newUser(t)
	repository := NewGitRepository(t, u.World, "api")
	repository.Write("retry.go", "package api\n\nconst maxRetries = 0\n")
	repository.Commit("Start")
	dir := u.Dir("api")
	c := u.useCodex(dir)
	c.codexAPI.On("Fix the retry bug",
		mockapi.CodexPatch("*** Update File: retry.go\n@@\n-const maxRetries = 0\n+const maxRetries = threeAttemptsAtMost"),
		mockapi.Call("exec_command", "cmd", "git -c user.name=Dev -c user.email=dev@example.com commit -am 'Cap the retries'"),
		mockapi.Say("The retries are capped."))
	id := c.askCodex(dir, "Fix the retry bug")

	Equal(t, len(u.list()), 0)
	found := c.codexSessions()[id]
	Equal(t, found.Agent, "codex")
	Equal(t, found.Title, "Fix the retry bug")
	Equal(t, found.Dir, dir)
	Equal(t, found.Running, false)
	shown := u.ccs("export", "--agent", "codex", id, "-o", "-")
	Contains(t, shown, "Fix the retry bug", "The retries are capped.", "retry.go")
	Lacks(t, shown, "environment_context")
	Contains(t, u.ccs("search", "--agent", "codex", "--json", "capped"), id)
	Contains(t, u.ccs("show", "--agent", "codex", "--json", id), "Cap the retries")
	Contains(t, u.ccs("diff", "--agent", "codex", id), "+const maxRetries = threeAttemptsAtMost")
	Contains(t, u.run(dir, "ccs", "blame", "--agent", "codex", "--json", "retry.go"), id)

	app := u.terminal(u.Root, "ccs resume --agent codex "+id).await("The retries are capped.")
	Contains(t, c.sayToCodex(app, "Now add a test"), "user: Fix the retry bug", "assistant: The retries are capped.")
	Equal(t, c.codexSessions()[id].Running, true)
	app.exit()
	Equal(t, c.codexSessions()[id].Running, false)
	Equal(t, len(c.codexSessions()), 1)
	c.checkCodexTokens()
}

func TestCodexForkHasTheEarlierTurnsAndOnlyItsOwnTokens(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	dir := u.Dir("api")
	c := u.useCodex(dir)
	c.codexAPI.On("Explain the cache", mockapi.Say("It keeps pages."))
	parent := c.askCodex(dir, "Explain the cache")
	app := u.terminal(dir, "codex fork "+parent).await("It keeps pages.")
	c.sayToCodex(app, "Try another way")
	app.exit()
	u.run(dir, "codex", "archive", parent)

	listed := c.codexSessions()
	Equal(t, len(listed), 2)
	delete(listed, parent)
	for fork := range listed {
		Contains(t, u.ccs("export", "--agent", "codex", fork, "-o", "-"), "Explain the cache", "It keeps pages.", "Try another way")
	}
	c.checkCodexTokens()
}

func TestCodexGoesOnWithASessionInTheLegacyFormat(t *testing.T) {
	t.Parallel()
	const id = "019ca8a0-0000-7000-8000-000000000001"
	const line = `{"timestamp":"2026-03-01T09:00:00.000Z","type":%q,"payload":%s}` + "\n"
	u := newUser(t)
	dir := u.Dir("api")
	c := u.useCodex(dir)
	meta := fmt.Sprintf(`{"id":%q,"timestamp":"2026-03-01T09:00:00.000Z","cwd":%q,"originator":"codex-tui","cli_version":"0.130.0",`+
		`"source":"cli","model_provider":"mock"}`, id, dir)
	u.Write(filepath.Join(u.Dir(".codex/sessions/2026/03/01"), "rollout-2026-03-01T09-00-00-"+id+".jsonl"),
		fmt.Sprintf(line, "session_meta", meta)+fmt.Sprintf(line, "event_msg", `{"type":"user_message","message":"An old prompt"}`))
	c.codexAPI.On("Write the notes",
		mockapi.Call("exec_command", "cmd", "echo six times $((6*7))"),
		mockapi.CodexPatch("*** Add File: NOTES.md\n+Some notes."),
		mockapi.Say("They are written."))
	u.run(dir, "codex", "exec", "--skip-git-repo-check", "resume", id, "Write the notes")

	shown := u.ccs("export", "--agent", "codex", id, "--full", "-o", "-")
	Contains(t, shown, "An old prompt", "Write the notes", "six times 42", "They are written.")
	Contains(t, u.ccs("diff", "--agent", "codex", id), "+++ b/NOTES.md", "+Some notes.")
	c.checkCodexTokens()
}
