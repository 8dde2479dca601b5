//go:build e2e

package e2e

import (
	"os"
	"strconv"
	"strings"
	"syscall"
	"testing"

	. "ccs/internal/fixture"
	"ccs/internal/shell"
)

// nestedTmux starts a second tmux server inside a terminal, so that it has an attached client, as a person's tmux has.
// inner runs a tmux command on that second server.
func (u *user) nestedTmux(dir string) (inner func(args ...string) string, term *terminal) {
	inner = func(args ...string) string {
		u.t.Helper()
		return strings.TrimSpace(u.run(u.Root, append([]string{"tmux", "-L", "inner"}, args...)...))
	}
	term = u.terminal(dir, "PS1='inner> ' tmux -u -f /dev/null -L inner new-session -s home sh").await("inner>")
	u.t.Cleanup(func() { _, _ = u.try(u.Root, "tmux", "-L", "inner", "kill-server") })
	return inner, term
}

// clientPID waits for a client to run the session, and returns its process id.
func (u *user) clientPID(id string) (pid int) {
	u.t.Helper()
	type runningAgent struct {
		PID       int
		SessionID string
	}
	u.eventually("a client", func() bool {
		for _, agent := range decode[[]runningAgent](u.t, u.run(u.Root, "claude", "agents", "--json")) {
			if agent.SessionID == id {
				pid = agent.PID
			}
		}
		return pid != 0
	})
	return pid
}

func TestReconnectThroughTmux(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.ccs("setup")
	u.ccs("settings", "resume_in", "session")
	dir := u.Dir("it's #(touch ran) $HOME;")
	id := u.ask(dir, "the first words")
	inner, term := u.nestedTmux(u.Root)
	sessionsNow := func() int { return strings.Count(inner("list-sessions"), "\n") + 1 }

	// From inside tmux, a session that is not running opens in a new tmux session if the setting says so.
	// It has the caller's environment.
	term.enter("MARK='a \"b\"; #{c}' ccs 0").await("the first words").ready()
	pid := u.clientPID(id)
	Equal(t, sessionsNow(), 2)
	cwd, _ := os.Readlink("/proc/" + strconv.Itoa(pid) + "/cwd")
	Equal(t, cwd, dir)
	Contains(t, u.Read("/proc/"+strconv.Itoa(pid)+"/environ"), "MARK=a \"b\"; #{c}\x00")
	Equal(t, u.Has(u.Root+"/ran"), false)

	// Once it is running in a pane, the menu goes to that pane, and so does a terminal outside tmux.
	inner("switch-client", "-t", "home")
	term.await("inner>").enter("clear; ccs").await("running").press("o").ready()
	Equal(t, sessionsNow(), 2)
	u.eventually("the pane in the notes", func() bool { return u.Has("ccs/notes/" + id + ".json") })
	u.terminal(u.Root, "ccs resume "+id).await("the first words").ready()
	Equal(t, u.clientPID(id), pid)
	clients := strings.Fields(inner("list-clients", "-F", "#{client_tty}"))
	inner("detach-client", "-t", clients[1])

	// A killed client leaves its registry entry and its pane behind.
	Must(t, syscall.Kill(pid, syscall.SIGKILL))
	term.await("Press enter to close")
	inner("switch-client", "-t", "home")
	term.await("q quit").press("q") // The app has stayed open.
	term.await("inner>").enter("clear; ccs resume " + id).await("the first words").ready()
	Equal(t, sessionsNow(), 3)
	term.enter("/exit")
	u.eventually("its end", func() bool { return sessionsNow() == 2 })
	Lacks(t, term.screen(), "ended with")
}

func TestASessionOutsideTmuxIsNotOpenedTwiceUnasked(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	id := u.ask(u.Dir("app"), "the first words")
	// The entry names a pane that exists, but the process is not in it.
	u.terminal(u.Root, "sleep 600")
	u.Register(id, `,"tmux":"0:@0.%0"`)
	_, err := u.try(u.Root, "ccs", "resume", id)
	Fails(t, err, "exit status 3", "already running")
	u.tmuxTerminal(u.Root, "ccs 0").await("Open it a second time?").enter("n").await("ended with 3")
	u.terminal(u.Root, "ccs").await("running").press("o").await("Open it twice?").press("y").await("the first words").ready()
}

func TestPick(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	wanted := u.Full(u.Dir("app"), "Airship $(touch ran)")
	u.Full(u.Dir("app"), "Submarine")
	picker := u.terminal(u.Root, "ccs pick --print").await("Submarine")
	picker.typeText("airsh").await("Asked: Start on Airship")
	picker.press("Enter").await("--resume "+wanted.ID, "ended with 0")
	// With no fzf on the PATH, ccs asks for a number.
	u.terminal(u.Root, "PATH="+shell.Quote(binDir)+" ccs pick --print").await("Resume which?").enter("1").await("--resume " + wanted.ID)
	Equal(t, u.Has(u.Root+"/ran"), false)
}
