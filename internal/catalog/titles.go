package catalog

import (
	"encoding/binary"

	"github.com/ncruces/go-sqlite3"
)

// titling is a session's title from older clients' captions, which can be in any transcript.
type titling struct {
	caption string
	// allCaptions sums the records that were considered, and checkedUpTo is the last row of
	// messages that they were compared with. unchecked is set when there are newer rows.
	allCaptions uint64
	checkedUpTo int64
	unchecked   bool
}

// resolveCaptions gives each session the caption that points at its latest message.
func (c *Catalog) resolveCaptions() error {
	var all uint64
	for e := range c.entries {
		all += e.ownCaptions
	}
	var due []*entry
	for e := range c.entries {
		if e.facts.AITitle == "" && (e.allCaptions != all || e.unchecked && all != 0) {
			due = append(due, e)
		}
	}
	if len(due) == 0 {
		return nil
	}
	return c.store.write(func() error {
		titles := map[uint64]string{}
		err := c.store.query(`SELECT leaf, title FROM captions`, func(row *sqlite3.Stmt) error {
			titles[uint64(row.ColumnInt64(0))] = row.ColumnText(1)
			return nil
		})
		for _, e := range due {
			if err == nil {
				err = c.resolveCaption(*e, titles, all)
			}
		}
		return err
	})
}

func (c *Catalog) resolveCaption(e entry, titles map[uint64]string, all uint64) error {
	if e.allCaptions != all {
		e.titling = titling{allCaptions: all}
	}
	e.unchecked = false
	err := c.store.query(`SELECT id, data FROM messages WHERE session = ? AND id > ? ORDER BY id`, func(row *sqlite3.Stmt) error {
		e.checkedUpTo = row.ColumnInt64(0)
		packed, err := unseal(row.ColumnRawBlob(1))
		for ; len(packed) >= 8; packed = packed[8:] {
			if title := titles[binary.LittleEndian.Uint64(packed)]; title != "" {
				e.caption = title
			}
		}
		return err
	}, key(e.place), e.checkedUpTo)
	if err != nil {
		return err
	}
	c.remember(&e)
	if stored, err := c.storedEntry(e.place); err != nil || stored == nil || stored.revision != e.revision {
		return err
	}
	return c.putEntry(&e)
}
