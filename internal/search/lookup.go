package search

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"ccs/internal/anypath"
	"ccs/internal/catalog"
	"ccs/internal/words"
)

// lookup asks an up-to-date index about the sessions of a snapshot. A session is named by its position there.
type lookup struct {
	db       *indexDB
	snapshot catalog.Snapshot
	// indexed is in step with the snapshot's sessions.
	indexed []*indexedSession
	// sessionOfChunk has the position of each live chunk's session.
	sessionOfChunk map[int64]int32
}

func newLookup(db *indexDB, snapshot catalog.Snapshot, indexed []*indexedSession) lookup {
	l := lookup{db: db, snapshot: snapshot, indexed: indexed, sessionOfChunk: make(map[int64]int32, 2*len(indexed))}
	for position, s := range indexed {
		for _, id := range s.chunkIDs {
			l.sessionOfChunk[id] = int32(position)
		}
	}
	return l
}

// byChunk groups sorted rows by the ids of their chunks.
func byChunk(rows []rowID) iter.Seq2[int64, []rowID] {
	return func(yield func(int64, []rowID) bool) {
		for len(rows) > 0 {
			chunkID := rows[0].chunkID()
			count := 1
			for count < len(rows) && rows[count].chunkID() == chunkID {
				count++
			}
			if !yield(chunkID, rows[:count:count]) {
				return
			}
			rows = rows[count:]
		}
	}
}

// eachLiveChunk groups sorted rows by their chunks, and visits the live ones.
func (l lookup) eachLiveChunk(rows []rowID, visit func(position int, rows []rowID)) {
	for chunkID, inChunk := range byChunk(rows) {
		if position, live := l.sessionOfChunk[chunkID]; live {
			visit(int(position), inChunk)
		}
	}
}

// chunkMayHave reports false only if a chunk surely lacks one of some pairs of words.
func (l lookup) chunkMayHave(chunkID int64, pairs []uint64) (bool, error) {
	if len(pairs) == 0 {
		return true, nil
	}
	filter, err := l.db.loadPairs(chunkID)
	return filter.mayHave(pairs), err
}

// rowsOf returns the rows that may have one of a term's forms, in order.
func (l lookup) rowsOf(t term) ([]rowID, error) {
	ofWords, ofPhrases := t.queries()
	rows, err := l.db.findRows(ofWords)
	if err != nil || len(ofPhrases) == 0 {
		return rows, err
	}
	rows = slices.Clone(rows)
	for query, phrase := range ofPhrases {
		withWords, err := l.db.findRows(query)
		pairs := pairsOf(phrase)
		l.eachLiveChunk(withWords, func(_ int, inChunk []rowID) {
			mayHave, filterErr := l.chunkMayHave(inChunk[0].chunkID(), pairs)
			err = cmp.Or(err, filterErr)
			if mayHave {
				rows = append(rows, inChunk...)
			}
		})
		if err != nil {
			return nil, err
		}
	}
	slices.Sort(rows)
	return slices.Compact(rows), nil
}

// hasMatch reports whether any session matches an FTS5 expression.
func (l lookup) hasMatch(expression string) (found bool, err error) {
	rows, err := l.db.matchingRows(expression)
	l.eachLiveChunk(rows, func(int, []rowID) { found = true })
	return found, err
}

// evidence is where one session has each term of a query, or may have it. The lists are in step with the terms.
type evidence struct {
	// labels has the fields outside the index that hold the term.
	labels []fieldSet
	// rows has the index's rows that hold all the term's words, in order.
	rows [][]rowID
}

func (e evidence) has(term int) bool { return e.labels[term] != 0 || len(e.rows[term]) > 0 }

// hasOutsideWork reports whether a term is in a label, a prompt, a reply or the summary.
func (e evidence) hasOutsideWork(term int) bool {
	return e.labels[term] != 0 || slices.ContainsFunc(e.rows[term], func(row rowID) bool { return row.tier() != workTier })
}

// evidenceTable is the evidence of every session. A common word is in most of them, so it is two large allocations.
type evidenceTable struct {
	termCount int
	labels    []fieldSet
	rows      [][]rowID
}

