//go:build e2e

package e2e

import (
	"bytes"
	"encoding/base64"
	"image"
	"image/png"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"ccs/demo"
	. "ccs/internal/fixture"
	"ccs/internal/mockapi"
)

// ageAllFiles makes all the client's files 90 days old.
func (u *user) ageAllFiles() {
	old := time.Now().AddDate(0, 0, -90)
	for _, top := range []string{"projects", "file-history"} {
		Must(u.t, filepath.WalkDir(u.Path(top), func(path string, _ fs.DirEntry, err error) error {
			if err != nil {
				return nil
			}
			return os.Chtimes(path, old, old)
		}))
	}
}

// awaitCleanup keeps the real client running until its own cleanup has taken a decoy.
func (u *user) awaitCleanup() {
	const decoy = "projects/-decoy/00000000-0000-4000-8000-000000000000.jsonl"
	u.Write(decoy, "{}\n")
	Must(u.t, os.Chtimes(u.Path(decoy), time.Time{}, time.Now().AddDate(0, 0, -90)))
	_ = os.Remove(u.Path(".last-cleanup"))
	waitForStamp := "for i in $(seq 300); do [ -e " + u.Path(".last-cleanup") + " ] && break; sleep 0.1; done"
	u.api.On("Wait for it", mockapi.Call("Bash", "command", waitForStamp))
	u.ask(u.Dir("elsewhere"), "Wait for it", "--no-session-persistence")
	Equal(u.t, u.Has(decoy), false)
}

// awaitCleanupOf has the cleanup take a session that is open. It tries again if the client adds a line after the files were aged.
func (u *user) awaitCleanupOf(s listedSession) {
	u.t.Helper()
	u.eventually("the cleanup of the open session", func() bool {
		u.ageAllFiles()
		u.awaitCleanup()
		return !u.Has(s.Path)
	})
}

func TestASavedSessionOutlivesTheClientsCleanup(t *testing.T) {
	u := newUser(t)
	dir := u.Dir("code/api")
	u.runEditingSession(dir)
	s := u.list()[0]
	u.api.On("Print a lot", mockapi.Call("Bash", "command", "seq 1 40000"))
	u.ask(dir, "Print a lot", "--resume", s.ID)
	u.ageAllFiles()
	u.ccs("save", s.ID)
	before := u.Tree().Timeless()

	u.awaitCleanup()
	Equal(t, u.Has(s.Path) || u.Has("file-history/"+s.ID), false)
	Equal(t, u.list()[0].Archived, true)
	Contains(t, u.ccs("search", "39999"), s.ID)

	u.ccs("restore", s.ID)
	u.awaitCleanup()
	after := u.Tree().Timeless()
	files := 0
	for name, node := range before {
		if strings.Contains(name, s.ID) && node.Mode.IsRegular() && !strings.HasPrefix(name, "/ccs") {
			files++
			Equal(t, after[name].Content, node.Content)
		}
	}
	Equal(t, files >= 3, true)

	u.ageAllFiles()
	u.awaitCleanup()
	Equal(t, u.Has(s.Path), false)
	Contains(t, u.resumedHistory(s.ID), "Revise the notes", "Print a lot")
}

// randomPNG returns a square picture as base64. Its pixels do not compress, so the text has about 4/3 of side² bytes.
func randomPNG(side int) string {
	picture := image.NewGray(image.Rect(0, 0, side, side))
	random := rand.New(rand.NewPCG(1, uint64(side)))
	for i := range picture.Pix {
		picture.Pix[i] = byte(random.Uint32())
	}
	var file bytes.Buffer
	_ = png.Encode(&file, picture)
	return base64.StdEncoding.EncodeToString(file.Bytes())
}

const emptyBlock = `{"type":"text","text":""}`

// addDamagedSession writes a session whose first and last messages are sound, with what damage adds between them.
func (u *user) addDamagedSession(damage func(*demo.Transcript)) *demo.Transcript {
	s := u.Session(u.Dir("code")).Prompt("the first prompt").Reply("answer")
	damage(s)
	return u.Add(s.Reply("the last reply"))
}

