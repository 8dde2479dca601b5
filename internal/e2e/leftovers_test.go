//go:build e2e

package e2e

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	. "ccs/internal/fixture"
	"ccs/internal/mockapi"
	"ccs/internal/rawjson"
	"ccs/sessions/claude"
)

// filesMentioning lists the files of the home that have any of the texts in their content or their path.
func (u *user) filesMentioning(texts ...string) (paths []string) {
	_ = filepath.WalkDir(u.Root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return nil
		}
		content, _ := os.ReadFile(path)
		mentions := func(text string) bool { return strings.Contains(path, text) || bytes.Contains(content, []byte(text)) }
		if slices.ContainsFunc(texts, mentions) {
			paths = append(paths, path)
		}
		return nil
	})
	return paths
}

func TestPurgeLeavesNothingOfAnInteractiveSessionUnnamed(t *testing.T) {
	const id = "11111111-2222-4333-8444-555555555555"
	u := newUser(t)
	u.env = append(u.env, "CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS=1", "CLAUDE_CODE_ENABLE_TODO_TOOLS=1")
	var picture bytes.Buffer
	Must(t, png.Encode(&picture, image.NewGray(image.Rect(0, 0, 8, 8))))
	u.Write(filepath.Join(u.Root, "p.png"), picture.String())

	client := u.claude(u.Dir("a"), "--debug", "--session-id", id)
	client.pasteText(strings.Repeat("a pasted line about QUINCE that is long enough\n", 60), "Pasted text").say(" look at this")
	client.pasteText(filepath.Join(u.Root, "p.png"), "[Image").enter(" and this").await("● OK.")
	client.say("make a task", mockapi.Call("TaskCreate", "subject", "QUINCE task", "description", "d"))
	client.enter("/insights")
	u.eventually("the report", func() bool { return u.Has("usage-data/report.html") })
	client.await("/insights").say("that is all").exit()
	before := strings.Join(u.filesMentioning("QUINCE", id), "\n")
	Contains(t, before, "paste-cache/", "tasks/session-11111111/", "usage-data/session-meta/", "/images/")

	u.ccs("delete", id)
	u.ccs("undo")
	after := strings.Join(u.filesMentioning("QUINCE", id), "\n")
	Contains(t, after, strings.Split(before, "\n")...)

	u.ccs("delete", id)
	purged := decode[struct{ Remaining []struct{ Path string } }](t, u.ccs("purge", id, "--yes", "--json"))
	named := fmt.Sprint(purged.Remaining)
	Contains(t, named, ".claude.json", "report.html")
	Contains(t, named, u.filesMentioning("QUINCE", id)...)
}

func TestABackgroundJobFollowsAMoveAndGoesWithAPurge(t *testing.T) {
	u := newUser(t)
	t.Cleanup(func() { _, _ = u.try(u.Root, "claude", "daemon", "stop", "--any") })
	from := u.Dir("a")
	to := filepath.Join(u.Root, "b")
	u.run(from, "claude", "--bg", "about MARMALADE")
	u.awaitRequest("about MARMALADE")
	jobs, _ := filepath.Glob(u.Path("jobs/*/state.json"))
	Equal(t, len(jobs), 1)
	job := filepath.Base(filepath.Dir(jobs[0]))
	id := decode[struct{ SessionID string }](t, u.Read(jobs[0])).SessionID
	transcript := claude.Place{Folder: claude.FolderName(from), ID: id}.Transcript()
	u.eventually("the reply", func() bool { return u.Has(transcript) && strings.Contains(u.Read(transcript), `"assistant"`) })
	stop := func() {
		u.run(u.Root, "claude", "stop", job)
		u.eventually("the job's end", func() bool { return u.Home.ReadRegistry().Running(id) == nil })
		time.Sleep(time.Second) // The daemon then writes the job's state once more.
	}
	stop()

	Must(t, os.Rename(from, to))
	u.ccs("move", "--project", from, "--to", to)
	u.run(u.Root, "claude", "respawn", job)
	// Offline, a respawned client never gets as far as registering, so the daemon's own list has to tell.
	u.eventually("the job's new process", func() bool { return strings.Contains(u.Read("daemon/roster.json"), rawjson.Quote(to)) })
	Contains(t, u.run(u.Root, "claude", "agents", "--json", "--all"), rawjson.Quote(to), `"working"`)
	stop()
	u.ccs("undo")
	Equal(t, decode[struct{ Cwd string }](t, u.Read(jobs[0])).Cwd, from)

	u.ccs("delete", id)
	u.ccs("purge", id, "--yes")
	Equal(t, strings.Join(u.filesMentioning("MARMALADE"), "\n"), "")
	Lacks(t, u.run(u.Root, "claude", "agents", "--json", "--all"), job)
}
