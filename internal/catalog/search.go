package catalog

import (
	"cmp"
	"context"
	"math"
	"runtime"
	"slices"
	"strings"
	"sync"

	"ccs/internal/text"
	"ccs/internal/words"
	"ccs/sessions"
)

// Query is a search.
type Query struct {
	Text  string
	Regex bool
	// Loose ranks by the telling words even where some session has them all.
	Loose  bool
	Filter Filter
	Limit  int
	// Except is the id of a session to leave out.
	Except string
	// Progress, if set, follows the indexing that the search has to do first.
	Progress func(done, total int64)
}

// Hit is a session that matched.
type Hit struct {
	*sessions.Session
	Score float64
	// Snippets are the best matches, best first.
	Snippets []Snippet
	// Forks counts the other hits that began as the same conversation. They rank after all the rest.
	Forks int
	// Reason is a model's word on why it matches.
	Reason string
}

// Results is a search's answer.
type Results struct {
	Hits []Hit
	// More is set if the limit may have cut some off.
	More bool
	// Note says how the query was loosened, if it was.
	Note string
	// Matcher makes a function that finds the matches in a text. Each is for one goroutine.
	Matcher func() func(text string) [][2]int
}

// search is one query under way.
type search struct {
	*index
	Query
	query
	ctx      context.Context
	snapshot Snapshot
	indexed  []*indexed
	// allowed says, in step with the snapshot, which sessions pass the filters.
	allowed []bool
	// owners gives the position in the snapshot of each live chunk's session.
	owners map[int64]int32
	// edits has, by position, the path that a file: term matched.
	edits map[int]string
	// loose lets a session match without every term.
	loose bool
	// rounds counts the batches of candidates that were checked.
	rounds int
}

// Search finds the sessions that match, best first, in the files as they are now.
func (c *Catalog) Search(ctx context.Context, q Query) (Results, Snapshot, error) {
	var ahead sync.WaitGroup
	if parsed := parseQuery(q.Text); !q.Regex {
		if q.Loose || parsed.isQuestion() {
			for i, t := range parsed.wanted {
				parsed.wanted[i] = stem(t)
			}
		}
		ahead.Go(func() { c.index.readAhead(parsed) })
	}
	snapshot, err := c.Refresh(ctx, Options{})
	if ahead.Wait(); err != nil {
		return Results{}, snapshot, err
	}
	results, err := c.SearchIn(ctx, snapshot, q)
	return results, snapshot, err
}

// SearchIn is Search for a caller that follows the files itself.
func (c *Catalog) SearchIn(ctx context.Context, snapshot Snapshot, q Query) (results Results, err error) {
	s := &search{index: &c.index, Query: q, query: parseQuery(q.Text), ctx: ctx, snapshot: snapshot, allowed: make([]bool, len(snapshot.Sessions))}
	passing := q.Filter.Apply(snapshot.Sessions)
	for i, session := range snapshot.Sessions {
		if len(passing) > 0 && passing[0] == session {
			s.allowed[i], passing = session.ID != q.Except, passing[1:]
		}
	}
	if q.Regex || len(s.wanted)+len(s.unwanted)+len(s.files) == 0 {
		return s.scanAll()
	}
	err = c.index.use(func() (err error) {
		fresh := *s
		results, err = fresh.run()
		return err
	})
	return results, err
}

func (s *search) run() (results Results, err error) {
	if s.indexed, _, err = s.update(s.ctx, s.snapshot, s.Progress); err != nil {
		return results, err
	}
	s.owners = make(map[int64]int32, 2*len(s.indexed))
	for i, in := range s.indexed {
		for _, id := range in.chunks {
			s.owners[id] = int32(i)
		}
	}
	if err := s.keepEditors(); err != nil {
		return results, err
	}
	if !s.Loose && !s.isQuestion() {
		exact := slices.ContainsFunc(s.wanted, func(t term) bool { return !t.Prefix })
		if results, err = s.rank(); err != nil || len(results.Hits) > 0 || exact && !s.pasted {
			return results, err
		}
	}
	return s.rankLoosely()
}

// rankLoosely takes other forms and near spellings of the words, and any of them.
func (s *search) rankLoosely() (Results, error) {
	var used, respelled []string
	s.loose, s.wanted = true, slices.Clone(s.wanted)
	for i, t := range s.wanted {
		near, err := s.nearSpelling(stem(t), t)
		if err != nil {
			return Results{}, err
		}
		if s.wanted[i] = stem(t); near != "" && !isFiller(term{Term: words.NewTerm(near, true)}) {
			s.wanted[i], respelled = stem(term{words.NewTerm(near, true), near}), append(respelled, "“"+near+"” for “"+t.typed+"”")
		}
		used = append(used, s.wanted[i].typed)
	}
	results, err := s.rank()
	switch {
	case len(results.Hits) == 0:
		return results, err
	case s.Loose || s.isQuestion():
		results.Note = "Ranked by the telling words: " + text.OneLine(strings.Join(used, ", "), 120)
	case len(used) > 1:
		results.Note = "No session has all the words; ranked by the telling ones"
	default:
		results.Note = "No session has that word; showing near ones"
	}
	if respelled != nil {
		results.Note += "; tried " + strings.Join(respelled, ", ")
	}
	return results, err
}

// candidate is a session that the index says may match.
type candidate struct {
	position int
	// labels has, for each term, the fields outside the index that hold it. rows has the index's rows that may.
	labels []fieldSet
	rows   [][]int64
	score  float64

	// empty sessions have only a place, and perhaps a subagent's greeting.
	empty, checked, rejected bool
	snippets                 []Snippet
}

