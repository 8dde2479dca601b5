package app

import (
	"context"
	"slices"
	"strings"
	"time"

	"ccs/internal/archive"
	"ccs/internal/notes"
	"ccs/mover"
	"ccs/sessions"
)

// LabelChange is a change to sessions' tags or pins.
type LabelChange struct {
	Add, Remove []string
	// Pin is nil to leave pins as they are.
	Pin *bool
}

// ParseTags reads tags that are separated by spaces or commas.
func ParseTags(typed ...string) (tags []string, err error) {
	for word := range strings.FieldsSeq(strings.ReplaceAll(strings.Join(typed, " "), ",", " ")) {
		tag, err := notes.ParseTag(word)
		if err != nil {
			return nil, err
		}
		tags = append(tags, tag)
	}
	return tags, nil
}

func (l LabelChange) apply(tags []string) []string {
	tags = slices.DeleteFunc(slices.Concat(tags, l.Add), func(tag string) bool { return slices.Contains(l.Remove, tag) })
	slices.Sort(tags)
	return slices.Compact(tags)
}

// Label tags or pins sessions, and returns them as they then are. Pinning saves a session too,
// since it would mean little if the client's cleanup could still take it.
func (a *App) Label(ctx context.Context, caller Caller, refs []string, labels LabelChange, options ChangeOptions) (found []*sessions.Session, err error) {
	err = a.locked(ctx, options, func(engine *mover.Engine) error {
		if found, _, err = a.resolve(ctx, caller, refs); err != nil || options.DryRun {
			return err
		}
		for _, s := range found {
			if err := a.label(engine, s.ID, labels); err != nil {
				return err
			}
		}
		if labels.Pin != nil && *labels.Pin {
			if _, err := a.save(ctx, engine, found, archive.Request{}, options); err != nil {
				return err
			}
		}
		found, _, err = a.resolve(ctx, Caller{}, a.Refs(found))
		return err
	})
	return found, err
}

func (a *App) label(engine *mover.Engine, id string, labels LabelChange) error {
	err := notes.Update(engine.FS, a.Home, id, func(n *notes.Notes) {
		n.Tags, n.LabelledAt = labels.apply(n.Tags), time.Now().UTC()
		if labels.Pin != nil {
			n.Pinned = *labels.Pin
		}
	})
	if err != nil || len(labels.Remove) == 0 {
		return err
	}
	m, err := engine.Archive().Load(id)
	if m == nil {
		return err
	}
	m.Tags = LabelChange{Remove: labels.Remove}.apply(m.Tags)
	return engine.Archiving(func(store archive.Store) error { return store.Publish([]*archive.Manifest{m}, nil, nil) })
}
