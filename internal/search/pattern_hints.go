package search

import (
	"cmp"
	"log/slog"
	"maps"
	"slices"

	"ccs/internal/catalog"
)

// patternHints is what the index, as it is, knows of where a pattern can match. The zero value knows nothing.
type patternHints struct {
	// sessions is by Snapshot.CacheKey.
	sessions map[string]*indexedSession
	// chunks has those in which the pattern may match, by id.
	chunks map[int64]*hintedChunk
}

// hintedChunk is a chunk, with those of its rows that may have a match.
type hintedChunk struct {
	spans chunk
	rows  []rowID
}

// hintsFor neither builds the index nor updates it, since reading a session for a pattern is far quicker than indexing it.
func (x *Index) hintsFor(p pattern) (hints patternHints) {
	if len(p.required) == 0 {
		return hints
	}
	err := x.useIfBuilt(func() (err error) {
		hints, err = x.db.loadHints(p)
		return err
	})
	if err != nil {
		slog.Debug("searching for a pattern without the index", "error", err)
		return patternHints{}
	}
	return hints
}

func (db *indexDB) loadHints(p pattern) (hints patternHints, err error) {
	db.dropPrefetched()
	found, err := db.rowsForPattern(p.tree)
	if err != nil || found.isAll {
		return hints, err
	}
	hints.chunks = map[int64]*hintedChunk{}
	for id, rows := range byChunk(found.rows) {
		spans, err := db.loadChunk(id)
		if err != nil {
			return hints, err
		}
		hints.chunks[id] = &hintedChunk{spans: spans, rows: rows}
	}
	hints.sessions, err = db.loadSessions()
	return hints, err
}

// spansToRead returns all of a session that may have a match in some fields, in the order of its files and their lines.
func (h patternHints) spansToRead(snapshot catalog.Snapshot, position int, fields fieldSet) (spans []span) {
	indexed := h.sessions[snapshot.CacheKey(position)]
	if indexed == nil || indexed.revision != textRevision(snapshot.Sessions[position]) {
		files := searchedFiles(snapshot, position)
		for _, name := range slices.Sorted(maps.Keys(files)) {
			spans = append(spans, span{name: name, to: files[name].Read})
		}
		return spans
	}
	for _, id := range indexed.chunkIDs {
		if ch := h.chunks[id]; ch != nil {
			spans = append(spans, ch.spansToRead(fields)...)
		}
	}
	slices.SortFunc(spans, func(a, b span) int { return cmp.Or(cmp.Compare(a.name, b.name), cmp.Compare(a.from, b.from)) })
	return spans
}

func (ch *hintedChunk) spansToRead(fields fieldSet) (spans []span) {
	for _, row := range ch.rows {
		switch {
		case row.fields()&fields == 0:
		case row.line() == wholeChunk:
			return ch.spans
		default:
			spans = append(spans, ch.spans.spansOf(row)...)
		}
	}
	return spans
}