func (s *search) rank() (Results, error) {
	terms := slices.Concat(s.wanted, s.unwanted)
	candidates, err := s.candidates(terms)
	if err != nil {
		return Results{}, err
	}
	rarity := make([]float64, len(s.wanted))
	for t := range rarity {
		having := 0
		for _, c := range candidates {
			if c.has(t) {
				having++
			}
		}
		rarity[t] = math.Log(1 + (float64(len(s.snapshot.Sessions)-having)+0.5)/(float64(having)+0.5))
	}
	candidates = slices.DeleteFunc(candidates, func(c *candidate) bool { return !s.allowed[c.position] || !s.admits(c, false) })
	for _, c := range candidates {
		c.empty = s.snapshot.Sessions[c.position].Empty()
		c.rate(rarity)
	}
	results := Results{Matcher: func() func(string) [][2]int {
		finder := words.NewFinder(termsOf(s.wanted))
		return func(text string) [][2]int { return rangesOf(finder.Find(text)) }
	}}
	results.Hits, results.More, err = s.pick(candidates, func(batch []*candidate) error { return s.check(batch, terms, rarity) })
	return results, err
}

func (c *candidate) has(term int) bool { return c.labels[term] != 0 || len(c.rows[term]) > 0 }

// admits applies the query's logic. Until a phrase has been checked, the index can only say that it may be there.
func (s *search) admits(c *candidate, checked bool) bool {
	for t, unwanted := range s.unwanted {
		if c.has(len(s.wanted)+t) && (checked || unwanted.simple()) {
			return false
		}
	}
	having := 0
	for t := range s.wanted {
		if c.has(t) {
			having++
		}
	}
	return having == len(s.wanted) || s.loose && having > 0
}

// rate scores each term by its best field and its rarity, and adds to that for terms that are together.
func (c *candidate) rate(rarity []float64) {
	c.score = 0
	for t, weight := range rarity {
		c.score += weight * c.best(t).weight() * btof(c.has(t))
	}
	if len(rarity) > 1 {
		_, together := c.bestRow(rarity)
		c.score += together / 2
	}
	if c.empty {
		c.score /= 4
	}
}

func btof(b bool) float64 {
	if b {
		return 1
	}
	return 0
}

// best is the highest field that holds a term.
func (c *candidate) best(term int) (field Field) {
	for f := InPlace; f <= InTitle; f++ {
		if c.labels[term].has(f) {
			field = f
		}
	}
	for _, row := range c.rows[term] {
		field = max(field, fieldOf(row))
	}
	return field
}

// bestRow is the index's row that has most of the query, by rarity and by field. It is 0 if there is none.
func (c *candidate) bestRow(rarity []float64) (best int64, score float64) {
	var next [mostTerms]int
	for {
		row, sum := int64(math.MaxInt64), 0.0
		for t := range rarity {
			if next[t] < len(c.rows[t]) {
				row = min(row, c.rows[t][next[t]])
			}
		}
		if row == math.MaxInt64 {
			return best, score
		}
		for t, weight := range rarity {
			if next[t] < len(c.rows[t]) && c.rows[t][next[t]] == row {
				sum, next[t] = sum+weight, next[t]+1
			}
		}
		if sum *= math.Sqrt(fieldOf(row).weight()); sum > score {
			best, score = row, sum
		}
	}
}

// pick checks candidates from the best down, until the best ones left cannot beat the hits.
// A check can only lower a score.
func (s *search) pick(candidates []*candidate, check func([]*candidate) error) (hits []Hit, more bool, err error) {
	for {
		candidates = slices.DeleteFunc(candidates, func(c *candidate) bool { return c.rejected })
		slices.SortFunc(candidates, func(a, b *candidate) int { return cmp.Or(cmp.Compare(b.score, a.score), a.position-b.position) })
		ordered, family := s.forksLast(candidates)
		top := ordered[:min(len(ordered), s.Limit)]
		unchecked := func(c *candidate) bool { return !c.checked }
		if !slices.ContainsFunc(top, unchecked) {
			for _, c := range top {
				session := s.snapshot.Sessions[c.position]
				hits = append(hits, Hit{Session: session, Score: math.Round(c.score*1000) / 1000, Snippets: c.snippets, Forks: max(family[session.Facts.Root]-1, 0)})
			}
			return hits, len(ordered) > len(top), nil
		}
		// Where checks keep failing, larger batches keep the cores busy and the sorts few.
		batch := slices.DeleteFunc(slices.Clone(top), func(c *candidate) bool { return c.checked })
		for i := len(top); s.rounds > 1 && i < len(ordered) && len(batch) < s.rounds*s.rounds*runtime.GOMAXPROCS(0); i++ {
			if !ordered[i].checked {
				batch = append(batch, ordered[i])
			}
		}
		s.rounds++
		if err := cmp.Or(check(batch), s.ctx.Err()); err != nil {
			return nil, false, err
		}
	}
}

// forksLast lets only the best of a conversation's copies keep its rank, and counts the copies.
func (s *search) forksLast(candidates []*candidate) (ordered []*candidate, family map[uint64]int) {
	var copies []*candidate
	ordered, family = make([]*candidate, 0, len(candidates)), make(map[uint64]int, len(candidates))
	for _, c := range candidates {
		root := s.snapshot.Sessions[c.position].Facts.Root
		if root != 0 {
			family[root]++
		}
		if family[root] > 1 {
			copies = append(copies, c)
		} else {
			ordered = append(ordered, c)
		}
	}
	return append(ordered, copies...), family
}
