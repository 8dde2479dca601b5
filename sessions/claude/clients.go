package claude

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"

	"ccs/internal/rawjson"
)

// TerminalClient is a registry entry of a client that a person uses in a terminal.
type TerminalClient struct {
	// Key tells this run of the client from every other.
	Key       string
	SessionID string
	// Ended is set if the process is gone. A client removes its entry unless it is killed, or the machine stops.
	// A later client may then remove it.
	Ended bool
	// TmuxSession is the name of the tmux session that it started in, and TmuxWindow the number in its window's id.
	TmuxSession string
	TmuxWindow  int
}

// TerminalClients lists the clients in terminals, and those that ended without removing their entry.
func (r Registry) TerminalClients() []TerminalClient { return r.terminalClients }

// PIDs lists the registered processes that have not ended.
func (r Registry) PIDs() []int { return slices.Collect(maps.Keys(r.byPID)) }

// addTerminalClient keeps an entry, unless it is of a script, an editor or a background job.
func (r *Registry) addTerminalClient(entry rawjson.Value, pid int, ended bool) {
	id := entry.Get("sessionId").Text()
	kind := entry.Get("kind").Text()
	entrypoint := entry.Get("entrypoint").Text()
	isInTerminal := (kind == "" || kind == "interactive") && (entrypoint == "" || entrypoint == "cli")
	if !isInTerminal || !IsID(id) {
		return
	}
	client := TerminalClient{Key: fmt.Sprint(pid, "-", entry.Get("startedAt").Count()), SessionID: id, Ended: ended}
	// It has the form "session:@window.%pane".
	if session, pane, found := strings.Cut(entry.Get("tmux").Text(), ":@"); found {
		window, _, _ := strings.Cut(pane, ".")
		client.TmuxSession = session
		client.TmuxWindow, _ = strconv.Atoi(window)
	}
	r.terminalClients = append(r.terminalClients, client)
}

// IsScripted reports whether this process was started by a client that a program drives, as in print mode.
func IsScripted() bool { return strings.HasPrefix(os.Getenv("CLAUDE_CODE_ENTRYPOINT"), "sdk") }
