package tui

import (
	"context"
	"slices"

	"ccs/internal/app"
	"ccs/internal/wording"
	"ccs/sessions"
)

// changeLabels sets or removes the tags or the pin of sessions.
func (e env) changeLabels(list []*sessions.Session, change app.LabelChange) effect {
	refs := e.app.Refs(list)
	return runTask("Saving", func(ctx context.Context, options app.ChangeOptions) effect {
		_, err := e.app.Label(ctx, e.caller, refs, change, options)
		return effect{err: err, notice: wording.PinWarning(list, change)}
	})
}

// pinChoice offers to pin the sessions, or to unpin them if all of them are pinned.
func (e env) pinChoice(list []*sessions.Session) choice {
	pin := slices.ContainsFunc(list, func(s *sessions.Session) bool { return !s.Pinned })
	label := "Unpin"
	if pin {
		label = "Pin, and keep for good"
	}
	if pin && len(sessions.Alterable(list)) == 0 {
		label = "Pin" // A read-only session is not saved.
	}
	return choice{key: keys.pin, label: label, do: func() effect { return e.changeLabels(list, app.LabelChange{Pin: &pin}) }}
}

// tagPrompt edits the tags that all the sessions have. It leaves their other tags alone.
func (e env) tagPrompt(list []*sessions.Session) *prompt {
	shared := sharedTags(list)
	initial := ""
	for _, tag := range shared {
		initial += tag + " "
	}
	submit := func(typed string) effect {
		tags, err := app.ParseTags(typed)
		if err != nil {
			return effect{err: err}
		}
		return e.changeLabels(list, app.LabelChange{Add: without(tags, shared), Remove: without(shared, tags)})
	}
	return &prompt{
		env:        e,
		heading:    "Tag " + describeSessions(list...),
		intro:      "Searching for #tag finds them again.",
		verb:       "set",
		input:      newTextField(initial, "tags, with spaces between"),
		allowEmpty: true,
		submit:     submit,
	}
}

// sharedTags returns the tags that every session has, other than those that ccs sets itself.
func sharedTags(list []*sessions.Session) []string {
	shared := slices.DeleteFunc(slices.Clone(list[0].Tags), sessions.IsOwnTag)
	for _, s := range list {
		shared = slices.DeleteFunc(shared, func(tag string) bool { return !slices.Contains(s.Tags, tag) })
	}
	return shared
}

// without returns the tags that are not among excluded.
func without(tags, excluded []string) []string {
	return slices.DeleteFunc(slices.Clone(tags), func(tag string) bool { return slices.Contains(excluded, tag) })
}
