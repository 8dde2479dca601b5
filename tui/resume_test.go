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
