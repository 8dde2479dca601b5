package catalog

import (
	"slices"

	"ccs/internal/cache"
)

// resolveCaptions gives each session the caption that points at its latest message.
// A caption is an older client's title for a session, and can be in another session's transcript.
func resolveCaptions(db database, entries entryMap) error {
	var allCaptions uint64
	for _, e := range entries {
		allCaptions += e.ownCaptions
	}
	var due []*entry
	for _, e := range entries {
		mayDiffer := e.caption.allCaptions != allCaptions || e.caption.hasNewMessages && allCaptions != 0
		if mayDiffer && e.key.origin.isClaudes() && e.facts.AITitle == "" { // That title outranks any caption.
			due = append(due, e)
		}
	}
	if len(due) == 0 {
		return nil
	}
	slices.SortFunc(due, func(a, b *entry) int { return a.key.compare(b.key) })
	return db.Write(func() error {
		titles, err := loadCaptions(db)
		if err != nil {
			return err
		}
		for _, old := range due {
			updated := *old
			if updated.caption.allCaptions != allCaptions {
				updated.caption = captionState{allCaptions: allCaptions}
			}
			if err := findCaption(db, &updated, titles); err != nil {
				return err
			}
			entries[updated.key] = &updated
		}
		return nil
	})
}

// loadCaptions returns every caption's title, by the hash of the message that it points at.
func loadCaptions(db database) (map[uint64]string, error) {
	titles := map[uint64]string{}
	err := db.Query(`SELECT leaf, title FROM captions`, func(row cache.Row) error {
		titles[uint64(row.Int(0))] = row.Text(1)
		return nil
	})
	return titles, err
}

// findCaption looks up the entry's messages that were not yet checked. It stores the entry, unless another process has a newer one.
func findCaption(db database, e *entry, titles map[uint64]string) error {
	e.caption.hasNewMessages = false
	err := db.Query(`SELECT id, data FROM messages WHERE session = ? AND id > ? ORDER BY id`, func(row cache.Row) error {
		e.caption.checkedUpTo = row.Int(0)
		var messages messageHashes
		err := row.Decode(1, messages.encodeOrDecode)
		for _, message := range messages {
			if title := titles[message]; title != "" {
				e.caption.title = title
			}
		}
		return err
	}, e.key.String(), e.caption.checkedUpTo)
	if err != nil {
		return err
	}
	stored, err := db.loadEntry(e.key)
	if err != nil || stored == nil || stored.revision != e.revision {
		return err
	}
	return db.putEntry(e)
}
