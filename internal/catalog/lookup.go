package catalog

import (
	"bytes"
	"errors"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/ncruces/go-sqlite3"

	"ccs/internal/anypath"
	"ccs/internal/text"
	"ccs/internal/words"
	"ccs/sessions"
)

// expression asks FTS5 for the rows that have every word of a term. Words hold no quotes.
// A short prefix matches much of the vocabulary, so in a phrase it is left to the check.
func (t term) expression() string {
	var parts []string
	for i, word := range t.Words {
		switch {
		case !t.IsPrefix(i):
			parts = append(parts, `"`+string(word)+`"`)
		case len(word) > 2 || t.simple():
			parts = append(parts, `"`+string(word)+`"*`)
		}
	}
	return strings.Join(parts[:min(len(parts), 12)], " AND ")
}

// rows visits the live rows that match an expression, in order, a chunk's at a time.
func (s *search) rows(expression string, visit func(position int32, rows []int64)) error {
	found, err := s.match(expression)
	for len(found) > 0 {
		run := 1
		for run < len(found) && found[run]>>tierBits == found[0]>>tierBits {
			run++
		}
		if position, live := s.owners[found[0]>>tierBits]; live {
			visit(position, found[:run:run])
		}
		found = found[run:]
	}
	return err
}

// labels visits what is searched of a session outside the index.
func labels(s *sessions.Session, visit func(passage)) {
	visit(passage{field: InTitle, text: s.Title})
	for _, text := range [...]string{s.Dir, s.Facts.Branch, s.Repo, s.Worktree} {
		if text != "" {
			visit(passage{field: InPlace, text: text})
		}
	}
	for _, tag := range s.Tags {
		if !sessions.IsOwnTag(tag) {
			visit(passage{field: InPlace, text: tag})
		}
	}
}

// candidates lists the sessions that have any of the terms or, if none is wanted, all.
func (s *search) candidates(terms []term) ([]*candidate, error) {
	// A common word is in most sessions, so the candidates' parts come from a few large allocations.
	count := len(s.snapshot.Sessions)
	all, labelSets, rowLists := make([]candidate, count), make([]fieldSet, count*len(terms)), make([][]int64, count*len(terms))
	byPosition := make([]*candidate, count)
	at := func(position int) *candidate {
		if from, to := position*len(terms), (position+1)*len(terms); byPosition[position] == nil {
			all[position] = candidate{position: position, labels: labelSets[from:to], rows: rowLists[from:to]}
			byPosition[position] = &all[position]
		}
		return byPosition[position]
	}
	for t, term := range terms {
		err := s.rows(term.expression(), func(position int32, rows []int64) {
			if c := at(int(position)); c.rows[t] == nil {
				c.rows[t] = rows
			} else {
				c.rows[t] = append(c.rows[t], rows...)
			}
		})
		if err != nil {
			return nil, err
		}
	}
	finder, places := words.NewFinder(termsOf(terms)), map[string][]words.Match{}
	for position, session := range s.snapshot.Sessions {
		if len(s.wanted) == 0 {
			at(position)
		}
		labels(session, func(p passage) {
			found, known := places[p.text]
			if !known {
				if found = finder.Find(p.text); p.field == InPlace {
					places[p.text] = found
				}
			}
			for _, match := range found {
				at(position).labels[match.Term] |= 1 << p.field
			}
		})
		for t, term := range terms {
			if len(term.typed) >= 8 && strings.HasPrefix(session.ID, term.typed) {
				at(position).labels[t] |= 1 << InTitle
			}
		}
	}
	return slices.DeleteFunc(byPosition, func(c *candidate) bool { return c == nil }), nil
}

// keepEditors applies the file: terms.
func (s *search) keepEditors() error {
	if len(s.files) == 0 {
		return nil
	}
	positions := make(map[string]int, len(s.allowed))
	for i, e := range s.snapshot.entries {
		if s.allowed[i] {
			positions[key(e.place)] = i
		}
	}
	s.edits = map[int]string{}
	err := s.store.query(`SELECT session, edited FROM files`, func(row *sqlite3.Stmt) error {
		i, allowed := positions[row.ColumnText(0)]
		if !allowed {
			return nil
		}
		var edited []string
		err := decode(row.ColumnRawBlob(1), func(c *codec) { c.stringList(&edited) })
		match := ""
		for _, typed := range s.files {
			at := slices.IndexFunc(edited, namesFile(typed, s.snapshot.Sessions[i].Dir))
			if at < 0 {
				return err
			}
			match = edited[at]
		}
		s.edits[i] = match
		return err
	})
	s.allowed = make([]bool, len(s.allowed))
	for i := range s.edits {
		s.allowed[i] = true
	}
	return err
}

