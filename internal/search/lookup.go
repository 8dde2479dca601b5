package search

import (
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
	// sessionOfChunk has the position of each live chunk's session.
	sessionOfChunk map[int64]int32
}

func newLookup(db *indexDB, snapshot catalog.Snapshot, indexed []*indexedSession) lookup {
	l := lookup{db: db, snapshot: snapshot, sessionOfChunk: make(map[int64]int32, 2*len(indexed))}
	for position, s := range indexed {
		for _, id := range s.chunkIDs {
			l.sessionOfChunk[id] = int32(position)
		}
	}
	return l
}

// eachLiveChunk visits the live chunks that match an FTS5 expression, in order, each with its matching rows.
func (l lookup) eachLiveChunk(expression string, visit func(position int, rows []rowID)) error {
	rows, err := l.db.matchingRows(expression)
	for len(rows) > 0 {
		chunkID := rows[0].chunkID()
		count := 1
		for count < len(rows) && rows[count].chunkID() == chunkID {
			count++
		}
		if position, live := l.sessionOfChunk[chunkID]; live {
			visit(int(position), rows[:count:count])
		}
		rows = rows[count:]
	}
	return err
}

// hasMatch reports whether any session matches an FTS5 expression.
func (l lookup) hasMatch(expression string) (found bool, err error) {
	err = l.eachLiveChunk(expression, func(int, []rowID) { found = true })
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

// gather looks for the terms in the index and in every session's labels.
func (l lookup) gather(terms []term) (*evidenceTable, error) {
	size := len(l.snapshot.Sessions) * len(terms)
	table := &evidenceTable{termCount: len(terms), labels: make([]fieldSet, size), rows: make([][]rowID, size)}
	for i, t := range terms {
		err := l.eachLiveChunk(t.expression(), func(position int, rows []rowID) {
			found := &table.of(position).rows[i]
			if *found == nil {
				*found = rows // Most sessions have one chunk, which then needs no copy.
			} else {
				*found = append(*found, rows...)
			}
		})
		if err != nil {
			return nil, err
		}
	}
	l.gatherLabels(terms, table)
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
