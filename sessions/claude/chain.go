package claude

import (
	"slices"
	"sort"
	"strings"
	"time"

	"ccs/internal/rawjson"
	"ccs/sessions"
)

// longestBridge is how far back in time the client looks for a record to take the place of a missing parent.
const longestBridge = 5 * time.Second

// link is a record's place in the conversation.
type link struct {
	uuid, parent string
	// position counts the links in the order of the file.
	position int
	at       time.Time
	role     role
	// messageID is shared by the records of one reply.
	messageID string
	// followsRewind is set if the client noted a /rewind since the message before this record.
	followsRewind bool
	// endsTurn marks the system records that the client writes right after a turn.
	endsTurn bool
	// preserved lists the earlier messages that a compaction left in the context.
	preserved []string
	payload   payload
}

// role is what a record does in the conversation.
type role uint8

const (
	// roleNote is an attachment, a system record, or a reply that the client made up, such as an API error.
	roleNote role = iota
	roleProgress
	roleBoundary
	roleSummary
	rolePrompt
	// roleAutomatic is a user record that the client wrote by itself.
	roleAutomatic
	roleReply
	roleResult
)

func (l *link) isMessage() bool { return l.role >= roleSummary }

// chain is the tree of a transcript's records. It leaves out those of subagents.
type chain struct {
	links  []*link
	byUUID map[string]*link
	// byTime holds the result of newestFirst.
	byTime []*link
	// bookmark is the last last-prompt record that names a leaf, unless a compaction came after it.
	bookmark bookmark
	// rewound is set from the note of a /rewind until the next message.
	rewound bool
}

// bookmark is the client's note of the record to go on from.
type bookmark struct {
	leaf     string
	explicit bool
	offset   int64
	// linksBefore is how many links the file has before the note.
	linksBefore int
}

// readChain reads f[:end]. It also shows each record to visit.
func readChain(f sessions.File, end int64, visit func(*Record)) (*chain, error) {
	c := &chain{byUUID: map[string]*link{}}
	err := Records(f, 0, end, func(line sessions.Line, r *Record) error {
		visit(r)
		switch r.kind {
		case "last-prompt":
			c.addBookmark(line, r)
		case "user", "assistant", "system", "attachment", "progress":
			if r.uuid != "" && !r.sidechain {
				c.addLink(r)
			}
		}
		return nil
	})
	return c, err
}

func (c *chain) addBookmark(line sessions.Line, r *Record) {
	leaf := r.raw.Get("leafUuid").TextCopy()
	explicit := r.raw.Get("explicit") == "true"
	c.rewound = c.rewound || explicit
	if leaf == "" {
		return
	}
	staysExplicit := c.bookmark.explicit && c.bookmark.leaf == leaf
	c.bookmark = bookmark{leaf: leaf, explicit: explicit || staysExplicit, offset: line.Offset, linksBefore: len(c.links)}
}

func (c *chain) addLink(r *Record) {
	l := &link{uuid: r.uuid.TextCopy(), parent: r.parent.TextCopy(), position: len(c.links), at: r.Time(), followsRewind: c.rewound}
	switch {
	case r.kind == "progress":
		l.role = roleProgress
	case r.kind == "system" && r.subtype.Text() == "compact_boundary":
		l.role = roleBoundary
		c.bookmark = bookmark{}
	case r.kind == "system":
		l.endsTurn = r.subtype.Text() == "turn_duration" || r.subtype.Text() == "stop_hook_summary"
	case r.kind == "user":
		l.payload = payloadOf(r.message.content)
		l.role = userRole(r, l.payload)
	case r.kind == "assistant":
		l.readReply(r)
	}
	if l.role != roleProgress {
		c.bookmark.explicit = false
	}
	if l.isMessage() {
		c.rewound = false
	}
	if l.role == roleBoundary {
		l.preserved = c.preservedBy(r.raw.Get("compactMetadata"))
	}
	c.links = append(c.links, l)
	c.byUUID[l.uuid] = l
}

func userRole(r *Record, p payload) role {
	switch {
	case len(p.answers) > 0:
		return roleResult
	case r.compactSummary:
		return roleSummary
	case r.meta:
		return roleAutomatic
	}
	return rolePrompt
}

func (l *link) readReply(r *Record) {
	l.messageID = r.message.id.TextCopy()
	content := r.message.content
	if r.message.model != syntheticModel {
		l.role = roleReply
		l.payload = payloadOf(content)
		return
	}
	l.payload.refusedImage = strings.Contains(string(content), "Image base64 size")
	l.payload.refusedLength = strings.Contains(string(content), "Prompt is too long")
}

// preservedBy lists the messages that a compaction kept. Older clients name only the first and the last of them.
func (c *chain) preservedBy(compaction rawjson.Value) (uuids []string) {
	compaction.Get("preservedMessages.uuids").Items(func(id rawjson.Value) { uuids = append(uuids, id.TextCopy()) })
	if uuids != nil {
		return uuids
	}
	head := compaction.Get("preservedSegment.headUuid").Text()
	tail := c.byUUID[compaction.Get("preservedSegment.tailUuid").Text()]
	for _, l := range c.ancestry(tail) {
		uuids = append(uuids, l.uuid)
		if l.uuid == head {
			return uuids
		}
	}
	return nil
}

