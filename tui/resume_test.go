package tui

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	. "ccs/internal/fixture"
)

func TestResumeOffersToRepairABrokenSession(t *testing.T) {
	const missingParent = "00000000-0000-0000-0000-000000000000"
	for key, staysBroken := range map[string]bool{"y": false, "n": true} {
		w := New(t)
		s := w.Session(w.Dir("code")).Prompt("Mend the airship").Reply("Done")
		s.Now = s.Now.Add(time.Minute)
		w.Add(s.RewindTo(missingParent).Prompt("And the gondola"))
		d := drive(t, w)
		for _, name := range []string{"claude", "claude.exe"} {
			Must(t, os.WriteFile(filepath.Join(d.Dir("bin"), name), nil, 0o700))
		}
		d.press("enter", "enter").sees("Repair it first?")
		d.press(key).until("the launch", func() bool { return d.model.chosen != nil })
		Equal(t, strings.Contains(w.Read(s.Place().Transcript()), missingParent), staysBroken)
	}
}

func TestTheReaderResumes(t *testing.T) {
	w := New(t)
	s := w.Full(w.Dir("code"), "One")
	for _, name := range []string{"claude", "claude.exe"} {
		Must(t, os.WriteFile(filepath.Join(w.Dir("bin"), name), nil, 0o700))
	}
	d := drive(t, w)
	d.sees("Asked:").press("v").sees("o resume").press("o").until("the launch", func() bool { return d.model.chosen != nil })
	Equal(t, d.model.chosen.SessionID, s.ID)
}

func TestWithoutTmuxASelectionGetsItsCommands(t *testing.T) {
	w := New(t)
	one := w.Full(w.Dir("code"), "One")
	two := w.Full(w.Dir("code"), "Two")
	drive(t, w).sees("Asked:").press("a", "o").sees("Without tmux", one.ID[:8], two.ID[:8]).fitsEverySize()
}

func TestResumeOffersTheMainCheckoutForARemovedWorktree(t *testing.T) {
	w := New(t)
	w.Write(w.Dir("code/.git")+"/HEAD", "ref: refs/heads/main\n")
	worktree := w.Dir("code/.claude/worktrees/1")
	w.Full(worktree, "One")
	Must(t, os.Remove(worktree))
	for _, name := range []string{"claude", "claude.exe"} {
		Must(t, os.WriteFile(filepath.Join(w.Dir("bin"), name), nil, 0o700))
	}
	d := drive(t, w)
	d.press("o").sees("Resume it in the main checkout?").press("y").until("the launch", func() bool { return d.model.chosen != nil })
	Equal(t, d.model.chosen.Dir, w.Dir("code"))
}
