package tui

import (
	"context"
	"errors"
	"fmt"
	"slices"

	tea "charm.land/bubbletea/v2"

	"ccs/internal/app"
	"ccs/internal/render"
	"ccs/sessions"
)

// waitingSessions follows the sessions that wait for the user, for what works on every screen: the bell, the count and the key.
type waitingSessions struct {
	// list has the longest wait first.
	list []*sessions.Session
	// known is set once a whole list has arrived. What waited before the app started rings no bell.
	known bool
	// visited is the id of the session that the key last went to.
	visited string
}

// receive takes new sessions, and returns the command that rings the bell if one has started to wait.
func (w *waitingSessions) receive(msg sessionsLoadedMsg) tea.Cmd {
	if msg.err != nil {
		return nil
	}
	rings := msg.bell && w.known && slices.ContainsFunc(msg.waiting, w.isNewWait)
	w.list = msg.waiting
	w.known = w.known || msg.Unread == 0
	if !rings {
		return nil
	}
	return tea.Raw("\a")
}

// isNewWait leaves out the client's own dialogs, since the user is most often looking at those.
func (w *waitingSessions) isNewWait(s *sessions.Session) bool {
	isSameWait := func(old *sessions.Session) bool {
		return old.ID == s.ID && old.Running.Wait.Since.Equal(s.Running.Wait.Since)
	}
	return s.Running.Wait.For != sessions.WaitsForDialog && !slices.ContainsFunc(w.list, isSameWait)
}

// goToNext shows the pane of the session that has waited longest or, if the last press went there, of the one after it.
func (w *waitingSessions) goToNext(e env) effect {
	if len(w.list) == 0 {
		return effect{notice: "No session is waiting"}
	}
	last := slices.IndexFunc(w.list, func(s *sessions.Session) bool { return s.ID == w.visited })
	s := w.list[(last+1)%len(w.list)]
	w.visited = s.ID
	return inBackground(func() effect {
		shown := e.launchSession(e.ctx, e.app.Ref(s), app.ResumeOptions{})
		if errors.Is(shown.err, app.ErrAlreadyOpen) {
			where := fmt.Sprintf("%s runs in process %d, in no tmux pane that ccs can find.", describeSessions(s), s.Running.PID)
			return effect{open: newMessage("Waiting elsewhere", where+" It waits for "+render.Line(render.WaitWords(s.Running.Wait)))}
		}
		return shown
	})
}

// reminder starts the status line while a session waits.
func (w *waitingSessions) reminder(f frame) string {
	if len(w.list) == 0 {
		return ""
	}
	return " " + f.Bad.Render(fmt.Sprintf("◆ %d waiting", len(w.list))) + " " + f.Strong.Render(keys.goToWaiting.Help().Key) + " "
}

// doneChoice offers to mark the sessions as done, or to take the mark off if all of them have it.
func (e env) doneChoice(list []*sessions.Session) choice {
	mark := slices.ContainsFunc(list, func(s *sessions.Session) bool { return !s.DealtWith })
	label, notice := "Mark as not done", "Not done: "
	if mark {
		label, notice = "Mark as done", "Done, until it goes on: "
	}
	save := func() effect {
		refs := e.app.Refs(list)
		return runTask("Saving", func(ctx context.Context, options app.ChangeOptions) effect {
			_, err := e.app.MarkDealtWith(ctx, e.caller, refs, mark, options)
			return effect{err: err, notice: notice + describeSessions(list...)}
		})
	}
	return choice{key: keys.done, label: label, do: save}
}
