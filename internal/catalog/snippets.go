package catalog

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/ncruces/go-sqlite3"

	"ccs/internal/redact"
	"ccs/internal/text"
	"ccs/internal/words"
	"ccs/sessions"
)

const (
	mostSnippets = 2
	// A snippet has about this many bytes before its first match, and in all.
	snippetLead, snippetLength = 50, 220
	// A private key can start this far before a match inside it.
	secretReach = 4096
)

// Snippet is one printable line around a match.
type Snippet struct {
	Field   Field
	Text    string
	Matches [][2]int
	// File and Offset locate the line of a match in the index's fields. File is empty for the transcript.
	File   string
	Offset int64

	// around is the text around the match, with enough of it that a secret there is whole.
	around string
	weight float64
}

// Masked is the snippet for a model. It was cut without regard to secrets, so one near it hides the words that may be parts of it.
func (s Snippet) Masked() string {
	masked := new(redact.Masker).Mask(s.around)
	if masked == s.around {
		return s.Text
	}
	words := strings.Fields(s.Text)
	for i, word := range words {
		if !strings.Contains(masked, strings.Trim(word, "…")) {
			words[i] = redact.Mask
		}
	}
	return strings.Join(slices.Compact(words), " ")
}

// Readable reports whether the match is in a conversation, which can be opened at Offset.
func (s Snippet) Readable() bool {
	return s.Field.tier() >= 0 && s.Offset >= 0 && !isToolResultFile(s.File)
}

// InSavedOutput reports whether File is a tool result that the client saved apart.
func (s Snippet) InSavedOutput() bool { return isToolResultFile(s.File) }

func rangesOf(found []words.Match) (ranges [][2]int) {
	for _, match := range found {
		if last := len(ranges) - 1; last >= 0 && match.Start <= ranges[last][1] {
			ranges[last][1] = max(ranges[last][1], match.End)
		} else {
			ranges = append(ranges, [2]int{match.Start, match.End})
		}
	}
	return ranges
}

// excerpt cuts a passage down to the line around a match, which find then marks in what is left.
func excerpt(p passage, match [2]int, find func(string) [][2]int) Snippet {
	from, to := max(match[0]-snippetLead, 0), min(max(match[0]-snippetLead, 0)+snippetLength, len(p.text))
	if space := strings.IndexAny(p.text[from:match[0]], " \n"); from > 0 && space >= 0 {
		from += space
	}
	for from > 0 && !utf8.RuneStart(p.text[from]) {
		from--
	}
	for to < len(p.text) && !utf8.RuneStart(p.text[to]) {
		to++
	}
	around := strings.Clone(p.text[max(from-secretReach, 0):min(to+secretReach/16, len(p.text))])
	text := text.OneLine(p.text[from:to], 2*snippetLength)
	if from > 0 {
		text = "…" + text
	}
	if to < len(p.text) {
		text += "…"
	}
	return Snippet{Field: p.field, Text: text, Matches: find(text), File: p.file, Offset: p.offset, around: around}
}

// check reads, for each candidate, just enough to confirm its phrases and to cut its snippets.
func (s *search) check(batch []*candidate, terms []term, rarity []float64) error {
	chunks := map[int64]chunk{}
	for _, c := range batch {
		needed := c.snippetRows(rarity)
		if slices.ContainsFunc(terms, func(t term) bool { return !t.simple() }) {
			needed = slices.Concat(c.rows...)
		}
		for _, row := range needed {
			if id := row >> tierBits; chunks[id] == nil {
				if err := s.loadChunk(id, chunks); err != nil {
					return err
				}
			}
		}
	}
	sideBySide(batch, func(c *candidate) {
		if s.ctx.Err() == nil {
			(&checker{s, c, s.snapshot.Sessions[c.position], chunks, rarity}).run(terms)
		}
	}, func() {})
	return nil
}

func (s *search) loadChunk(id int64, chunks map[int64]chunk) error {
	var ch chunk
	err := s.store.query(`SELECT spans FROM chunks WHERE id = ?`, func(row *sqlite3.Stmt) error { return decode(row.ColumnRawBlob(0), ch.describe) }, id)
	if chunks[id] = ch; err == nil && ch == nil {
		return errDamaged
	}
	return err
}

