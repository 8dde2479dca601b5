package tui

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"ccs/internal/app"
	"ccs/internal/render"
	"ccs/internal/wording"
	"ccs/sessions"
)

func (e env) save(list []*sessions.Session) effect {
	refs := e.app.Refs(list)
	return effect{task: &task{"Saving", func(ctx context.Context, options app.ChangeOptions) effect {
		saved, err := e.app.Save(ctx, e.caller, refs, sessions.TagSnapshot, options)
		result := effect{err: err}
		if err == nil && len(saved.SummariesDue) > 0 {
			result = e.summarize(saved.SummariesDue)
		}
		result.notice = "Saved " + describe(list) + ": " + wording.SaveCounts(saved)
		return result
	}}}
}

func (e env) restore(s *sessions.Session) effect {
	return effect{task: changeTask("Restoring", func(ctx context.Context, options app.ChangeOptions) (*app.Change, error) {
		return e.app.Restore(ctx, e.caller, e.app.Ref(s), options)
	})}
}

func (e env) label(list []*sessions.Session, labels app.LabelChange) effect {
	refs := e.app.Refs(list)
	return effect{task: &task{"Saving", func(ctx context.Context, options app.ChangeOptions) effect {
		_, err := e.app.Label(ctx, e.caller, refs, labels, options)
		return effect{err: err}
	}}}
}

// pinChoice pins the sessions or, if they all are, unpins them.
func (e env) pinChoice(list []*sessions.Session) choice {
	pin := slices.ContainsFunc(list, func(s *sessions.Session) bool { return !s.Pinned })
	return choice{keys.pin, map[bool]string{true: "Pin, and keep for good", false: "Unpin"}[pin], func() effect { return e.label(list, app.LabelChange{Pin: &pin}) }}
}

// tagPrompt edits the tags that all the sessions have.
func (e env) tagPrompt(list []*sessions.Session) *prompt {
	shared := slices.DeleteFunc(slices.Clone(list[0].Tags), sessions.IsOwnTag)
	for _, s := range list {
		shared = slices.DeleteFunc(shared, func(tag string) bool { return !slices.Contains(s.Tags, tag) })
	}
	return &prompt{
		env: e, name: "Tag " + describe(list), verb: "set", intro: "Searching for #tag finds them again.", emptyIsAnswer: true,
		field: newField(strings.Join(append(slices.Clone(shared), ""), " "), "tags, with spaces between"),
		submit: func(typed string) effect {
			tags, err := app.ParseTags(typed)
			if err != nil {
				return effect{err: err}
			}
			without := func(some, others []string) []string {
				return slices.DeleteFunc(slices.Clone(some), func(tag string) bool { return slices.Contains(others, tag) })
			}
			return e.label(list, app.LabelChange{Add: without(tags, shared), Remove: without(shared, tags)})
		},
	}
}

// expiryWarning is the line that says what the client is about to delete, or nothing.
func (b *browser) expiryWarning(f frame) string {
	if len(b.data.expiring) == 0 {
		return ""
	}
	count := render.Count(len(b.data.expiring), "unsaved session")
	text := "Claude Code deletes " + count + " this week."
	if f.width < 72 {
		text = count + " at risk."
	}
	return render.Cut(" "+f.Warning.Render("⚠ "+text)+" "+f.Strong.Render(keys.saveExpiring.Help().Key)+f.Muted.Render(" saves them"), f.width)
}

func (e env) summarize(list []*sessions.Session) effect {
	list = slices.DeleteFunc(slices.Clone(list), func(s *sessions.Session) bool { return !app.CanSummarize(s) })
	start := func() effect {
		return effect{task: &task{"Summarising", func(ctx context.Context, options app.ChangeOptions) effect {
			var done int64
			var failure error
			err := e.app.Summarize(ctx, app.SummarizeRequest{Sessions: list, Report: func(result app.SummaryResult) {
				done, failure = done+1, cmp.Or(failure, result.Failure)
				options.Progress(done, int64(len(list)))
			}})
			return effect{err: cmp.Or(err, failure), notice: "Summarised " + render.Count(done, "session")}
		}}}
	}
	return later(func() effect {
		if estimate := e.app.EstimateSummaries(len(list)); estimate != nil {
			return confirm("Summarise?", wording.SummaryCost(estimate)+".", "Go on", start)
		}
		return start()
	})
}