// namesFile matches whole names anywhere in a path, so "serve.go" and "cmd/" both find cmd/serve.go.
// A path inside the session's directory is taken from there, since the session may have moved.
func namesFile(typed, dir string) func(path string) bool {
	if strings.HasPrefix(typed, "~") {
		typed = RecordedPath(typed)
	}
	if tail, inside := anypath.Within(dir, typed); inside && tail != "" {
		typed = tail
	}
	normal := func(path string) string {
		return "/" + strings.Trim(strings.ToLower(strings.ReplaceAll(path, `\`, "/")), "/") + "/"
	}
	wanted := normal(strings.TrimPrefix(typed, "./"))
	return func(path string) bool { return strings.Contains(normal(path), wanted) }
}

const letters = "abcdefghijklmnopqrstuvwxyz"

// nearSpelling returns the commonest word that is a slip away from one that no session has, or nothing.
func (s *search) nearSpelling(stemmed, typed term) (best string, err error) {
	word := string(typed.Words[0])
	if !typed.simple() || !typed.Prefix || len(word) < 4 || strings.Trim(word, letters) != "" {
		return "", nil
	}
	exists := func(expression string) (found bool) {
		if err == nil {
			err = s.rows(expression, func(int32, []int64) { found = true })
		}
		return found
	}
	if exists(stemmed.expression()) {
		return "", err
	}
	allowed, bestCount := 1+len(word)/9, int64(0)
	consider := func(other string, count int64) {
		if distance := slips(word, other); distance < allowed || distance == allowed && count > bestCount {
			best, bestCount, allowed = other, count, distance
		}
	}
	var splitter words.Splitter
	labelled := false
	for _, session := range s.snapshot.Sessions {
		labels(session, func(p passage) {
			splitter.Split(p.text, func(w *words.Word) {
				if len(w.Folded) > 2 && w.Folded[0] == word[0] {
					labelled = labelled || bytes.HasPrefix(w.Folded, stemmed.Words[0])
					consider(string(w.Folded), 1)
				}
			})
		})
	}
	if labelled {
		return "", nil
	}
	// The vocabulary is read where the first letters are right; a slip among those is looked up.
	ranges := [][2]string{{word[:2], word[:2] + "~"}}
	for _, start := range startSlips(word) {
		ranges = append(ranges, [2]string{start, start})
	}
	var near []string
	counts := map[string]int64{}
	for _, r := range ranges {
		err = errors.Join(err, s.store.query(`SELECT term, doc FROM vocabulary WHERE term >= ? AND term <= ?`, func(row *sqlite3.Stmt) error {
			if other := row.ColumnRawText(0); slips(word, text.View(other)) <= allowed {
				near, counts[string(other)] = append(near, string(other)), row.ColumnInt64(1)
			}
			return nil
		}, r[0], r[1]))
	}
	for _, other := range near {
		if exists(`"` + other + `"`) { // The vocabulary has the words of deleted sessions too.
			consider(other, counts[other])
		}
	}
	return best, err
}

// startSlips lists the word with one slip in its first two letters.
func startSlips(word string) []string {
	slipped := []string{word[1:], word[:1] + word[2:], word[1:2] + word[:1] + word[2:], word[:1] + word[2:3] + word[1:2] + word[3:]}
	for _, letter := range strings.Split("aeiouyhlr", "") {
		slipped = append(slipped, word[:1]+letter+word[1:], word[:1]+letter+word[2:])
	}
	return slipped
}

// slips is the edit distance, with two swapped letters as one slip.
func slips(a, b string) int {
	if difference := max(len(a)-len(b), len(b)-len(a)); difference > 2 {
		return difference
	}
	for i := 0; len(a) == len(b) && i+1 < len(a); i++ {
		if a[i] != b[i] && a[i] == b[i+1] && a[i+1] == b[i] && a[:i] == b[:i] && a[i+2:] == b[i+2:] {
			return 1
		}
	}
	return levenshtein.ComputeDistance(a, b)
}
