//go:build e2e

package e2e

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	. "ccs/internal/fixture"
	"ccs/internal/mockapi"
)

func TestMoveInTheAppThenResumeFromTheMenu(t *testing.T) {
	u := newUser(t)
	old := u.Dir("code/api")
	moved := u.Dir("code/Mön projet 项目")
	client := u.claude(old).say("Remember the word heliotrope")

	_, err := u.try(u.Root, "ccs", "move", "0", "--to", moved)
	Fails(t, err, "exit status 3", "is running")
	client.exit()

	app := u.terminal(old, "ccs").await("Sessions in ~/code/api")
	app.press("m").typeText("~/code/Mön").press("Tab").await("Mön projet 项目/", "Would move").press("Enter").await("Moved")
	app.press("Enter").await("Copy the resume command").press("Enter").ready().say("Which word was it?")
	Contains(t, u.awaitRequest("Which word was it?"), "heliotrope", moved)
	app.exit()
	Equal(t, len(u.list()), 1)
	Equal(t, u.list()[0].Dir, moved)

	u.claude(moved, "-c").say("And again?").exit()
	Contains(t, u.awaitRequest("And again?"), "heliotrope", "Which word was it?")

	picker := u.terminal(moved, "claude --resume").await(u.list()[0].Title)
	time.Sleep(keyPause)
	picker.press("Enter").ready().say("From the picker").exit()
	Contains(t, u.awaitRequest("From the picker"), "heliotrope")

	u.ccs("undo")
	Equal(t, u.list()[0].Dir, old)
	Contains(t, u.resumedHistory("0"), "heliotrope", "From the picker")
	Equal(t, len(u.list()), 1)
}

// runEditingSession changes one file and creates another, in dir.
func (u *user) runEditingSession(dir string) {
	edited := filepath.Join(dir, "notes.txt")
	u.Write(edited, "the first draft\n")
	u.claude(dir).say("Revise the notes",
		mockapi.Call("Read", "file_path", edited),
		mockapi.Call("Edit", "file_path", edited, "old_string", "the first draft", "new_string", "the revised text"),
		mockapi.Call("Write", "file_path", filepath.Join(dir, "extra.txt"), "content", "an added file\n"),
	).exit()
	Equal(u.t, u.Read(edited), "the revised text\n")
}

// rewind restores the code to before the session's only prompt.
func (u *user) rewind(ref string) {
	client := u.terminal(u.Root, "ccs resume "+ref).ready().enter("/rewind").await("Restore the code")
	time.Sleep(keyPause)
	client.press("Up").await("❯ Revise the notes")
	time.Sleep(keyPause)
	client.press("Enter").await("Restore code and conversation")
	time.Sleep(keyPause)
	client.press("Enter")
}

func TestRewindRestoresFilesAfterAFolderRename(t *testing.T) {
	u := newUser(t)
	old := u.Dir("code/old")
	renamed := filepath.Join(u.Root, "code/renamed")
	u.runEditingSession(old)
	Must(t, os.Rename(old, renamed))
	u.ccs("move", "0", "--to", renamed)
	u.rewind("0")
	u.eventually("the restored files", func() bool {
		return u.Read(filepath.Join(renamed, "notes.txt")) == "the first draft\n" && !u.Has(filepath.Join(renamed, "extra.txt"))
	})
}

func TestRewindLeavesAnUnrelatedFolderAlone(t *testing.T) {
	for _, oldIsGone := range []bool{false, true} {
		u := newUser(t)
		old := u.Dir("code/old")
		other := u.Dir("code/other")
		u.runEditingSession(old)
		u.Write(filepath.Join(other, "notes.txt"), "someone else's notes\n")
		u.Write(filepath.Join(other, "extra.txt"), "someone else's extra\n")
		if oldIsGone {
			Must(t, os.RemoveAll(old))
		}
		u.ccs("move", "0", "--to", other)
		if oldIsGone {
			u.Write(filepath.Join(old, "notes.txt"), "the revised text\n") // The rewind changes this file, which shows that it has run.
		}
		u.rewind("0")
		u.eventually("the rewind", func() bool { return u.Read(filepath.Join(old, "notes.txt")) == "the first draft\n" })
		Equal(t, u.Read(filepath.Join(other, "notes.txt")), "someone else's notes\n")
		Equal(t, u.Read(filepath.Join(other, "extra.txt")), "someone else's extra\n")
	}
}
