package sessions

import (
	"context"
)

// Page is a stretch of a conversation, read without reading the rest of the file.
type Page struct {
	Messages []Message
	// From and To are the offsets at which the pages before and after it end and start.
	From, To int64
}

// PageSize bounds a page.
type PageSize struct {
	// Messages is about how many messages to read, and Text how many bytes to keep of each.
	Messages, Text int
	// Keep picks the messages. Nil keeps them all.
	Keep func(Message) bool
}

// A page ends after this many bytes even if it has few messages, so reading one is always quick.
const pageBytes = 32 << 20

// PageAfter reads on from the line that starts at offset.
func (t Transcript) PageAfter(offset int64, size PageSize) (Page, error) {
	return t.readPage(offset, t.Size(), size)
}

// PageBefore reads the messages that end at offset.
func (t Transcript) PageBefore(offset int64, size PageSize) (Page, error) {
	page := Page{From: offset, To: offset}
	whole := size
	whole.Messages = -1
	for step := int64(128 << 10); page.From > 0 && len(page.Messages) < size.Messages && offset-page.From < pageBytes; {
		start, err := LineStart(t, 0, page.From-step)
		if err != nil {
			return page, err
		}
		earlier, err := t.readPage(start, page.From, whole)
		if err != nil {
			return page, err
		}
		page.Messages, page.From, step = append(earlier.Messages, page.Messages...), start, min(step*2, 2<<20)
	}
	return page, nil
}

func (t Transcript) readPage(from, to int64, size PageSize) (Page, error) {
	page := Page{From: from, To: to}
	err := t.Messages(from, to, ReadOptions{}, func(e Message) error {
		full := size.Messages >= 0 && (len(page.Messages) >= size.Messages || e.Offset-from > pageBytes)
		if last := len(page.Messages) - 1; full && (last < 0 || e.Offset > page.Messages[last].Offset) {
			page.To = e.Offset
			return ErrStop
		}
		if size.Keep == nil || size.Keep(e) {
			page.Messages = append(page.Messages, e.Keep(size.Text))
		}
		return nil
	})
	return page, err
}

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
	for i, e := range messages {
		if call, ok := calls[e.CallID]; ok && e.Kind == ToolResult {
			items[call].Answer = &messages[i]
			delete(calls, e.CallID)
			continue
		}
		if e.Kind == ToolCall {
			calls[e.CallID] = len(items)
		}
		items = append(items, Item{Message: e, Rewound: rewinds.At(e)})
	}
	return items
}

// Rewinds notices prompts that share a parent, which is all that /rewind leaves in a file.
type Rewinds struct{ parents map[uint64]bool }

// At takes the messages in file order, and reports whether the conversation was rewound just before e.
func (r *Rewinds) At(e Message) bool {
	if !e.StartsTurn || e.Follows == 0 {
		return false
	}
	if r.parents == nil {
		r.parents = map[uint64]bool{}
	}
	seen := r.parents[e.Follows]
	r.parents[e.Follows] = true
	return seen
}

// Seek finds the first wanted message in a line that starts at or after offset or, backwards,
// the last in a line before it. It returns that line's offset, or -1.
func (t Transcript) Seek(ctx context.Context, offset int64, backwards bool, wanted func(Message) bool) (found int64, err error) {
	found = -1
	search := func(from, to int64) error {
		return t.Messages(from, to, ReadOptions{}, func(e Message) error {
			if wanted(e) {
				if found = e.Offset; !backwards {
					return ErrStop
				}
			}
			return ctx.Err()
		})
	}
	if !backwards {
		err = search(offset, t.Size())
		return found, err
	}
	for found < 0 && offset > 0 && err == nil {
		end := offset
		if offset, err = LineStart(t, 0, end-lineBuffer); err == nil {
			err = search(offset, end)
		}
	}
	return found, err
}
