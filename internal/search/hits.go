package search

import (
	"math"
	"runtime"
	"slices"

	"ccs/sessions"
)

// Hit is a session that matched.
type Hit struct {
	*sessions.Session
	Score float64
	// Snippets are the best matches, best first.
	Snippets []Snippet
	// Forks counts the other hits that began as the same conversation. They rank after all the rest.
	Forks int
	// position is the session's in the snapshot.
	position int
	// Reason is a model's word on why it matches.
	Reason string
}

// Results is a search's answer.
type Results struct {
	Hits []Hit
	// More is set if the limit may have cut some off.
	More bool
	// CutOff has the sessions beyond the limit. They were not read, so unless CutOffAllMatch is set, some may not match.
	CutOff         []*sessions.Session
	CutOffAllMatch bool
	// Note says what else was tried, or what was left out.
	Note string
	// Matcher makes a function that finds the matches in a text. Each is for one goroutine.
	Matcher func() func(text string) [][2]int
}

// candidate is a session that may match.
type candidate struct {
	session *sessions.Session
	// position is the session's in the snapshot.
	position int
	evidence evidence
	// proseWords is the length of its prompts and replies.
	proseWords int64
	score      float64
	// excluded is set if it has an unwanted term.
	excluded bool
	// verbatimRows may have the query's text as it stands. verbatimBonus is set once one is seen to.
	verbatimRows  []rowID
	verbatimBonus float64

	// verified is set once the session's text has been read. It is then rejected, or has its final score and its snippets.
	verified, rejected bool
	// isPartlyRead is set if a pattern was not looked for in the fields that could not have brought the session within the limit.
	isPartlyRead bool
	snippets     []Snippet
}

func (c *candidate) isVerified() bool { return c.verified }

func (c *candidate) isRejected() bool { return c.rejected }

// pickHits returns the best candidates, up to a limit. Reading a session is slow and can only lower its score,
// so it has verify read them from the best down, until those that are left cannot beat the hits.
func pickHits(candidates []*candidate, limit int, verify func([]*candidate) error) (Results, error) {
	for round := 0; ; round++ {
		candidates = slices.DeleteFunc(candidates, (*candidate).isRejected)
		slices.SortFunc(candidates, compareCandidates)
		ordered, forkCounts := putForksLast(candidates)
		top := ordered[:min(len(ordered), limit)]
		batch := slices.DeleteFunc(slices.Clone(top), (*candidate).isVerified)
		if len(batch) == 0 {
			results := Results{Hits: toHits(top, forkCounts), More: len(ordered) > len(top)}
			for _, c := range ordered[len(top):] {
				results.CutOff = append(results.CutOff, c.session)
			}
			return results, nil
		}
		if round > 1 {
			// Candidates keep failing. Larger batches then keep the cores busy and the sorts few.
			batch = fillBatch(batch, ordered[len(top):], round*round*runtime.GOMAXPROCS(0))
		}
		if err := verify(batch); err != nil {
			return Results{}, err
		}
	}
}

// fillBatch adds the first unverified ones of the other candidates, until the batch has the given size.
func fillBatch(batch, others []*candidate, size int) []*candidate {
	for _, c := range others {
		if len(batch) >= size {
			break
		}
		if !c.verified {
			batch = append(batch, c)
		}
	}
	return batch
}

// putForksLast lets only the best of a conversation's forks keep its rank. It also counts the forks, by their Facts.Root.
func putForksLast(candidates []*candidate) (ordered []*candidate, forkCounts map[uint64]int) {
	var laterForks []*candidate
	ordered = make([]*candidate, 0, len(candidates))
	forkCounts = make(map[uint64]int, len(candidates))
	for _, c := range candidates {
		root := c.session.Facts.Root
		if root != 0 {
			forkCounts[root]++
		}
		if forkCounts[root] > 1 {
			laterForks = append(laterForks, c)
		} else {
			ordered = append(ordered, c)
		}
	}
	return append(ordered, laterForks...), forkCounts
}

func toHits(candidates []*candidate, forkCounts map[uint64]int) (hits []Hit) {
	for _, c := range candidates {
		hits = append(hits, Hit{
			Session:  c.session,
			position: c.position,
			Score:    math.Round(c.score*1000) / 1000,
			Snippets: c.snippets,
			Forks:    max(forkCounts[c.session.Facts.Root]-1, 0),
		})
	}
	return hits
}
