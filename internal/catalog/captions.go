package catalog

import (
	"slices"

	"ccs/internal/cache"
	"ccs/internal/text"
)

// A caption is an older client's title for a session. It points at a message, and can be in another session's transcript.
// The table "captioned" has, for each session, the caption that points at its latest message.

// captionTitles is that table.
type captionTitles struct {
	bySession map[string]string
	// version changes with the titles.
	version uint64
}

// of returns an entry's title, or nothing.
func (c *captionTitles) of(e *entry) string {
	if len(c.bySession) == 0 || e.facts.AITitle != "" { // That title outranks any caption.
		return ""
	}
	return c.bySession[e.key.String()]
}

// captionState says which rows of the captions and of the messages there are. The ids of both only ever rise.
type captionState struct {
	captions, lastCaption int64
	// lastMessage is 0 while there is no caption.
	lastMessage int64
}

func (s *captionState) encodeOrDecode(c *cache.Codec) {
	c.Varints(&s.captions, &s.lastCaption, &s.lastMessage)
}

// captionStateRow is the row of the metadata table with the state for which the titles were last worked out.
const captionStateRow = "captions"

// refreshCaptionTitles brings the table up to date, and returns it.
func refreshCaptionTitles(db database) (*captionTitles, error) {
	old, now, err := loadCaptionStates(db)
	if err == nil && old != now {
		err = db.Write(func() error { return updateCaptionTitles(db) })
	}
	titles := &captionTitles{bySession: map[string]string{}}
	if err != nil || now.captions == 0 {
		return titles, err
	}
	err = db.Query(`SELECT session, title FROM captioned`, func(row cache.Row) error {
		title := row.Text(1)
		titles.bySession[row.Text(0)] = title
		titles.version += text.Hash(title)
		return nil
	})
	return titles, err
}

func loadCaptionStates(db database) (old, now captionState, err error) {
	if err := db.loadMetadata(captionStateRow, old.encodeOrDecode); err != nil {
		return old, now, err
	}
	err = db.Query(`SELECT count(*), max(id), (SELECT max(id) FROM messages) FROM captions`, func(row cache.Row) error {
		if count := row.Int(0); count > 0 {
			now = captionState{captions: count, lastCaption: row.Int(1), lastMessage: row.Int(2)}
		}
		return nil
	})
	return old, now, err
}

// updateCaptionTitles looks at the new messages or, if the captions have changed, at all of them.
func updateCaptionTitles(db database) error {
	old, now, err := loadCaptionStates(db) // Another process may have come first.
	if err != nil {
		return err
	}
	checkedUpTo := old.lastMessage
	if old.captions != now.captions || old.lastCaption != now.lastCaption {
		checkedUpTo = 0
		if err := db.Exec(`DELETE FROM captioned`); err != nil {
			return err
		}
	}
	titles, err := loadCaptions(db)
	if err != nil {
		return err
	}
	err = db.Query(`SELECT session, data FROM messages WHERE id > ? ORDER BY id`, func(row cache.Row) error {
		var messages messageHashes
		if err := row.Decode(1, messages.encodeOrDecode); err != nil {
			return err
		}
		if title := latestCaption(messages, titles); title != "" {
			return db.Exec(`INSERT OR REPLACE INTO captioned VALUES(?, ?)`, row.Text(0), title)
		}
		return nil
	}, checkedUpTo)
	if err != nil {
		return err
	}
	return db.putMetadata(captionStateRow, now.encodeOrDecode)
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

// latestCaption returns the title of the last message that has one.
func latestCaption(messages messageHashes, titles map[uint64]string) string {
	for _, message := range slices.Backward(messages) {
		if title := titles[message]; title != "" {
			return title
		}
	}
	return ""
}
