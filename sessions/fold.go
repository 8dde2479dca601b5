package sessions

// Item is a message as a reader shows it.
type Item struct {
	Message
	// Answer is the result of a tool call, if that was among the messages.
	Answer *Message
	// Rewound marks a prompt that replaced an earlier one.
	Rewound bool
}

// Fold puts tool results with their calls.
func Fold(messages []Message) []Item {
	items := make([]Item, 0, len(messages))
	calls := map[string]int{}
	var rewinds Rewinds
	for i, m := range messages {
		if call, ok := calls[m.CallID]; ok && m.Kind == ToolResult {
			items[call].Answer = &messages[i]
			delete(calls, m.CallID)
			continue
		}
		if m.Kind == ToolCall {
			calls[m.CallID] = len(items)
		}
		items = append(items, Item{Message: m, Rewound: rewinds.At(m)})
	}
	return items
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
