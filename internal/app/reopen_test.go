//go:build linux

package app_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"ccs/internal/app"
	"ccs/internal/config"
	. "ccs/internal/fixture"
	"ccs/internal/launch"
	"ccs/sessions"
)

// desk is a data dir whose clients are only entries in the registry.
type desk struct {
	*World
	t   *testing.T
	app *app.App
	// killed counts the entries of killed clients.
	killed int
}

func newDesk(t *testing.T) *desk {
	w := New(t)
	a := app.New(w.Home)
	t.Cleanup(a.Close)
	return &desk{World: w, t: t, app: a}
}

// addKilled adds a session with the entry that a killed client leaves, and returns the session's id.
func (d *desk) addKilled(title, moreMembers string) string {
	const beyondAnyPID = 1 << 23
	d.killed++
	id := d.Full(d.Dir("code"), title).ID
	d.Write(fmt.Sprintf("sessions/%d.json", beyondAnyPID+d.killed), fmt.Sprintf(`{"sessionId":%q%s}`, id, moreMembers))
	return id
}

// titles takes the result of an action, and lists its sessions.
func (d *desk) titles(openings []app.Opening, err error) string {
	d.t.Helper()
	Must(d.t, err)
	var titles []string
	for _, opening := range openings {
		titles = append(titles, opening.Session.Title)
	}
	return strings.Join(titles, ", ")
}

func (d *desk) toReopen() string { return d.titles(d.app.PreviewReopen(d.t.Context())) }

// newTmuxDesk gives the desk a tmux server of its own, and a client that never registers. tmux runs a command on that server.
func newTmuxDesk(t *testing.T) (d *desk, tmux func(args ...string) string) {
	program, err := exec.LookPath("tmux")
	if err != nil {
		t.Skip("tmux is not installed")
	}
	d = newDesk(t)
	sockets, err := os.MkdirTemp("", "ccs") // A socket's path must be short.
	Must(t, err)
	t.Setenv("TMUX_TMPDIR", sockets)
	Symlink(t, program, filepath.Join(d.Dir("bin"), "tmux"))
	Must(t, os.WriteFile(filepath.Join(d.Dir("bin"), "claude"), []byte("#!/bin/sh\nread -r _\n"), 0o700))
	tmux = func(args ...string) string {
		output, _ := exec.Command(program, append([]string{"-u"}, args...)...).Output()
		return strings.TrimSpace(string(output))
	}
	t.Cleanup(func() {
		tmux("kill-server")
		_ = os.RemoveAll(sockets)
	})
	return d, tmux
}

func TestOnlyKilledTerminalClientsAreReopenedAndEachIsOfferedOnce(t *testing.T) {
	d := newDesk(t)
	d.addKilled("Second", `,"tmux":"work:@10.%3"`)
	d.addKilled("First", `,"tmux":"work:@9.%4","kind":"interactive","entrypoint":"cli"`)
	d.addKilled("Printed", `,"entrypoint":"sdk-cli"`)
	d.addKilled("Background", `,"kind":"bg"`)
	d.addKilled("Elsewhere", `,"pidDomain":"darwin"`)
	d.Sweep(d.addKilled("Deleted", ""))
	d.Register(d.addKilled("Running again", ""), "")
	Equal(t, d.toReopen(), "First, Second")
	Equal(t, d.Has("ccs/open.json"), false)

	Equal(t, d.titles(d.app.OfferReopen(t.Context())), "First, Second")
	Equal(t, d.titles(d.app.OfferReopen(t.Context())), "")
	// Without tmux nothing opens, so they stay on the list.
	Equal(t, d.titles(d.app.Reopen(t.Context())), "First, Second")
	Equal(t, d.titles(d.app.ForgetLeftOpen(t.Context())), "First, Second")
	Equal(t, d.toReopen(), "")
}

func TestASessionThatWasKilledAndLaterClosedStaysClosed(t *testing.T) {
	d := newDesk(t)
	id := d.addKilled("One", "")
	for _, step := range []struct {
		noteEnd      func(*app.App, context.Context, string) error
		wantToReopen string
	}{{(*app.App).NoteSignalled, "One"}, {(*app.App).NoteClosed, ""}} {
		entry := d.Register(id, "")
		Must(t, d.app.NoteOpen(t.Context(), id, true))
		Equal(t, d.toReopen(), "")
		Must(t, os.Remove(d.Path(entry)))
		Must(t, step.noteEnd(d.app, t.Context(), id))
		Equal(t, d.toReopen(), step.wantToReopen)
	}
}

func TestTheStoredListOfOpenSessions(t *testing.T) {
	d := newDesk(t)
	old := d.Full(d.Dir("code"), "Old")
	recent := d.Full(d.Dir("code"), "Recent")
	const format1 = `{"version":1,"sessions":{%q:{"endedAt":%d},%q:{"tmux":{"group":"work","window":2}}}}`
	d.Write("ccs/open.json", fmt.Sprintf(format1, old.ID, time.Now().Add(-time.Hour).Unix(), recent.ID))
	Equal(t, d.toReopen(), "Old, Recent")
	d.Write("ccs/open.json", fmt.Sprintf(format1, old.ID, time.Now().AddDate(0, 0, -2).Unix(), recent.ID))
	Equal(t, d.toReopen(), "Recent")
	d.Write("ccs/open.json", "{torn")
	Equal(t, d.toReopen(), "")
	d.Write("ccs/open.json", `{"version":2}`)
	_, err := d.app.Reopen(t.Context())
	Fails(t, err, "upgrade ccs")
}

func TestReopenKeepsGroupsAndNamesAsTextAndWhatFails(t *testing.T) {
	d, tmux := newTmuxDesk(t)
	d.addKilled("-n #(echo ran) #{pid}; é", `,"tmux":"a #S *:@1.%1"`)
	d.addKilled("kill-server;", `,"tmux":"a #S *:@2.%2"`)
	d.addKilled("Plain", "")
	homeless := d.Full(d.Dir("gone"), "Homeless")
	d.Write("sessions/9999999.json", fmt.Sprintf(`{"sessionId":%q}`, homeless.ID))
	Must(t, os.Remove(homeless.Dir))

	_, err := d.app.Reopen(t.Context())
	Must(t, err)
	windows := tmux("list-windows", "-a", "-F", "#{session_name}|#{window_name}")
	Equal(t, windows, "a #S *|-n #(echo ran) #{pid}; é\na #S *|kill-server;\nccs|Plain")
	Equal(t, d.toReopen(), "Homeless")
}

func TestASessionWhoseClientIsStillStartingIsNotOpenedAgain(t *testing.T) {
	for setting, want := range map[string]string{"window": "home shell\nhome One", "session": "ccs-code One\nhome shell"} {
		d, tmux := newTmuxDesk(t)
		d.Write(config.File, fmt.Sprintf("resume_in = %q\n", setting))
		t.Setenv("TMUX", tmux("new-session", "-d", "-s", "home", "-n", "shell", "-P", "-F", "#{socket_path},#{pid},0", "read _"))
		t.Setenv("TMUX_PANE", "%0")
		Equal(t, launch.OwnPlace().Group, "home")
		s, err := d.app.Find(t.Context(), app.Caller{}, d.Full(d.Dir("code"), "One").ID)
		Must(t, err)
		for range 2 {
			Equal(t, d.titles(d.app.ResumeAll(t.Context(), []*sessions.Session{s, s}, app.ResumeOptions{})), "One")
		}
		Equal(t, tmux("list-windows", "-a", "-F", "#{session_name} #{window_name}"), want)
	}
}
