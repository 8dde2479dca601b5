//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	. "ccs/internal/fixture"
	"ccs/internal/mockapi"
	"ccs/internal/rawjson"
)

func TestDiffTurnsTheStartingTreeIntoTheFinalOne(t *testing.T) {
	u := newUser(t)
	project := u.Dir("code/project")
	start := u.Dir("code/start")
	in := func(name string) string { return filepath.Join(project, name) }
	var large strings.Builder // The client leaves a file of this size out of the transcript.
	for i := range 1500 {
		fmt.Fprintf(&large, "\tline %d;\n", i)
	}
	var steps []mockapi.Block
	for name, content := range map[string]string{
		"dos.txt": "a\r\nb\r\nc\r\n", "große datei.go": large.String(),
		"quotes.md": "say “yes”\nx x\ndrop\nend", "replaced": "a\r\nb\r\n",
	} {
		u.Write(in(name), content)
		u.Write(filepath.Join(start, name), content)
		steps = append(steps, mockapi.Call("Read", "file_path", in(name)))
	}
	edit := func(name, oldText, newText string) mockapi.Block {
		return mockapi.Call("Edit", "file_path", in(name), "old_string", oldText, "new_string", newText)
	}
	replaceAll := edit("quotes.md", "x", "y")
	replaceAll.Input = json.RawMessage(`{"file_path":` + rawjson.Quote(in("quotes.md")) +
		`,"old_string":"x","new_string":"y","replace_all":true}`)
	u.api.On("Help out",
		mockapi.Call("Write", "file_path", in("sub/helper.txt"), "content", "draft\n"), edit("sub/helper.txt", "draft", "final"))
	steps = append(steps,
		edit("dos.txt", "a\nb", "a\nnew\nb"), edit("dos.txt", "not there", "fails"),
		edit("große datei.go", "line 700;", "changed  \n\tadded"),
		edit("quotes.md", `"yes"`, `"no"`), edit("quotes.md", "drop", ""), replaceAll,
		mockapi.Call("Write", "file_path", in("replaced"), "content", "z"),
		mockapi.Call("Write", "file_path", in("empty"), "content", ""),
	)
	client := u.claude(project).say("Change the files", steps...)
	client.say("Change one more", edit("große datei.go", "line 1400;", "again")).exit()
	u.api.On("Delegate", mockapi.Call("Agent", "description", "Help", "prompt", "Help out"))
	u.ask(project, "Delegate", "-c")
	Equal(t, u.Read(in("sub/helper.txt")), "final\n")

	id := u.list()[0].ID
	patch := u.ccs("diff", id)
	u.Write(filepath.Join(u.Root, "session.patch"), patch)
	u.run(start, "git", "apply", filepath.Join(u.Root, "session.patch"))
	u.run(u.Root, "diff", "-r", start, project)

	// The archive has all that is needed.
	final := u.Read(in("große datei.go"))
	u.ccs("save", id)
	u.Sweep(id)
	Must(t, os.RemoveAll(project))
	Equal(t, u.ccs("diff", id), patch)
	Equal(t, u.ccs("diff", id, "--file", "große datei.go", "--content"), final)
}

func TestDiffFollowsBothKindsOfRewind(t *testing.T) {
	for _, restoresCode := range []bool{true, false} {
		u := newUser(t)
		project := u.Dir("code/project")
		u.runEditingSession(project)
		client := u.terminal(u.Root, "ccs resume 0").ready().enter("/rewind").await("Restore the code")
		time.Sleep(keyPause)
		client.press("Up").await("❯ Revise the notes")
		time.Sleep(keyPause)
		client.press("Enter").await("Restore code and conversation")
		time.Sleep(keyPause)
		if !restoresCode {
			client.press("Down")
			time.Sleep(keyPause)
		}
		client.press("Enter")
		time.Sleep(3 * keyPause)
		writeOther := mockapi.Call("Write", "file_path", filepath.Join(project, "other.txt"), "content", "other\n")
		client.press("C-u").say("Do another thing", writeOther).exit()
		Equal(t, u.Has(filepath.Join(project, "extra.txt")), !restoresCode)

		start := u.Dir("code/start")
		u.Write(filepath.Join(start, "notes.txt"), "the first draft\n")
		u.Write(filepath.Join(u.Root, "session.patch"), u.ccs("diff", u.list()[0].ID))
		u.run(start, "git", "apply", filepath.Join(u.Root, "session.patch"))
		u.run(u.Root, "diff", "-r", start, project)
	}
}
