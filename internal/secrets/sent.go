package secrets

import (
	"context"
	"maps"
	"slices"

	"ccs/internal/text"
	"ccs/sessions"
)

// SentFiles gives the bytes of a session that sync remotes have got.
type SentFiles interface {
	// Key changes whenever those bytes may have. It is 0 for a session that was never synced.
	Key(s *sessions.Session) uint64
	// Each visits each file, or each version of one, as far as it was sent. path is as for the session's Source.
	Each(s *sessions.Session, visit func(path string, holdsRecords bool, f sessions.File) error) error
}

// checkSent works out which of their secrets sessions have taken to a remote. It reads the saved bytes that were sent,
// because neither a time nor an offset in the live file says that for certain.
func (s *Scan) checkSent(ctx context.Context, targets []*target, known map[string]finding, sent SentFiles) error {
	echoed, echoKey := echoing(known)
	var stale []*target
	keys := map[*target]uint64{}
	for _, t := range targets {
		key := sent.Key(t.Session)
		if key == 0 {
			t.scanned.sent = nil
			t.scanned.sentKey = 0
			continue
		}
		key += echoKey + text.Hash(t.ID)
		if key != t.scanned.sentKey {
			keys[t] = key
			stale = append(stale, t)
		}
	}
	if len(stale) == 0 {
		return nil
	}
	newEchoReader := echoReader(s.readBack(ctx, echoed))
	return s.each(ctx, stale, func(t *target) {
		found := map[string]bool{}
		err := sent.Each(t.Session, func(path string, holdsRecords bool, f sessions.File) error {
			for _, r := range []*fileReader{{find: byRules}, newEchoReader()} {
				r.ctx = ctx
				r.file = f
				r.name = path
				r.holdsRecords = holdsRecords
				r.visit = func(m match) error {
					found[Hash(m.value)] = true
					return nil
				}
				if _, err := r.read(0); err != nil {
					return err
				}
			}
			return nil
		})
		t.scanned.sent = slices.Sorted(maps.Keys(found))
		t.scanned.sentKey = keys[t]
		if err != nil {
			t.fail(err)
			t.scanned.sentKey = 0
		}
	})
}
