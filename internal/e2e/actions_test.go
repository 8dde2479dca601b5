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

type change struct {
	Backup   string
	Sessions []listed
}

func (u *user) change(args ...string) change {
	return decode[change](u.t, u.ccs(append(args, "--json")...))
}

func TestProjectMoveAndRelink(t *testing.T) {
	u := newUser(t)
	first, second, third := u.Dir("code/first"), filepath.Join(u.Root, "code/second"), filepath.Join(u.Root, "work/third")
	u.api.On("Write it", mockapi.Call("Write", "file_path", filepath.Join(first, "plan.txt"), "content", "a distinctive line\n"))
	top, below := u.ask(first, "Write it, top"), u.ask(u.Dir("code/first/sub"), "Hello from below")
	u.Write("projects/"+claude.FolderName(first)+"/memory/MEMORY.md", "- The mascot is an axolotl\n")

	Must(t, os.Rename(first, second))
	u.ccs("move", "--project", first, "--to", second)
	Equal(t, u.ask(filepath.Join(second, "sub"), "Still there?", "-c"), below)
	Contains(t, u.sent("Still there?"), "Hello from below")
	u.ask(second, "A fresh session")
	Contains(t, u.sent("A fresh session"), "axolotl")

	u.Dir("work")
	Must(t, os.Rename(second, third))
	Equal(t, len(u.change("relink").Sessions), 3)
	Contains(t, u.memoryOf(top), "Write it, top", third)
}

func TestForksResumeWithoutTheirOriginal(t *testing.T) {
	u := newUser(t)
	dir := u.Dir("code/api")
	u.api.On("turn one", mockapi.Call("Bash", "command", "seq 1 40000"), mockapi.Say("reply one"))
	u.api.On("turn three", mockapi.Say("reply three"))
	id := u.ask(dir, "turn one")
	u.ask(dir, "turn two", "--resume", id)
	whole := u.change("fork", id, "--to", u.Dir("code/other")).Sessions[0]
	u.ask(dir, "turn three", "--resume", id)
	u.ask(dir, "/compact", "--resume", id)
	u.ask(dir, "turn four", "--resume", id)
	cut, compacted := u.change("fork", id, "--at", "1").Sessions[0], u.change("fork", id).Sessions[0]
	beforeCompaction := u.change("fork", id, "--at", "3").Sessions[0]
	original := u.memoryOf(id)
	u.ccs("delete", id)

	memory := u.memoryOf(whole.ID)
	Contains(t, memory, "turn one", "reply one", "turn two")
	_, path, _ := strings.Cut(memory, "saved to: ")
	path, _, _ = strings.Cut(path, "\n")
	Contains(t, u.Read(path), "\n40000")

	memory = u.memoryOf(cut.ID)
	Contains(t, memory, "turn one", "reply one")
	Lacks(t, memory, "turn two", "compacted story")
	Contains(t, u.memoryOf(beforeCompaction.ID), "turn one", "turn two", "reply three")

	memory = u.memoryOf(compacted.ID)
	Contains(t, memory, "compacted story", "turn four")
	Lacks(t, memory, "turn one")
	Equal(t, strings.Contains(memory, "reply three"), strings.Contains(original, "reply three"))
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
	deleted := u.change("delete", id)
	_, err := u.try(dir, "claude", "-p", "Anyone?", "--resume", id)
	Fails(t, err, "No conversation found")
	u.run(dir, "sh", "-c", decode[struct{ Restore string }](t, u.Read(filepath.Join(deleted.Backup, "manifest.json"))).Restore)
	Contains(t, u.memoryOf(id), "heliotrope")
}
