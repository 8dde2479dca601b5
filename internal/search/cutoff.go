package search

import "sync"

// cutoff follows a pattern's hits, to tell which fields can still bring an older session into the results.
// A hit's score is the weight of its field, and of two equal hits the newer one comes first. It is safe for several goroutines.
type cutoff struct {
	// enough is one more than the limit, which settles that there are more hits than are shown.
	enough int

	mu      sync.Mutex
	byField [InTitle + 1]rivals
}

// rivals are the first hits that a match in some field does not outscore.
type rivals struct {
	// count takes the forks of a conversation as one, because only the best of them keeps its rank.
	count int
	roots map[uint64]bool
	// oldest is the highest position among them.
	oldest int
}

func (c *cutoff) add(hit *candidate) {
	c.mu.Lock()
	defer c.mu.Unlock()
	root := hit.session.Facts.Root
	for field := range c.byField {
		r := &c.byField[field]
		isKnownFork := root != 0 && r.roots[root]
		if Field(field).weight() > hit.score || r.count == c.enough || isKnownFork {
			continue
		}
		if r.roots == nil {
			r.roots = map[uint64]bool{}
		}
		r.roots[root] = true
		r.count++
		r.oldest = max(r.oldest, hit.position)
	}
}

// fieldsThatCount returns the fields in which a match could still make a hit of the session at a position.
func (c *cutoff) fieldsThatCount(position int) fieldSet {
	c.mu.Lock()
	defer c.mu.Unlock()
	fields := allFields
	for field, r := range c.byField {
		if r.count == c.enough && r.oldest < position {
			fields &^= 1 << field
		}
	}
	return fields
}
