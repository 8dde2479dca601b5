//go:build e2e

package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "ccs/internal/fixture"
	"ccs/internal/mockapi"
	"ccs/sessions/claude"
)

// change is what a command that changes sessions prints with --json.
type change struct {
	Backup   string
	Sessions []listedSession
}

func (u *user) ccsChange(args ...string) change {
	return decode[change](u.t, u.ccs(append(args, "--json")...))
}

func TestProjectMoveAndRelink(t *testing.T) {
	u := newUser(t)
	first := u.Dir("code/first")
	second := filepath.Join(u.Root, "code/second")
	third := filepath.Join(u.Root, "work/third")
	u.api.On("Write it", mockapi.Call("Write", "file_path", filepath.Join(first, "plan.txt"), "content", "a distinctive line\n"))
	top := u.ask(first, "Write it, top")
	below := u.ask(u.Dir("code/first/sub"), "Hello from below")
	u.Write("projects/"+claude.FolderName(first)+"/memory/MEMORY.md", "- The mascot is an axolotl\n")

	Must(t, os.Rename(first, second))
	u.ccs("move", "--project", first, "--to", second)
	Equal(t, u.ask(filepath.Join(second, "sub"), "Still there?", "-c"), below)
	Contains(t, u.awaitRequest("Still there?"), "Hello from below")
	u.ask(second, "A fresh session")
	Contains(t, u.awaitRequest("A fresh session"), "axolotl")

	u.Dir("work")
	Must(t, os.Rename(second, third))
	Equal(t, len(u.ccsChange("relink").Sessions), 3)
	Contains(t, u.resumedHistory(top), "Write it, top", third)
}

func TestForksResumeWithoutTheirOriginal(t *testing.T) {
	u := newUser(t)
	dir := u.Dir("code/api")
	u.api.On("turn one", mockapi.Call("Bash", "command", "seq 1 40000"), mockapi.Say("reply one"))
	u.api.On("turn three", mockapi.Say("reply three"))
	id := u.ask(dir, "turn one")
	u.ask(dir, "turn two", "--resume", id)
	whole := u.ccsChange("fork", id, "--to", u.Dir("code/other")).Sessions[0]
	u.ask(dir, "turn three", "--resume", id)
	u.ask(dir, "/compact", "--resume", id)
	u.ask(dir, "turn four", "--resume", id)
	cut := u.ccsChange("fork", id, "--at", "1").Sessions[0]
	compacted := u.ccsChange("fork", id).Sessions[0]
	beforeCompaction := u.ccsChange("fork", id, "--at", "3").Sessions[0]
	original := u.resumedHistory(id)
	u.ccs("delete", id)

	history := u.resumedHistory(whole.ID)
	Contains(t, history, "turn one", "reply one", "turn two")
	_, path, _ := strings.Cut(history, "saved to: ")
	path, _, _ = strings.Cut(path, "\n")
	Contains(t, u.Read(path), "\n40000")

	history = u.resumedHistory(cut.ID)
	Contains(t, history, "turn one", "reply one")
	Lacks(t, history, "turn two", "compacted story")
	Contains(t, u.resumedHistory(beforeCompaction.ID), "turn one", "turn two", "reply three")

	history = u.resumedHistory(compacted.ID)
	Contains(t, history, "compacted story", "turn four")
	Lacks(t, history, "turn one")
	Equal(t, strings.Contains(history, "reply three"), strings.Contains(original, "reply three"))
}

func TestRenameShowsInTheClientAndKeepsTheContinueOrder(t *testing.T) {
	u := newUser(t)
	dir := u.Dir("code/api")
	u.claude(dir).say("The older one").enter("/rename Native name").await("renamed").exit()
	older := u.list()[0].ID
	u.claude(dir).say("The newer one").exit()
	newer := u.list()[0].ID

	u.ccs("rename", older, "Name from ccs")
	Lacks(t, u.terminal(dir, "claude --resume").await("Name from ccs").screen(), "Native name")
	Equal(t, u.ask(dir, "Continuing", "-c"), newer)
	u.claude(dir, "--resume", "Name from ccs").await("The older one", "Name from ccs ─").exit()

	u.ccs("undo")
	Equal(t, u.ask(dir, "By its old name", "--resume", "Native name"), older)
	u.ccs("rename", newer, "Briefly")
	u.ccs("undo")
	Lacks(t, u.terminal(dir, "claude --resume").await("Native name", "A mock title").screen(), "Briefly")
}

func TestTheManifestsCommandRestoresADeletedSession(t *testing.T) {
	u := newUser(t)
	dir := u.Dir("code/api")
	id := u.ask(dir, "Remember the word heliotrope")
	deleted := u.ccsChange("delete", id)
	_, err := u.try(dir, "claude", "-p", "Anyone?", "--resume", id)
	Fails(t, err, "No conversation found")
	manifest := decode[struct{ Restore string }](t, u.Read(filepath.Join(deleted.Backup, "manifest.json")))
	u.run(dir, "sh", "-c", manifest.Restore)
	Contains(t, u.resumedHistory(id), "heliotrope")
}
