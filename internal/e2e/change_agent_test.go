//go:build e2e

package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	. "ccs/internal/fixture"
	"ccs/internal/mockapi"
	"ccs/sessions"
	"ccs/sessions/gemini"
)

// linkedSession is what `ccs list --json` says of a session and its copies.
type linkedSession struct {
	ID, Agent, Dir, Path string
	CarriedFrom          sessions.Link
	CarriedTo            []sessions.Link
}

func (u *user) linked(id string) linkedSession {
	u.t.Helper()
	list := decode[[]linkedSession](u.t, u.ccs("list", "--all", "--agent", "all", "--json"))
	i := slices.IndexFunc(list, func(s linkedSession) bool { return s.ID == id })
	if i < 0 {
		u.t.Fatalf("%s is not among %v", id, list)
	}
	return list[i]
}

// copyOf returns the one copy of a session, after checking that it names the original.
func (u *user) copyOf(id, agent string) string {
	u.t.Helper()
	original := u.linked(id)
	Equal(u.t, len(original.CarriedTo), 1)
	copied := u.linked(original.CarriedTo[0].ID)
	Equal(u.t, copied.Agent, agent)
	Equal(u.t, copied.CarriedFrom, sessions.Link{Agent: original.Agent, ID: id})
	return copied.ID
}

func TestAConversationGoesToCodexAndBackAndToGemini(t *testing.T) {
	t.Parallel()
	const password = "vT7qLm29xKpR4wZe"
	u := newUser(t)
	dir := u.Dir("code/api")
	c := u.useCodex(dir)
	geminiAPI := u.useGemini()
	u.api.On("Find the leak", mockapi.Call("Bash", "command", "echo DB_PASSWORD="+password), mockapi.Say("The pool leaks, with "+password))
	first := u.ask(dir, "Find the leak in the pool")
	before := u.Read(u.linked(first).Path)
	earlier := []string{"Find the leak in the pool", "[tool call] Bash: echo DB_PASSWORD=[REDACTED]", "The pool leaks, with [REDACTED]"}

	app := u.terminal(u.Root, "ccs resume "+first+" --in codex").await("The pool leaks")
	sent := c.sayToCodex(app, "Give a second opinion")
	Contains(t, sent, earlier...)
	Lacks(t, sent, password)
	app.exit()
	inCodex := u.copyOf(first, "codex")
	c.checkCodexTokens()
	earlier = append(earlier, "Give a second opinion", "Codex answer")

	u.terminal(u.Root, "ccs resume --agent codex "+inCodex+" --in claude").ready().await("Codex answer").say("Back again").exit()
	Contains(t, u.awaitRequest("Back again"), earlier...)
	back := u.copyOf(inCodex, "claude")

	// Gemini has never run in this directory.
	u.ccs("resume", back, "--in", "gemini", "--", "-p", "And a third opinion")
	Contains(t, u.sentToGemini(geminiAPI, "And a third opinion"), append(earlier, "Back again", "Answer ")...)
	inGemini := u.copyOf(back, "gemini")
	Equal(t, u.linked(inGemini).Dir, dir)
	Contains(t, u.ccs("export", "--agent", "gemini", inGemini, "-o", "-"), "Find the leak in the pool", "And a third opinion")
	Equal(t, u.Read(u.linked(first).Path), before)
}

func TestAnArchivedCodexSessionGoesOnInItsRenamedFolder(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	old := u.Dir("old")
	renamed := filepath.Join(u.Root, "renamed")
	c := u.useCodex(old, renamed)
	c.codexAPI.On("Explain the cache", mockapi.Say("It keeps pages."))
	id := c.askCodex(old, "Explain the cache")
	u.run(old, "codex", "archive", id)
	Must(t, os.Rename(old, renamed))

	_, err := u.try(u.Root, "ccs", "resume", "--agent", "codex", id)
	Fails(t, err, "no longer exists", "--to DIR")
	app := u.terminal(u.Root, "ccs resume --agent codex "+id+" --to renamed").await("It keeps pages.")
	Contains(t, c.sayToCodex(app, "Go on here"), "Explain the cache")
	app.exit()
	Equal(t, u.linked(id).Dir, renamed)
	Lacks(t, u.ccs("resume", "--agent", "codex", id, "--print"), "unarchive", "-C")
}

func TestACopyDoesNotKeepGeminiFromTakingOverAnOlderVersionsFolder(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	api := u.useGemini()
	dir := u.Dir("code/web")
	u.Write(filepath.Join(u.Dir(".gemini/tmp/"+gemini.ProjectHash(dir)), "shell_history"), "make test\n")
	id := u.Add(u.Session(dir).Prompt("/etc/hosts lacks the quokka").Reply("It is added.")).ID

	u.ccs("resume", id, "--in", "gemini", "--", "-p", "Is it right?")
	Contains(t, u.sentToGemini(api, "Is it right?"), "[typed] /etc/hosts lacks the quokka", "It is added.")
	Equal(t, u.Read(filepath.Join(u.Root, ".gemini/tmp/web/shell_history")), "make test\n")
	Contains(t, u.ccs("export", "--agent", "gemini", u.copyOf(id, "gemini"), "-o", "-"), "Is it right?")
}
