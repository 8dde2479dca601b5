package app

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"ccs/internal/disk"
	"ccs/internal/launch"
	"ccs/sessions/claude"
)

const (
	openListFile    = claude.OwnDir + "/open.json"
	openListLock    = claude.OwnDir + "/open.lock"
	openListVersion = 1
	// openListPatience is how long to wait for the list. A reopen holds it while it restores and starts its sessions.
	openListPatience = 2 * time.Minute
	// oneLoss is how long before the latest loss a session can have ended, and still come back with it.
	oneLoss = 24 * time.Hour
)

// openList is the sessions that were opened in a terminal, and that the user has not closed. One that no longer runs was left open.
type openList struct {
	Version  int                  `json:"version"`
	Sessions map[string]openEntry `json:"sessions"`
	// Taken holds the keys of the entries that killed clients left in the registry, so that each counts only once.
	Taken []string `json:"taken,omitempty"`
}

// openEntry is what is known of one session in the list.
type openEntry struct {
	Place launch.Place `json:"tmux,omitzero"`
	// EndedAt is when it was first seen not to run, in Unix seconds.
	EndedAt int64 `json:"endedAt,omitempty"`
	// Offered is set once the app has offered to reopen it.
	Offered bool `json:"offered,omitempty"`
	// FromRegistry is set if no hook reported it, so that none will report its end either.
	FromRegistry bool `json:"fromRegistry,omitempty"`
}

// readOpenList reads the list. A damaged one counts as empty, since the hooks fill it again.
func (a *App) readOpenList() (openList, error) {
	var list openList
	err := disk.ReadJSON(a.Home.Path(openListFile), openListVersion, &list)
	if disk.IsMissing(err) || errors.Is(err, disk.ErrDamaged) {
		list = openList{}
		err = nil
	}
	list.Version = openListVersion
	if list.Sessions == nil {
		list.Sessions = map[string]openEntry{}
	}
	return list, err
}

// changeOpenList brings the list up to date under its lock, lets change edit it, and stores it if it differs.
func (a *App) changeOpenList(ctx context.Context, patience time.Duration, change func(*openList, claude.Registry)) error {
	if err := disk.MkdirIgnored(disk.OS{}, a.Home.Path(claude.OwnDir)); err != nil {
		return err
	}
	unlock, err := disk.Lock(ctx, a.Home.Path(openListLock), patience)
	if err != nil {
		return err
	}
	defer unlock()
	list, err := a.readOpenList()
	if err != nil {
		return err
	}
	sessionsBefore := maps.Clone(list.Sessions)
	takenBefore := list.Taken
	registry := a.Home.ReadRegistry()
	list.catchUp(registry, time.Now())
	change(&list, registry)
	if maps.Equal(list.Sessions, sessionsBefore) && slices.Equal(list.Taken, takenBefore) {
		return nil
	}
	data, err := disk.EncodeJSON(list)
	if err != nil {
		return err
	}
	return disk.WriteFile(disk.OS{}, a.Home.Path(openListFile), data)
}

// catchUp adds what killed clients left in the registry, notes which sessions have ended, and drops those of earlier losses.
func (l *openList) catchUp(registry claude.Registry, now time.Time) {
	var taken []string
	for _, client := range registry.TerminalClients() {
		if !client.Ended {
			continue
		}
		taken = append(taken, client.Key)
		if _, isListed := l.Sessions[client.SessionID]; !isListed && !slices.Contains(l.Taken, client.Key) {
			place := launch.Place{Group: client.TmuxSession, Window: client.TmuxWindow}
			l.Sessions[client.SessionID] = openEntry{Place: place, FromRegistry: true}
		}
	}
	l.Taken = taken

	var latestLoss int64
	for id, entry := range l.Sessions {
		isRunning := registry.Running(id) != nil
		switch {
		case isRunning && entry.FromRegistry && hasTerminalClient(registry, id):
			delete(l.Sessions, id)
		case !isRunning && entry.EndedAt == 0:
			entry.EndedAt = now.Unix()
			l.Sessions[id] = entry
		}
		latestLoss = max(latestLoss, l.Sessions[id].EndedAt)
	}
	maps.DeleteFunc(l.Sessions, func(_ string, entry openEntry) bool {
		return entry.EndedAt != 0 && entry.EndedAt < latestLoss-int64(oneLoss.Seconds())
	})
}

func hasTerminalClient(registry claude.Registry, id string) bool {
	return slices.ContainsFunc(registry.TerminalClients(), func(c claude.TerminalClient) bool { return c.SessionID == id && !c.Ended })
}

// keepLeftEntries copies into the list what killed clients left in the registry, in case a new client sweeps it away.
func (a *App) keepLeftEntries(ctx context.Context, registry claude.Registry) {
	if slices.ContainsFunc(registry.TerminalClients(), func(c claude.TerminalClient) bool { return c.Ended }) {
		// Whoever holds the lock is doing the same, and a resume must not fail for this.
		_ = a.changeOpenList(ctx, 0, func(*openList, claude.Registry) {})
	}
}

// NoteOpen notes that a session is open, in the tmux pane of this process, if a person has it in a terminal.
func (a *App) NoteOpen(ctx context.Context, id string, justStarted bool) error {
	// A client can run its first hook before it has registered.
	const registerPatience, pollEvery = 3 * time.Second, 50 * time.Millisecond
	deadline := time.Now().Add(registerPatience)
	for justStarted && a.Home.ReadRegistry().Running(id) == nil && time.Now().Before(deadline) {
		time.Sleep(pollEvery)
	}
	if !hasTerminalClient(a.Home.ReadRegistry(), id) {
		return nil
	}
	place := launch.OwnPlace()
	return a.changeOpenList(ctx, openListPatience, func(list *openList, registry claude.Registry) {
		// The session can have ended, and its end been noted, during the wait for the lock.
		if hasTerminalClient(registry, id) {
			list.Sessions[id] = openEntry{Place: place}
		}
	})
}

// NoteClosed notes that the user closed a session.
func (a *App) NoteClosed(ctx context.Context, id string) error {
	return a.changeOpenList(ctx, openListPatience, func(list *openList, _ claude.Registry) { delete(list.Sessions, id) })
}

// NoteSignalled notes that a signal ended the client of a session. It was left open, unless the user closed its tmux pane.
func (a *App) NoteSignalled(ctx context.Context, id string) error {
	if launch.OwnPaneWasClosed() {
		return a.NoteClosed(ctx, id)
	}
	return a.changeOpenList(ctx, openListPatience, func(*openList, claude.Registry) {})
}
