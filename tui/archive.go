package tui

import (
	"cmp"
	"context"
	"slices"

	"ccs/internal/app"
	"ccs/internal/render"
	"ccs/internal/wording"
	"ccs/sessions"
)

// save copies sessions to the archive, and then summarizes those that the settings say to.
func (e env) save(list []*sessions.Session) effect {
	refs := e.app.Refs(list)
	return runTask("Saving", func(ctx context.Context, options app.ChangeOptions) effect {
		saved, err := e.app.Save(ctx, e.caller, refs, sessions.TagSnapshot, options)
		if err != nil {
			return effect{err: err}
		}
		var next effect
		if len(saved.SummariesDue) > 0 {
			next = e.summarize(saved.SummariesDue)
		}
		next.notice = withLeftOut("Saved "+describeSessions(saved.Sessions...)+": "+wording.SaveCounts(saved), saved.LeftOut)
		return next
	})
}

// saveExpiring saves the sessions that Claude Code is about to delete. Other agents delete sessions too, so it says that it leaves theirs.
func (b *browser) saveExpiring() effect {
	readOnly := slices.DeleteFunc(slices.Clone(b.data.Sessions), func(s *sessions.Session) bool { return !s.IsReadOnly() })
	if len(b.data.expiring) == 0 {
		return effect{notice: withLeftOut("Nothing unsaved expires this week", sessions.LeftOut(readOnly))}
	}
	return b.save(slices.Concat(b.data.expiring, readOnly))
}

// restore brings a session back from the archive.
func (e env) restore(s *sessions.Session) effect {
	return runChange("Restoring", func(ctx context.Context, options app.ChangeOptions) (*app.Change, error) {
		return e.app.Restore(ctx, e.caller, e.app.Ref(s), options)
	})
}

// summarize has a model summarize the sessions. For a large batch, it first shows the cost and asks.
func (e env) summarize(list []*sessions.Session) effect {
	list = slices.DeleteFunc(slices.Clone(list), func(s *sessions.Session) bool { return !app.CanSummarize(s) })
	start := func() effect { return e.startSummarizing(list) }
	return inBackground(func() effect {
		if estimate := e.app.EstimateSummaries(len(list)); estimate != nil {
			return confirm("Summarize?", wording.SummaryCost(estimate)+".", "Go on", start)
		}
		return start()
	})
}

func (e env) startSummarizing(list []*sessions.Session) effect {
	return runTask("Summarizing", func(ctx context.Context, options app.ChangeOptions) effect {
		var done int64
		var firstFailure error
		report := func(result app.SummaryResult) {
			done++
			firstFailure = cmp.Or(firstFailure, result.Failure)
			options.Progress(done, int64(len(list)))
		}
		err := e.app.Summarize(ctx, app.SummarizeRequest{Sessions: list, Report: report})
		return effect{err: cmp.Or(err, firstFailure), notice: "Summarized " + render.Count(done, "session")}
	})
}
