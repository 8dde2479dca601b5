//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	. "ccs/internal/fixture"
	"ccs/internal/mockapi"
	"ccs/internal/shell"
)

// openClient is a real client in a tmux window, whose name is its title and that of its directory.
type openClient struct {
	*terminal
	name, group string
}

// registryEntry is what a client says of itself.
type registryEntry struct {
	PID                          int
	SessionID, Cwd, Status, Tmux string
	StatusUpdatedAt              int64
}

func (u *user) registry() (entries []registryEntry) {
	paths, _ := filepath.Glob(u.Path("sessions/*.json"))
	for _, path := range paths {
		var entry registryEntry
		data, _ := os.ReadFile(path)
		if json.Unmarshal(data, &entry) == nil && syscall.Kill(entry.PID, 0) == nil {
			entries = append(entries, entry)
		}
	}
	return entries
}

func (c openClient) entry() (entry registryEntry) {
	for _, entry := range c.registry() {
		if entry.Cwd == c.Dir(c.name) {
			return entry
		}
	}
	return entry
}

// openClient starts a client in a shell, in a window of a tmux session, and takes one turn.
func (u *user) openClient(group, name string) openClient {
	u.t.Helper()
	opening := []string{"new-window", "-t", group + ":"}
	if _, err := u.try(u.Root, "tmux", "-L", "test", "has-session", "-t", "="+group); err != nil {
		opening = []string{"new-session", "-s", group, "-x", "150", "-y", "50"}
	}
	script := "claude --name " + name + "; echo ended with $?; exec sleep 600"
	pane := u.tmux(append(opening, "-d", "-P", "-F", "#{pane_id}", "-c", u.Dir(name), script)...)
	term := (&terminal{user: u, pane: pane}).ready().say(name)
	return openClient{terminal: term, name: name, group: group}
}

// titlesToReopen is what a reopen would bring back, in order.
func (u *user) titlesToReopen() string {
	var titles []string
	for _, s := range decode[struct{ Sessions []listedSession }](u.t, u.ccs("reopen", "--dry-run", "--json")).Sessions {
		titles = append(titles, s.Title)
	}
	return strings.Join(titles, " ")
}

// awaitReopened checks that exactly these sessions run, each once, in its directory, and in a window of its tmux session.
func (u *user) awaitReopened(clients []openClient, ids map[string]string) {
	u.t.Helper()
	u.eventually("the clients", func() bool { return len(u.registry()) >= len(clients) })
	var want []string
	for _, c := range clients {
		entry := c.entry()
		Equal(u.t, entry.SessionID, ids[c.name])
		_, pane, _ := strings.Cut(entry.Tmux, ".")
		(&terminal{user: u, pane: pane}).ready()
		want = append(want, c.group+" "+c.name)
	}
	windows := u.tmux("list-windows", "-a", "-f", "#{@ccs-session}", "-F", "#{session_name} #{window_name}")
	Equal(u.t, windows, strings.Join(want, "\n"))
	Equal(u.t, len(u.registry()), len(clients))
	awaitHookWorkers(u.Root)
	Equal(u.t, u.titlesToReopen(), "")
}

func (u *user) killClients() {
	for _, entry := range u.registry() {
		Must(u.t, syscall.Kill(entry.PID, syscall.SIGKILL))
	}
	u.eventually("their end", func() bool { return u.runningCount() == 0 })
}

// sweepRegistry removes the entries of killed clients, as a later client is free to do. No client may be running.
func (u *user) sweepRegistry() { Must(u.t, os.RemoveAll(u.Path("sessions"))) }

// awaitState waits for the app's row of a client to show a state, and logs how long after the client's own report that was.
func (t *terminal) awaitState(c openClient, state string) {
	t.t.Helper()
	const generous = 5 * time.Second
	t.eventually(c.name+" "+state, func() bool {
		return c.entry().Status == state && strings.Contains(t.rowOf(c.name), state)
	})
	delay := time.Since(time.UnixMilli(c.entry().StatusUpdatedAt))
	t.t.Logf("%s showed after %s", state, delay.Round(time.Millisecond))
	Equal(t.t, delay < generous, true)
}

// rowOf returns the two lines of a session in the app's middle pane.
func (t *terminal) rowOf(title string) string {
	var cells []string
	for line := range strings.Lines(t.screen()) {
		panes := strings.FieldsFunc(strings.TrimSpace(line), func(r rune) bool { return r == '│' || r == '┃' })
		if len(panes) == 3 {
			cells = append(cells, panes[1])
		}
	}
	i := slices.IndexFunc(cells, func(cell string) bool { return strings.Contains(cell, title) })
	if i < 0 {
		return ""
	}
	return strings.Join(cells[i:min(i+2, len(cells))], "\n")
}