// of returns a session's evidence, which shares the table's memory.
func (t *evidenceTable) of(position int) evidence {
	from, to := position*t.termCount, (position+1)*t.termCount
	return evidence{labels: t.labels[from:to], rows: t.rows[from:to]}
}

// countSessions counts the sessions that have a term, and stops at limit.
func (t *evidenceTable) countSessions(term, limit int) (count int) {
	for position := 0; position < len(t.labels)/t.termCount && count < limit; position++ {
		if t.of(position).has(term) {
			count++
		}
	}
	return count
}

// gather looks for a query's terms in the index and in every session's labels. Only the wanted ones are held to its scope.
func (l lookup) gather(q parsedQuery) (*evidenceTable, error) {
	terms := slices.Concat(q.wanted, q.unwanted)
	size := len(l.snapshot.Sessions) * len(terms)
	table := &evidenceTable{termCount: len(terms), labels: make([]fieldSet, size), rows: make([][]rowID, size)}
	l.gatherLabels(terms, table)
	for i, t := range terms {
		rows, err := l.rowsOf(t)
		if err != nil {
			return nil, err
		}
		if fields := q.scope.fields; fields != allFields && i < len(q.wanted) {
			rows = slices.DeleteFunc(slices.Clone(rows), func(row rowID) bool { return row.fields()&fields == 0 })
			for position := range l.snapshot.Sessions {
				table.of(position).labels[i] &= fields
			}
		}
		l.eachLiveChunk(rows, func(position int, inChunk []rowID) {
			found := &table.of(position).rows[i]
			if *found == nil {
				*found = inChunk // Most sessions have one chunk, which then needs no copy.
			} else {
				*found = append(*found, inChunk...)
			}
		})
	}
	return table, nil
}

// gatherLabels notes the terms in titles and places. The start of a session's id counts as its title.
func (l lookup) gatherLabels(terms []term, table *evidenceTable) {
	const shortestID = 8
	finder := newFinder(terms)
	// Many sessions share a place, so each is searched once.
	matchesInPlace := map[string][]words.Match{}
	for position, session := range l.snapshot.Sessions {
		labels := table.of(position).labels
		eachLabel(session, func(p passage) {
			matches, known := matchesInPlace[p.text]
			if !known {
				matches = finder.Find(p.text)
			}
			if !known && p.field == InPlace {
				matchesInPlace[p.text] = matches
			}
			for _, match := range matches {
				labels[match.Term] |= 1 << p.field
			}
		})
		for i, t := range terms {
			if len(t.typed) >= shortestID && strings.HasPrefix(session.ID, t.typed) {
				labels[i] |= 1 << InTitle
			}
		}
	}
}

// editorsOf finds the allowed sessions that edited all the typed files. It gives, by position, the path that the last one matched.
func (l lookup) editorsOf(typedFiles []string, allowed []bool) (map[int]string, error) {
	positions := make(map[string]int, len(allowed))
	for position, isAllowed := range allowed {
		if isAllowed {
			positions[l.snapshot.CacheKey(position)] = position
		}
	}
	editors := map[int]string{}
	err := l.db.eachEdited(positions, func(position int, edited editedPaths) {
		var matched string
		for _, typed := range typedFiles {
			i := slices.IndexFunc(edited, pathMatcher(typed, l.snapshot.Sessions[position].Dir))
			if i < 0 {
				return
			}
			matched = edited[i]
		}
		editors[position] = matched
	})
	return editors, err
}

// pathMatcher matches whole names anywhere in a path, so "serve.go" and "cmd/" both find cmd/serve.go.
// Of a typed path inside the session's directory only the rest counts, since the session may have moved.
func pathMatcher(typed, sessionDir string) func(path string) bool {
	if strings.HasPrefix(typed, "~") {
		typed = catalog.RecordedPath(typed)
	}
	if rest, inside := anypath.Within(sessionDir, typed); inside && rest != "" {
		typed = rest
	}
	wanted := comparablePath(strings.TrimPrefix(typed, "./"))
	return func(path string) bool { return strings.Contains(comparablePath(path), wanted) }
}

// comparablePath spells a path in lower case, with a forward slash before and after every name.
func comparablePath(path string) string {
	return "/" + strings.Trim(strings.ToLower(strings.ReplaceAll(path, `\`, "/")), "/") + "/"
}
