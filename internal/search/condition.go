package search

// condition says which sessions match. Evidence for it has the wanted terms first, and then the unwanted ones.
type condition struct {
	wanted, unwanted []term
	scope            scope
}

// needsReading reports whether only the text can confirm a term. Among several terms, the index's rough knowledge of
// a phrase that has no quotes is good enough, since no session stands or falls by that one.
func (c condition) needsReading(position int) bool {
	const mostTermsToConfirm = 2
	if position >= len(c.wanted) {
		return c.unwanted[position-len(c.wanted)].hasPhrase()
	}
	t := c.wanted[position]
	return c.scope.needsReading() || t.hasPhrase() && (t.isQuoted() || len(c.wanted) <= mostTermsToConfirm)
}

// hasEnough reports whether a session has every quoted term, and at least one term of any kind.
func (c condition) hasEnough(found evidence) bool {
	hasAny := len(c.wanted) == 0
	for i, t := range c.wanted {
		if t.isQuoted() && !found.has(i) {
			return false
		}
		hasAny = hasAny || found.has(i)
	}
	return hasAny
}

// hasAll reports whether a session has every typed term, or a substitute for it.
func (c condition) hasAll(found evidence) bool {
	var missing uint64
	for i, t := range c.wanted {
		switch {
		case t.substitute == nil && !found.has(i):
			missing |= 1 << i
		case t.substitute != nil && found.has(i):
			missing &^= 1 << t.substitute.original
		}
	}
	return missing == 0
}

// isExcluded reports whether a session has an unwanted term. A phrase rules nothing out before the text has confirmed it.
func (c condition) isExcluded(found evidence, isConfirmed bool) bool {
	for i, t := range c.unwanted {
		if found.has(len(c.wanted)+i) && (isConfirmed || !t.hasPhrase()) {
			return true
		}
	}
	return false
}