func TestTheSwitchboardWithSixClients(t *testing.T) {
	u := newUser(t)
	u.Write("settings.json", `{"permissions":{"defaultMode":"acceptEdits","allow":["Bash"],"ask":["Bash(uname:*)"]}}`+"\n")
	u.ccs("setup")
	app := u.tmuxTerminal(u.Root, "ccs")
	var six []openClient
	ids := map[string]string{}
	for i, name := range []string{"walnut", "almond", "pecan", "hazel", "cashew", "brazil"} {
		c := u.openClient([]string{"home", "work"}[i/3], name)
		six = append(six, c)
		ids[name] = c.entry().SessionID
	}

	// Each state shows in the app.
	release := filepath.Join(u.Root, "release")
	busy, waiting := six[1], six[4]
	untilReleased := "until test -e " + shell.Quote(release) + "; do sleep 0.1; done"
	u.api.On("take long", mockapi.Call("Bash", "command", untilReleased), mockapi.Say("Took."))
	busy.enter("take long")
	app.awaitState(busy, "busy")
	u.api.On("ask first", mockapi.Call("Bash", "command", "uname -a"), mockapi.Say("Asked."))
	waiting.enter("ask first")
	app.awaitState(waiting, "waiting")
	u.Write(release, "")
	app.awaitState(busy, "idle")

	// One key reaches the one that waits, and the app stays open.
	app.press("C-g")
	u.eventually("the waiting window", func() bool { return u.tmux("display-message", "-p", "-t", "work:", "#{pane_id}") == waiting.pane })
	Lacks(t, app.screen(), "ended with")

	// The user closes some, each in another way.
	u.openClient("home", "exited").exit()
	u.openClient("home", "eof").press("C-d").await("again to exit").press("C-d").await("ended with 0")
	u.tmux("kill-window", "-t", u.openClient("work", "windowless").pane)
	cleared := u.openClient("work", "cleared")
	clearedID := cleared.entry().SessionID
	cleared.enter("/clear")
	u.eventually("a fresh session", func() bool { return cleared.entry().SessionID != clearedID })
	u.ask(u.Dir("printed"), "printed")
	awaitHookWorkers(u.Root)
	Equal(t, u.titlesToReopen(), "")

	// The server is lost, and two reopens run at once.
	const all = "walnut almond pecan hazel cashew brazil"
	u.tmux("kill-server")
	u.eventually("their end", func() bool { return u.runningCount() == 0 })
	awaitHookWorkers(u.Root)
	Equal(t, u.titlesToReopen(), all)
	var reopens sync.WaitGroup
	var outputs [2]string
	for i := range outputs {
		reopens.Go(func() { outputs[i], _ = u.try(u.Root, "ccs", "reopen") })
	}
	reopens.Wait()
	Equal(t, strings.Count(fmt.Sprint(outputs), "Opened"), len(six))
	u.awaitReopened(six, ids)

	// The clients are killed outright, and the registry is swept. The app offers them.
	u.killClients()
	u.openClient("home", "later").exit()
	u.sweepRegistry()
	awaitHookWorkers(u.Root)
	Equal(t, u.titlesToReopen(), all)
	app = u.tmuxTerminal(u.Root, "ccs").await("Reopen 6 sessions?").press("y").await("Open in tmux: 6 sessions")
	u.awaitReopened(six, ids)
	Lacks(t, app.screen(), "ended with")
}

func TestReopenWithoutSetupGoesByTheRegistry(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	home := u.tmuxTerminal(u.Root, "sh")
	killed := []openClient{u.openClient("work", "walnut"), u.openClient("work", "almond")}
	ids := map[string]string{"walnut": killed[0].entry().SessionID, "almond": killed[1].entry().SessionID}
	u.openClient("work", "exited").exit()
	u.killClients()

	// Once the app has seen them, they outlast a sweep of the registry.
	home.enter("ccs").await("Reopen 2 sessions?").press("n").await("q quit").press("q")
	u.openClient("work", "later").exit()
	u.sweepRegistry()
	Equal(t, u.titlesToReopen(), "walnut almond")
	home.enter("ccs reopen").await("Opened")
	u.awaitReopened(killed, ids)
}
