package claude

import "slices"

// Breaks counts the places at which a resume loses history that nobody chose to give up.
type Breaks struct {
	// MissingParents counts the records whose parent is not in the file.
	MissingParents int
	// SideBranches counts the turns that the client hung on a progress record, or by itself on an earlier message.
	SideBranches int
	// StaleBookmark is set if the client would go on from an old leaf, though messages were written after it noted that.
	StaleBookmark bool
}

// relinker walks a chain from its end, and mends each break on the way.
type relinker struct {
	chain *chain
	// loaded is what the client loads before any mending.
	loaded linkSet
	// walked has the records that the walk has passed.
	walked linkSet
	// next is the first message at or after the walk's place, and opener the first that is not an automatic one.
	next, opener *link

	breaks Breaks
	// newParents maps the uuid of each record that was hung elsewhere to that of its new parent.
	newParents map[string]string
}

// intendedLeaf is the client's leaf, unless messages were written after the bookmark.
func (c *chain) intendedLeaf() *link {
	if slices.ContainsFunc(c.links[c.bookmark.linksBefore:], (*link).isMessage) {
		return c.lastBefore(len(c.links), nil)
	}
	return c.leaf()
}

// walk goes back from leaf to the start of the conversation, or to its last compaction.
func (r *relinker) walk(leaf *link) {
	boundary := r.chain.boundaryBefore(leaf)
	for l := leaf; l != nil && !r.walked[l] && !isCompacted(l, boundary); {
		r.walked[l] = true
		if l.role == roleBoundary || l.role == roleSummary {
			return
		}
		if l.isMessage() {
			r.next = l
		}
		if l.isMessage() && l.role != roleAutomatic {
			r.opener = l
		}
		l = r.mendedParent(l)
	}
}

// mendedParent returns the record that l should hang on, and hangs it there if it does not.
func (r *relinker) mendedParent(l *link) *link {
	parent, isMissing := r.chain.parentOf(l)
	if isMissing {
		return r.replaceMissingParent(l)
	}
	if parent == nil {
		return nil
	}
	tip := r.lostBranch(l, parent)
	if tip == nil {
		return parent
	}
	r.breaks.SideBranches++
	r.hang(l, tip)
	return tip
}

// replaceMissingParent hangs l on the record before it in the file, unless the client bridges the gap.
func (r *relinker) replaceMissingParent(l *link) *link {
	if bridged := r.chain.bridge(l, r.walked); bridged != nil && r.loaded[l] {
		return bridged
	}
	previous := r.chain.lastBefore(l.position, r.walked)
	if previous != nil {
		r.breaks.MissingParents++
		r.hang(l, previous)
	}
	return previous
}

func (r *relinker) hang(l, parent *link) {
	l.parent = parent.uuid
	r.newParents[l.uuid] = parent.uuid
}

// lostBranch returns the last message of a branch that l passes by through the client's own fault, or nil.
func (r *relinker) lostBranch(l, parent *link) *link {
	hangsOnProgress := l.parent != parent.uuid
	isClientsOwn := l.endsTurn || r.atContinuation()
	if !hangsOnProgress && !isClientsOwn {
		return nil
	}
	if l.followsRewind || r.next != nil && (r.next.followsRewind || r.next.role == roleResult) {
		return nil
	}
	branch := r.branchBetween(parent, l)
	isLost := slices.ContainsFunc(branch, func(message *link) bool { return !r.loaded[message] })
	if !isLost {
		return nil
	}
	first := branch[0]
	isRewind := first.role == rolePrompt || first.role == roleAutomatic
	isRetry := first.role == roleReply && r.next != nil && r.next.role == roleReply
	if isRetry || isRewind && !isClientsOwn {
		return nil
	}
	return branch[len(branch)-1]
}

// atContinuation reports whether the walk is at the start of a turn that the client began by itself.
// The client also writes an automatic record before a command, but then the person speaks next, and not the model.
func (r *relinker) atContinuation() bool {
	if r.next == nil || r.next.role != roleAutomatic {
		return false
	}
	return r.opener == nil || r.opener.role == roleReply
}

// branchBetween lists the messages that descend from parent, and stand between it and l in the file.
func (r *relinker) branchBetween(parent, l *link) (messages []*link) {
	if l.position <= parent.position {
		return nil
	}
	descendants := map[string]bool{parent.uuid: true}
	for _, other := range r.chain.links[parent.position+1 : l.position] {
		if !descendants[other.parent] || r.walked[other] || r.chain.byUUID[other.uuid] != other {
			continue
		}
		descendants[other.uuid] = true
		if other.isMessage() {
			messages = append(messages, other)
		}
	}
	return messages
}
