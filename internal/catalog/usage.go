package catalog

import (
	"context"
	"slices"
	"strings"

	"ccs/internal/cache"
	"ccs/internal/hashset"
	"ccs/sessions"
)

// UsageTable has what every API message of every session used. It is only valid during the call of WithUsage's work.
type UsageTable struct {
	// Sessions is as in a Snapshot.
	Sessions []*sessions.Session
	// Strays stands in for the sessions of which only subagent files are left. What those used was spent all the same.
	Strays []*sessions.Session

	db database
}

// WithUsage refreshes the catalog and runs work, which must be repeatable and must not call the catalog.
func (c *Catalog) WithUsage(ctx context.Context, work func(UsageTable) error) error {
	return c.useRefreshed(ctx, Options{OnlyShown: true}, func(snapshot Snapshot) error {
		return work(UsageTable{Sessions: snapshot.Sessions, Strays: strays(c.loaded.entries, snapshot), db: c.db})
	})
}

func strays(entries entryMap, snapshot Snapshot) (list []*sessions.Session) {
	for _, e := range entries {
		if e.isStray() && snapshot.shown.Has(e.key.agent().format) {
			list = append(list, new(e.session("")))
		}
	}
	slices.SortFunc(list, func(a, b *sessions.Session) int { return strings.Compare(keyOf(a).String(), keyOf(b).String()) })
	return list
}

// Of selects the records of some of the table's sessions.
func (t UsageTable) Of(list []*sessions.Session) UsageRecords {
	records := UsageRecords{db: t.db, positions: make(map[string]int32, len(list))}
	for i, s := range list {
		records.positions[keyOf(s).String()] = int32(i)
		records.expected += int(s.Facts.Replies)
	}
	return records
}

// UsageRecords is the usage of a list of sessions. One message can have several records.
type UsageRecords struct {
	db        database
	positions map[string]int32
	// expected is roughly the number of records.
	expected int
}

// RepeatedMessages returns the message ids that more than one record has.
func (r UsageRecords) RepeatedMessages() (map[uint64]bool, error) {
	seen := hashset.WithCapacity(r.expected)
	repeated := map[uint64]bool{}
	err := r.db.Query(`SELECT session, messages FROM usage`, func(row cache.Row) error {
		if _, selected := r.positions[string(row.Bytes(0))]; !selected {
			return nil
		}
		var ids messageHashes
		err := row.Decode(1, ids.encodeOrDecode)
		for _, id := range ids {
			if !seen.Add(id) {
				repeated[id] = true
			}
		}
		return err
	})
	return repeated, err
}

// Each visits every record, with its session's position in the list. The record is only valid during the visit.
func (r UsageRecords) Each(visit func(session int32, usage *sessions.Usage)) error {
	return r.db.Query(`SELECT session, messages, data FROM usage`, func(row cache.Row) error {
		position, selected := r.positions[string(row.Bytes(0))]
		if !selected {
			return nil
		}
		return decodeUsage(row.Bytes(1), row.Bytes(2), func(usage *sessions.Usage) { visit(position, usage) })
	})
}