// parentOf returns the record that l hangs on, passing over progress records as the client does.
// If there is none, isMissing tells a parent that is not in the file from the start of a conversation.
func (c *chain) parentOf(l *link) (parent *link, isMissing bool) {
	// Progress records that hang on each other in a circle end the loop by its count.
	for range len(c.links) {
		if l.parent == "" {
			return nil, false
		}
		l = c.byUUID[l.parent]
		if l == nil || l.role != roleProgress {
			return l, l == nil
		}
	}
	return nil, true
}

// ancestry lists a record and those that it descends from, the newest first.
func (c *chain) ancestry(l *link) (line []*link) {
	seen := linkSet{}
	for l != nil && !seen[l] {
		seen[l] = true
		line = append(line, l)
		l, _ = c.parentOf(l)
	}
	return line
}

// linkSet is a set of records.
type linkSet map[*link]bool

// lastBefore returns the last record before a position that can be a parent and is not in the set, or nil.
func (c *chain) lastBefore(position int, except linkSet) *link {
	for _, l := range slices.Backward(c.links[:position]) {
		current := c.byUUID[l.uuid] // Of a record that was written twice, the later one counts.
		if l.role != roleProgress && !except[current] {
			return current
		}
	}
	return nil
}

// leaf returns the record that the client goes on from, or nil if there is none.
func (c *chain) leaf() *link {
	last := c.lastBefore(len(c.links), nil)
	marked := c.byUUID[c.bookmark.leaf]
	if marked == nil || marked.role == roleProgress {
		return last
	}
	if !c.bookmark.explicit && slices.Contains(c.ancestry(last), marked) {
		return last
	}
	return marked
}

// bridge returns the record that the client takes for the missing parent of l: the nearest in time before it, if that is near enough.
func (c *chain) bridge(l *link, seen linkSet) *link {
	candidates := c.newestFirst()
	start := sort.Search(len(candidates), func(i int) bool { return !candidates[i].at.After(l.at) })
	for _, other := range candidates[start:] {
		if l.at.Sub(other.at) > longestBridge {
			break
		}
		if !seen[other] {
			return other
		}
	}
	return nil
}

// newestFirst lists the records that can take the place of a missing parent. It sorts them on first use, since few files need that.
func (c *chain) newestFirst() []*link {
	if c.byTime == nil {
		c.byTime = slices.DeleteFunc(slices.Clone(c.links), func(l *link) bool {
			return l.role == roleProgress || l.at.IsZero() || c.byUUID[l.uuid] != l
		})
		slices.SortStableFunc(c.byTime, func(a, b *link) int { return b.at.Compare(a.at) })
	}
	return c.byTime
}

// history returns the records that the client loads when it goes on from leaf.
func (c *chain) history(leaf *link) linkSet {
	loaded := linkSet{}
	boundary := c.boundaryBefore(leaf)
	for l := leaf; l != nil && !loaded[l] && !isCompacted(l, boundary); {
		loaded[l] = true
		parent, isMissing := c.parentOf(l)
		if isMissing {
			parent = c.bridge(l, loaded)
		}
		l = parent
	}
	c.addPreserved(loaded, boundary)
	c.addParallel(loaded, boundary)
	return loaded
}

// boundaryBefore returns the last compaction up to a record, or nil.
func (c *chain) boundaryBefore(leaf *link) *link {
	if leaf == nil {
		return nil
	}
	for _, l := range slices.Backward(c.links[:leaf.position+1]) {
		if l.role == roleBoundary {
			return l
		}
	}
	return nil
}

// isCompacted reports whether a record comes before a compaction that kept some messages. The client then forgets all the others.
func isCompacted(l, boundary *link) bool {
	return boundary != nil && len(boundary.preserved) > 0 && l.position < boundary.position
}

// addPreserved adds a compaction's summary and the messages that it kept.
func (c *chain) addPreserved(loaded linkSet, boundary *link) {
	if boundary == nil || len(boundary.preserved) == 0 {
		return
	}
	for _, uuid := range boundary.preserved {
		if l := c.byUUID[uuid]; l != nil {
			loaded[l] = true
		}
	}
	for _, l := range c.links[boundary.position:] {
		if l.role == roleSummary {
			loaded[l] = true
		}
	}
}

// addParallel adds the other records of each loaded reply, and the results of all their calls. A walk along the parents misses them.
func (c *chain) addParallel(loaded linkSet, boundary *link) {
	replies := map[string]bool{}
	for l := range loaded {
		if l.role == roleReply && l.messageID != "" {
			replies[l.messageID] = true
		}
	}
	calls := map[string]bool{}
	for _, l := range c.links {
		if c.byUUID[l.uuid] != l || isCompacted(l, boundary) && !loaded[l] {
			continue
		}
		isAnswer := l.role == roleResult && calls[l.payload.answers[0]]
		if isAnswer || l.role == roleReply && replies[l.messageID] {
			loaded[l] = true
		}
		if loaded[l] {
			for _, call := range l.payload.calls {
				calls[call.id] = true
			}
		}
	}
}

// inFileOrder lists the records of a set.
func (c *chain) inFileOrder(set linkSet) []*link {
	return slices.DeleteFunc(slices.Clone(c.links), func(l *link) bool { return !set[l] })
}
