package catalog

import (
	"encoding/binary"

	"github.com/ncruces/go-sqlite3"
)

// titling is a session's title from older clients' summary records, which can be in any transcript.
type titling struct {
	summary string
	// allSummaries sums the records that were considered, and checkedUpTo is the last row of
	// messages that they were compared with. unchecked is set when there are newer rows.
	allSummaries uint64
	checkedUpTo  int64
	unchecked    bool
}

// resolveSummaries gives each session the summary that points at its latest message.
func (c *Catalog) resolveSummaries() error {
	var all uint64
	for e := range c.entries {
		all += e.ownSummaries
	}
	var due []*entry
	for e := range c.entries {
		if e.facts.AITitle == "" && (e.allSummaries != all || e.unchecked && all != 0) {
			due = append(due, e)
		}
	}
	if len(due) == 0 {
		return nil
	}
	return c.store.write(func() error {
		titles := map[uint64]string{}
		err := c.store.query(`SELECT leaf, title FROM summaries`, func(row *sqlite3.Stmt) error {
			titles[uint64(row.ColumnInt64(0))] = row.ColumnText(1)
			return nil
		})
		for _, e := range due {
			if err == nil {
				err = c.resolveSummary(*e, titles, all)
			}
		}
		return err
	})
}

func (c *Catalog) resolveSummary(e entry, titles map[uint64]string, all uint64) error {
	if e.allSummaries != all {
		e.titling = titling{allSummaries: all}
	}
	e.unchecked = false
	err := c.store.query(`SELECT id, data FROM messages WHERE session = ? AND id > ? ORDER BY id`, func(row *sqlite3.Stmt) error {
		e.checkedUpTo = row.ColumnInt64(0)
		packed, err := unseal(row.ColumnRawBlob(1))
		for ; len(packed) >= 8; packed = packed[8:] {
			if title := titles[binary.LittleEndian.Uint64(packed)]; title != "" {
				e.summary = title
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