// snippetRows picks the row with most of the query, and one for the rarest term that it lacks.
func (c *candidate) snippetRows(rarity []float64) []int64 {
	best, _ := c.bestRow(rarity)
	if best == 0 {
		return nil
	}
	rows, rarest := []int64{best}, 0.0
	for t, weight := range rarity {
		if len(c.rows[t]) > 0 && weight > rarest && !slices.Contains(c.rows[t], best) {
			rows, rarest = []int64{best, slices.MaxFunc(c.rows[t], byField)}, weight
		}
	}
	return rows
}

func byField(a, b int64) int { return cmp.Compare(fieldOf(a), fieldOf(b)) }

// checker works on one candidate.
type checker struct {
	*search
	*candidate
	session *sessions.Session
	chunks  map[int64]chunk
	rarity  []float64
}

// read visits a row's passages until visit has had enough.
func (c *checker) read(row int64, visit func(passage) (enough bool)) {
	enough := false
	for _, sp := range c.chunks[row>>tierBits] {
		if enough {
			break
		}
		_ = reading{Session: c.session, home: c.store.home, fields: tierOf(row)}.passages(sp, func(p passage) error { // What cannot be read does not match.
			if enough = visit(p); enough {
				return sessions.ErrStop
			}
			return c.ctx.Err()
		})
	}
}

func (c *checker) run(terms []term) {
	c.checked = true
	for t, term := range terms {
		if !term.simple() {
			c.confirm(t, term)
			if c.rejected = !c.admits(c.candidate, false); c.rejected {
				return
			}
		}
	}
	if c.rejected = !c.admits(c.candidate, true); c.rejected {
		return
	}
	c.rate(c.rarity)
	finder := words.NewFinder(termsOf(c.wanted))
	for _, row := range c.snippetRows(c.rarity) {
		c.snippets = append(c.snippets, c.bestIn(row, finder)...)
	}
	var label Snippet
	labels(c.session, func(p passage) {
		if snippet, ok := c.snippetOf(p, finder, label.weight); ok {
			label = snippet
		}
	})
	if label.Text != "" {
		c.snippets = append(c.snippets, label)
	}
	slices.SortStableFunc(c.snippets, func(a, b Snippet) int { return cmp.Compare(b.weight, a.weight) })
	if path := c.edits[c.position]; path != "" {
		c.snippets = append(c.snippets, Snippet{Field: InToolInput, Text: text.OneLine(path, snippetLength), Offset: -1})
	}
	c.snippets = c.snippets[:min(len(c.snippets), mostSnippets)]
}

// confirm keeps, of the rows that have a phrase's words, the best one that has the phrase.
func (c *checker) confirm(t int, phrase term) {
	finder, rows := words.NewFinder([]words.Term{phrase.Term}), slices.Clone(c.candidate.rows[t])
	slices.SortStableFunc(rows, func(a, b int64) int { return byField(b, a) })
	c.candidate.rows[t] = nil
	for _, row := range rows {
		found := false
		c.read(row, func(p passage) bool {
			found = len(finder.Find(p.text)) > 0
			return found
		})
		if found {
			c.candidate.rows[t] = []int64{row}
			return
		}
	}
}

// bestIn returns the snippet of a row that has most of the query, if the row still has any.
func (c *checker) bestIn(row int64, finder *words.Finder) (best []Snippet) {
	most, weight := 0.0, 0.0
	for t, rarity := range c.rarity {
		most += rarity * btof(slices.Contains(c.candidate.rows[t], row)) * fieldOf(row).weight()
	}
	c.read(row, func(p passage) bool {
		if snippet, ok := c.snippetOf(p, finder, weight); ok {
			best, weight = []Snippet{snippet}, snippet.weight
		}
		return weight >= most*0.999
	})
	return best
}

// snippetOf cuts out the stretch of a passage that has most of the query, if that weighs more than least.
func (c *checker) snippetOf(p passage, finder *words.Finder, least float64) (Snippet, bool) {
	found := finder.Find(p.text)
	var start words.Match
	most := least
	for i, first := range found {
		var seen uint64
		weight := 0.0
		for _, match := range found[i:] {
			if match.Start > first.Start+snippetLength-snippetLead {
				break
			}
			if seen&(1<<match.Term) == 0 {
				seen, weight = seen|1<<match.Term, weight+c.rarity[match.Term]*p.field.weight()
			}
		}
		if weight > most {
			start, most = first, weight
		}
	}
	if most == least {
		return Snippet{}, false
	}
	snippet := excerpt(p, [2]int{start.Start, start.End}, func(text string) [][2]int { return rangesOf(finder.Find(text)) })
	snippet.weight = most
	return snippet, true
}
