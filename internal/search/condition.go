package search

// condition says which sessions match. Evidence for it has the wanted terms first, and then the unwanted ones.
type condition struct {
	wanted, unwanted []term
	// anyWanted lets a session match with only some of the wanted terms.
	anyWanted bool
}

// mayHold judges evidence whose phrases are not yet confirmed. An unwanted phrase rules nothing out before it is.
func (c condition) mayHold(found evidence) bool {
	for i, t := range c.unwanted {
		if !t.isPhrase() && found.has(len(c.wanted)+i) {
			return false
		}
	}
	having := 0
	for i := range c.wanted {
		if found.has(i) {
			having++
		}
	}
	return having == len(c.wanted) || c.anyWanted && having > 0
}

// holds judges evidence whose phrases are confirmed.
func (c condition) holds(found evidence) bool {
	for i := range c.unwanted {
		if found.has(len(c.wanted) + i) {
			return false
		}
	}
	return c.mayHold(found)
}
