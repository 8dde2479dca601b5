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
func ParseTags(typed ...string) ([]string, error) {
	spaced := strings.ReplaceAll(strings.Join(typed, " "), ",", " ")
	var tags []string
	for word := range strings.FieldsSeq(spaced) {
		tag, err := notes.ParseTag(word)
		if err != nil {
			return nil, &RequestError{Cause: err}
		}
		tags = append(tags, tag)
	}
	return tags, nil
}

// tagsAfter returns the sorted tags that the change leaves, in a new slice.
func (l LabelChange) tagsAfter(before []string) []string {
	tags := slices.Concat(before, l.Add)
	tags = slices.DeleteFunc(tags, func(tag string) bool { return slices.Contains(l.Remove, tag) })
	slices.Sort(tags)
	return slices.Compact(tags)
}

// preview returns copies of sessions, with the tags and pins that the change would give them.
func (l LabelChange) preview(list []*sessions.Session) []*sessions.Session {
	previews := make([]*sessions.Session, len(list))
	for i, s := range list {
		changed := *s
		changed.Tags = l.tagsAfter(s.Tags)
		if l.Pin != nil {
			changed.Pinned = *l.Pin
		}
		previews[i] = &changed
	}
	return previews
}

// Label tags or pins sessions, and returns them as they then are or, in a dry run, would be.
// Pinning saves a session too, since a pin would mean little if the client's cleanup could still take it.
// A read-only session is only marked.
func (a *App) Label(
	ctx context.Context, caller Caller, refs []string, change LabelChange, options ChangeOptions,
) ([]*sessions.Session, error) {
	var labelled []*sessions.Session
	err := a.locked(ctx, options, func(engine *mover.Engine) error {
		found, _, err := a.resolve(ctx, caller, refs)
		if err != nil {
			return err
		}
		if options.DryRun {
			labelled = change.preview(found)
			return nil
		}
		for _, s := range found {
			if err := a.storeLabels(engine, s.ID, change); err != nil {
				return err
			}
		}
		if change.Pin != nil && *change.Pin {
			if _, err := a.save(ctx, engine, sessions.Alterable(found), "", options); err != nil {
				return err
			}
		}
		labelled, err = a.Reload(ctx, found)
		return err
	})
	return labelled, err
}

// storeLabels changes a session's notes. It takes removed tags out of the archive's manifest too, which has those that saves gave.
func (a *App) storeLabels(engine *mover.Engine, id string, change LabelChange) error {
	err := notes.Update(engine.FS, a.Home, id, func(n *notes.Notes) {
		n.Tags = change.tagsAfter(n.Tags)
		n.LabelledAt = time.Now().UTC()
		if change.Pin != nil {
			n.Pinned = *change.Pin
		}
	})
	if err != nil || len(change.Remove) == 0 {
		return err
	}
	manifest, err := engine.Archive().Load(id)
	if manifest == nil {
		return err
	}
	manifest.Tags = LabelChange{Remove: change.Remove}.tagsAfter(manifest.Tags)
	return publishManifests(engine, manifest)
}

func publishManifests(engine *mover.Engine, manifests ...*archive.Manifest) error {
	return engine.Archiving(func(store archive.Store) error { return store.Publish(manifests, nil, nil) })
}

// TagCounts says how many sessions have each tag.
func (a *App) TagCounts(ctx context.Context) (map[string]int, error) {
	snapshot, err := a.ShownSessions(ctx, nil)
	counts := map[string]int{}
	for _, s := range snapshot.Sessions {
		for _, tag := range s.Tags {
			counts[tag]++
		}
	}
	return counts, err
}
