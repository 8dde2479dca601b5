package app

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"ccs/internal/launch"
	"ccs/sessions"
	"ccs/sessions/claude"
)

// Opening is one of several sessions to resume, and how that went.
type Opening struct {
	Session *sessions.Session
	// Place is where in tmux it is to open.
	Place   launch.Place
	Command launch.Command
	// Pane is where it runs now. It is nil after a dry run, after a failure, and without tmux.
	Pane *launch.Pane
	// Err says why it cannot be opened.
	Err error
}

// FirstPane returns the pane of the first session that has one, or nil.
func FirstPane(openings []Opening) *launch.Pane {
	for _, opening := range openings {
		if opening.Pane != nil {
			return opening.Pane
		}
	}
	return nil
}

// PreviewResumeAll lists what ResumeAll would open: each session or its successor, once.
func (a *App) PreviewResumeAll(ctx context.Context, list []*sessions.Session, options ResumeOptions) ([]Opening, error) {
	var openings []Opening
	for _, asked := range list {
		s, err := a.Successor(ctx, asked)
		if err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(openings, func(o Opening) bool { return o.Session.ID == s.ID }) {
			openings = append(openings, Opening{Session: s})
		}
	}
	for i := range openings {
		a.describeOpening(&openings[i], options.Extra)
	}
	return openings, nil
}

// ResumeAll resumes each session in a tmux window, and shows none of them. Without tmux, it only gives the commands.
func (a *App) ResumeAll(ctx context.Context, list []*sessions.Session, options ResumeOptions) ([]Opening, error) {
	openings, err := a.PreviewResumeAll(ctx, list, options)
	for i := range openings {
		a.open(ctx, &openings[i], options)
	}
	return openings, err
}

// open resumes a session in its place, and fills in the result. Without tmux, it only describes it.
func (a *App) open(ctx context.Context, o *Opening, options ResumeOptions) {
	if !launch.HasTmux() {
		a.describeOpening(o, options.Extra)
		return
	}
	o.Err = ctx.Err()
	if o.Err != nil {
		return
	}
	o.Command, o.Err = a.Resume(ctx, o.Session, options)
	o.Pane = o.Command.Pane
	if o.Err != nil || o.Pane != nil {
		return
	}
	pane, err := o.Command.Open(o.Place)
	if err != nil {
		o.Err = err
		return
	}
	o.Pane = &pane
}

// describeOpening fills in the command to print, and what would go wrong with it.
func (a *App) describeOpening(o *Opening, extra []string) {
	o.Command = a.ResumeCommand(o.Session, extra...)
	o.Err = cmp.Or(a.CanResume(o.Session), a.CheckDir(o.Session))
}

// PreviewReopen lists what Reopen would open. It writes nothing.
func (a *App) PreviewReopen(ctx context.Context) ([]Opening, error) {
	list, err := a.readOpenList()
	if err != nil {
		return nil, err
	}
	registry := a.Home.ReadRegistry()
	list.catchUp(registry, time.Now())
	openings, err := a.findLeftOpen(ctx, &list, registry)
	for i := range openings {
		a.describeOpening(&openings[i], nil)
	}
	return openings, err
}

// Reopen resumes the sessions that were open and that the user did not close, each in the tmux session that it was in.
// Without tmux, it only gives the commands. A session that fails to open stays in the list.
func (a *App) Reopen(ctx context.Context) ([]Opening, error) {
	// The lock is held until the windows exist, so a second reopen finds them.
	return a.withLeftOpen(ctx, func(list *openList, o *Opening) {
		a.open(ctx, o, ResumeOptions{})
		entry := list.Sessions[o.Session.ID]
		switch {
		case o.Pane == nil:
		case entry.FromRegistry:
			delete(list.Sessions, o.Session.ID)
		default:
			entry.Place.Socket = o.Pane.Socket
			list.Sessions[o.Session.ID] = entry
		}
	})
}

// ForgetLeftOpen takes the sessions that Reopen would open off its list, and returns them.
func (a *App) ForgetLeftOpen(ctx context.Context) ([]Opening, error) {
	return a.withLeftOpen(ctx, func(list *openList, o *Opening) {
		a.describeOpening(o, nil)
		delete(list.Sessions, o.Session.ID)
	})
}

// OfferReopen returns what Reopen would open, but only if some of that has not been offered before.
func (a *App) OfferReopen(ctx context.Context) ([]Opening, error) {
	hasNews := false
	openings, err := a.withLeftOpen(ctx, func(list *openList, o *Opening) {
		entry := list.Sessions[o.Session.ID]
		hasNews = hasNews || !entry.Offered
		entry.Offered = true
		list.Sessions[o.Session.ID] = entry
	})
	if !hasNews {
		return nil, err
	}
	return openings, err
}

// withLeftOpen calls handle for each session that was left open, under the lock. With an empty list, it writes nothing.
func (a *App) withLeftOpen(ctx context.Context, handle func(*openList, *Opening)) (openings []Opening, err error) {
	list, err := a.readOpenList()
	if err != nil {
		return nil, err
	}
	wasEmpty := len(list.Sessions) == 0
	list.catchUp(a.Home.ReadRegistry(), time.Now())
	if wasEmpty && len(list.Sessions) == 0 {
		return nil, nil
	}
	listErr := a.changeOpenList(ctx, openListPatience, func(list *openList, registry claude.Registry) {
		openings, err = a.findLeftOpen(ctx, list, registry)
		for i := range openings {
			handle(list, &openings[i])
		}
	})
	return openings, errors.Join(err, listErr)
}

// findLeftOpen finds the listed sessions that do not run, in the order of their windows. It drops those with nothing to reopen.
func (a *App) findLeftOpen(ctx context.Context, list *openList, registry claude.Registry) (openings []Opening, err error) {
	for _, id := range slices.Sorted(maps.Keys(list.Sessions)) {
		entry := list.Sessions[id]
		if registry.Running(id) != nil || launch.StartingPane(id, entry.Place, registry.PIDs()) != nil {
			continue
		}
		s, err := a.findPreferring(ctx, id, (*sessions.Session).IsLive)
		if err != nil {
			return nil, err
		}
		if !entry.isWorthReopening(s) {
			delete(list.Sessions, id)
			continue
		}
		openings = append(openings, Opening{Session: s, Place: entry.Place})
	}
	slices.SortStableFunc(openings, func(a, b Opening) int {
		return cmp.Or(cmp.Compare(a.Place.Group, b.Place.Group), cmp.Compare(a.Place.Window, b.Place.Window))
	})
	return openings, nil
}

// isWorthReopening is false for a session that was deleted, has no messages, or has gone on since it ended.
func (e openEntry) isWorthReopening(s *sessions.Session) bool {
	if s == nil || !s.HasTranscript() || s.Empty() || s.ContinuedIn != "" {
		return false
	}
	// Without hooks, only its transcript shows that somebody has resumed and closed it.
	return !e.FromRegistry || s.LastActiveAt.Unix() <= e.EndedAt
}
