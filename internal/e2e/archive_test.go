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

// age makes all the client's files 90 days old.
func (u *user) age() {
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

// cleanUp keeps the real client running until its own cleanup has taken a decoy.
func (u *user) cleanUp() {
	const decoy = "projects/-decoy/00000000-0000-4000-8000-000000000000.jsonl"
	u.Write(decoy, "{}\n")
	Must(u.t, os.Chtimes(u.Path(decoy), time.Time{}, time.Now().AddDate(0, 0, -90)))
	_ = os.Remove(u.Path(".last-cleanup"))
	u.api.On("Wait for it", mockapi.Call("Bash", "command", "for i in $(seq 300); do [ -e "+u.Path(".last-cleanup")+" ] && break; sleep 0.1; done"))
	u.ask(u.Dir("elsewhere"), "Wait for it", "--no-session-persistence")
	Equal(u.t, u.Has(decoy), false)
}

func TestASavedSessionOutlivesTheClientsCleanup(t *testing.T) {
	u := newUser(t)
	dir := u.Dir("code/api")
	u.editingSession(dir)
	s := u.list()[0]
	u.api.On("Print a lot", mockapi.Call("Bash", "command", "seq 1 40000"))
	u.ask(dir, "Print a lot", "--resume", s.ID)
	u.age()
	u.ccs("save", s.ID)
	before := u.Tree().Timeless()

	u.cleanUp()
	Equal(t, u.Has(s.Path) || u.Has("file-history/"+s.ID), false)
	Equal(t, u.list()[0].Archived, true)
	Contains(t, u.ccs("search", "39999"), s.ID)

	u.ccs("restore", s.ID)
	u.cleanUp()
	after, files := u.Tree().Timeless(), 0
	for name, node := range before {
		if strings.Contains(name, s.ID) && node.Mode.IsRegular() && !strings.HasPrefix(name, "/ccs") {
			files++
			Equal(t, after[name].Content, node.Content)
		}
	}
	Equal(t, files >= 3, true)

	u.age()
	u.cleanUp()
	Equal(t, u.Has(s.Path), false)
	Contains(t, u.memoryOf(s.ID), "Revise the notes", "Print a lot")
}

// noise is a PNG, as base64, of about 4/3 of side² bytes.
func noise(side int) string {
	picture, random := image.NewGray(image.Rect(0, 0, side, side)), rand.New(rand.NewPCG(1, uint64(side)))
	for i := range picture.Pix {
		picture.Pix[i] = byte(random.Uint32())
	}
	var file bytes.Buffer
	_ = png.Encode(&file, picture)
	return base64.StdEncoding.EncodeToString(file.Bytes())
}

const emptyBlock = `{"type":"text","text":""}`

func (u *user) damaged(damage func(*demo.Transcript)) *demo.Transcript {
	s := u.Session(u.Dir("code")).Prompt("the first prompt").Reply("answer")
	damage(s)
	return u.Add(s.Reply("the last reply"))
}

func TestRepairMendsWhatFailsToResume(t *testing.T) {
	for name, damage := range map[string]func(*demo.Transcript){
		"an empty tool result":            func(s *demo.Transcript) { s.ResultBlocks(emptyBlock) },
		"an empty block in a tool result": func(s *demo.Transcript) { s.ResultBlocks(emptyBlock + `,{"type":"text","text":"output"}`) },
		"a large pasted image":            func(s *demo.Transcript) { s.Screenshot("see", noise(1990)) },
		"a large image in a tool result": func(s *demo.Transcript) {
			s.ResultBlocks(`{"type":"image","source":{"type":"base64","media_type":"image/png","data":"` + noise(1990) + `"}}`)
		},
	} {
		t.Run(name, func(t *testing.T) {
			u := newUser(t)
			s := u.damaged(damage)
			_, err := u.try(s.Dir, "claude", "-p", "Go on", "--resume", s.ID)
			Fails(t, err)
			u.Add(s) // As it was before the failed turn.
			Contains(t, u.ccs("doctor"), "fails to resume")
			u.ccs("doctor", "--repair")
			Contains(t, u.memoryOf(s.ID), "the first prompt", "the last reply")
		})
	}
}

func TestDoctorLeavesAloneWhatTheClientCopesWith(t *testing.T) {
	for name, damage := range map[string]func(*demo.Transcript){
		"a result with no call":      func(s *demo.Transcript) { s.Result("toolu_x", "output", "{}", false) },
		"a call with no result":      func(s *demo.Transcript) { s.Call("Bash", "{}"); s.Prompt("next") },
		"an empty reply":             func(s *demo.Transcript) { s.Prompt("x").Assistant(emptyBlock).Bash("a", "b") },
		"an empty prompt":            func(s *demo.Transcript) { s.User("["+emptyBlock+"]", "") },
		"damage before a compaction": func(s *demo.Transcript) { s.ResultBlocks(emptyBlock).Compact("summary").Prompt("x") },
		"40 MB of images": func(s *demo.Transcript) {
			for i := range 10 {
				s.Screenshot("see", noise(1770+i)).Reply("ok")
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			u := newUser(t)
			s := u.damaged(damage)
			Contains(t, u.ccs("doctor"), "Nothing is wrong")
			Contains(t, u.memoryOf(s.ID), "the last reply")
		})
	}
	// After one turn has failed on a large image, the client leaves it out.
	u := newUser(t)
	s := u.damaged(func(s *demo.Transcript) { s.Screenshot("see", noise(1990)) })
	_, err := u.try(s.Dir, "claude", "-p", "Go on", "--resume", s.ID)
	Fails(t, err, "exceeds API limit")
	Contains(t, u.ccs("doctor"), "Nothing is wrong")
	Contains(t, u.memoryOf(s.ID), "the last reply")
}

func TestAnOpenSessionThatTheCleanupTookResumesWhole(t *testing.T) {
	u := newUser(t)
	client := u.claude(u.Dir("code/api")).say("Remember the zebrafish").say("And the quince")
	s := u.list()[0]
	// The client may write a last line of the turn after the files have been aged.
	u.eventually("the cleanup of the open session", func() bool {
		u.ccs("save", s.ID)
		u.age()
		u.cleanUp()
		return !u.Has(s.Path)
	})

	client.say("Back from holiday").exit()
	Lacks(t, u.Read(s.Path), `"content":"Remember the zebrafish"`)
	Contains(t, u.ccs("search", "zebrafish", "holiday"), s.ID)
	u.ccs("move", s.ID, "--to", u.Dir("code/moved"))
	history := u.memoryOf(s.ID)
	Contains(t, history, "Remember the zebrafish", "And the quince", "Back from holiday")
	Equal(t, strings.Count(history, "Back from holiday"), 1)
}
