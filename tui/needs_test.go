package tui

import (
	"testing"
	"time"

	. "ccs/internal/fixture"
	"ccs/sessions"
)

func TestAWaitingSessionShowsUntilItIsDone(t *testing.T) {
	w := New(t)
	s := w.Session(w.Dir("app")).Prompt("Clean the build")
	s.Call("Bash", `{"command":"rm -r build"}`)
	w.Add(s)
	d := drive(t, w)
	d.sees("cut off").press("ctrl+g").sees("No session is waiting").press("down")

	w.RegisterWaiting(s.ID, "permission prompt", time.Now().Add(-time.Second))
	d.sees("◆ 1 waiting", "permission: rm -r build")
	d.press("S", "ctrl+g").sees("in no tmux pane").press("esc", "esc")

	d.press("x").sees("Done, until").press("down").stopsSeeing("◆ 1 waiting")
	w.RegisterWaiting(s.ID, "permission prompt", time.Now().Add(time.Second))
	d.sees("◆ 1 waiting")
}

func TestTheBellRingsOnceForEachNewWait(t *testing.T) {
	var waiting waitingSessions
	rings := func(bell bool, reason string, since int64) bool {
		s := &sessions.Session{ID: "one", Running: &sessions.Process{Wait: &sessions.Wait{For: reason, Since: time.Unix(since, 0)}}}
		return waiting.receive(sessionsLoadedMsg{bell: bell, waiting: []*sessions.Session{s}}) != nil
	}
	Equal(t, rings(true, sessions.WaitsForPermission, 1), false) // It waited before the app started.
	Equal(t, rings(true, sessions.WaitsForPermission, 2), true)
	Equal(t, rings(true, sessions.WaitsForPermission, 2), false)
	Equal(t, rings(true, sessions.WaitsForDialog, 3), false)
	Equal(t, rings(false, sessions.WaitsForAnswer, 4), false)
}