func TestRepairMendsWhatFailsToResume(t *testing.T) {
	for name, damage := range map[string]func(*demo.Transcript){
		"an empty tool result":            func(s *demo.Transcript) { s.ResultBlocks(emptyBlock) },
		"an empty block in a tool result": func(s *demo.Transcript) { s.ResultBlocks(emptyBlock + `,{"type":"text","text":"output"}`) },
		"a large pasted image":            func(s *demo.Transcript) { s.Screenshot("see", randomPNG(1990)) },
		"a large image in a tool result": func(s *demo.Transcript) {
			s.ResultBlocks(`{"type":"image","source":{"type":"base64","media_type":"image/png","data":"` + randomPNG(1990) + `"}}`)
		},
	} {
		t.Run(name, func(t *testing.T) {
			u := newUser(t)
			s := u.addDamagedSession(damage)
			_, err := u.try(s.Dir, "claude", "-p", "Go on", "--resume", s.ID)
			Fails(t, err)
			u.Add(s) // This puts the file back as it was before the failed turn.
			Contains(t, u.ccs("doctor"), "fails to resume")
			u.ccs("doctor", "--repair")
			Contains(t, u.resumedHistory(s.ID), "the first prompt", "the last reply")
		})
	}
}

func TestDoctorLeavesAloneWhatTheClientCopesWith(t *testing.T) {
	for name, damage := range map[string]func(*demo.Transcript){
		"a result with no call": func(s *demo.Transcript) { s.Result("toolu_x", "output", "{}", false) },
		"a call with no result": func(s *demo.Transcript) {
			s.Call("Bash", "{}")
			s.Prompt("next")
		},
		"an empty reply":             func(s *demo.Transcript) { s.Prompt("x").Assistant(emptyBlock).Bash("a", "b") },
		"an empty prompt":            func(s *demo.Transcript) { s.User("["+emptyBlock+"]", "") },
		"damage before a compaction": func(s *demo.Transcript) { s.ResultBlocks(emptyBlock).Compact("summary").Prompt("x") },
		"an unanswered call with a foreign id": func(s *demo.Transcript) {
			s.Prompt("x").Assistant(`{"type":"tool_use","id":"shell.run:7","name":"Bash","input":{}}`).Prompt("next")
		},
	} {
		t.Run(name, func(t *testing.T) {
			u := newUser(t)
			s := u.addDamagedSession(damage)
			Contains(t, u.ccs("doctor"), "Nothing is wrong")
			Contains(t, u.resumedHistory(s.ID), "the last reply")
		})
	}
}

// After one turn has failed on a large image, the client leaves it out.
func TestDoctorLeavesAloneAnImageThatTheClientHasDropped(t *testing.T) {
	u := newUser(t)
	s := u.addDamagedSession(func(s *demo.Transcript) { s.Screenshot("see", randomPNG(1990)) })
	_, err := u.try(s.Dir, "claude", "-p", "Go on", "--resume", s.ID)
	Fails(t, err, "exceeds API limit")
	Contains(t, u.ccs("doctor"), "Nothing is wrong")
	Contains(t, u.resumedHistory(s.ID), "the last reply")
}

func TestAnOpenSessionThatTheCleanupTookResumesWhole(t *testing.T) {
	u := newUser(t)
	client := u.claude(u.Dir("code/api")).say("Remember the zebrafish").say("And the quince")
	s := u.list()[0]
	u.ccs("save", s.ID)
	u.awaitCleanupOf(s)

	client.say("Back from holiday").exit()
	Lacks(t, u.Read(s.Path), `"content":"Remember the zebrafish"`)
	Contains(t, u.ccs("search", "zebrafish", "holiday"), s.ID)
	u.ccs("move", s.ID, "--to", u.Dir("code/moved"))
	history := u.resumedHistory(s.ID)
	Contains(t, history, "Remember the zebrafish", "And the quince", "Back from holiday")
	Equal(t, strings.Count(history, "Back from holiday"), 1)
}

func TestAutomaticSavingHasTheLastLinesOfAnOpenSession(t *testing.T) {
	u := newUser(t)
	u.ccs("setup")
	client := u.claude(u.Dir("code/api")).say("Remember the zebrafish")
	s := u.list()[0]
	awaitHookWorkers(u.Root)
	u.awaitCleanupOf(s)
	client.say("Back from holiday").exit()
	Contains(t, u.resumedHistory(s.ID), "Remember the zebrafish", "Back from holiday")
}

// The turn that was never saved is gone, so the next prompt hangs on a record that no copy has.
func TestAnOpenSessionThatWentOnAfterItsSaveIsJoinedByARepair(t *testing.T) {
	u := newUser(t)
	client := u.claude(u.Dir("code/api")).say("Remember the zebrafish")
	s := u.list()[0]
	u.ccs("save", s.ID)
	client.say("And the quince")
	u.awaitCleanupOf(s)
	client.say("Back from holiday").exit()
	Contains(t, u.ccs("show", s.ID), "Remember the zebrafish", "Back from holiday")

	terminal := u.terminal(u.Root, "ccs resume "+s.ID)
	terminal.await("would resume without 2 of its", "Repair it first?").enter("y").ready().say("Go on")
	Contains(t, u.awaitRequest("Go on"), "Remember the zebrafish", "Back from holiday")
}
