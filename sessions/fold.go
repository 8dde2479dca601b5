package sessions

import "slices"

// Item is a message as a reader shows it.
type Item struct {
	Message
	// Answer is the result of a tool call, if it has one.
	Answer *Message
}

// Outcome says how a tool call ended, in the word that marks it. It is empty for one that worked or has no result.
type Outcome string

// The outcomes that are marked.
const (
	Failed Outcome = "failed"
	// Refused is for a call that the user, or a rule of theirs, did not let run.
	Refused Outcome = "refused"
)

// Outcome is that of the item's result, or of the item if it is a result itself.
func (item Item) Outcome() Outcome {
	result := &item.Message
	if item.Answer != nil {
		result = item.Answer
	}
	switch {
	case result.Result.Declined || result.Result.Denied:
		return Refused
	case result.Failed:
		return Failed
	}
	return ""
}

// isPartOfResult reports whether the message is a tool's result, or an image in one.
func (m *Message) isPartOfResult() bool {
	return m.CallID != "" && (m.Kind == ToolResult || m.Kind == Image)
}

// Fold puts each tool result with its call, and the result's images right after that.
// Where one of the two is not among the messages, it is taken from partners, as a Page has them.
func Fold(messages, partners []Message) []Item {
	// A group is an item, and then the images of its result.
	var groups [][]Item
	groupOf := map[string]int{}
	var rewinds Rewinds
	for i, m := range messages {
		if _, hasCall := groupOf[m.CallID]; !hasCall && m.Kind == ToolResult {
			if calls := partsOf(partners, m.CallID, ToolCall); calls != nil {
				groupOf[m.CallID] = len(groups)
				groups = append(groups, calls[:1])
			}
		}
		at, hasCall := groupOf[m.CallID]
		switch {
		case hasCall && m.Kind == ToolResult && groups[at][0].Answer == nil:
			groups[at][0].Answer = &messages[i]
		case hasCall && m.Kind == Image && m.isPartOfResult():
			groups[at] = append(groups[at], Item{Message: m})
		default:
			if m.Kind == ToolCall {
				groupOf[m.CallID] = len(groups)
			}
			m.Rewound = rewinds.At(m)
			groups = append(groups, []Item{{Message: m}})
		}
	}
	for id, at := range groupOf {
		if results := partsOf(partners, id, ToolResult); results != nil && groups[at][0].Answer == nil {
			groups[at][0].Answer = &results[0].Message
			groups[at] = append(groups[at], partsOf(partners, id, Image)...)
		}
	}
	return slices.Concat(groups...)
}

// partsOf picks the messages of one kind that belong to a call.
func partsOf(messages []Message, callID string, kind Kind) (parts []Item) {
	for i := range messages {
		if messages[i].CallID == callID && messages[i].Kind == kind {
			parts = append(parts, Item{Message: messages[i]})
		}
	}
	return parts
}

// Rewinds notices where the user went back in a conversation. The only sign of that in a transcript
// is two prompts that follow the same message.
type Rewinds struct{ parents map[uint64]bool }

// At takes the messages in file order, and reports whether the conversation was rewound just before m.
func (r *Rewinds) At(m Message) bool {
	if !m.StartsTurn || m.Follows == 0 {
		return false
	}
	if r.parents == nil {
		r.parents = map[uint64]bool{}
	}
	seen := r.parents[m.Follows]
	r.parents[m.Follows] = true
	return seen
}
