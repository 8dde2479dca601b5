package sessions

import (
	"context"
	"strings"
)

// Page is a stretch of a conversation, read without reading the rest of the file.
type Page struct {
	Entries []Entry
	// From and To are the offsets at which the pages before and after it end and start.
	From, To int64
}

// PageSize bounds a page.
type PageSize struct {
	// Entries is about how many entries to read, and Text how many bytes to keep of each.
	Entries, Text int
	// Keep picks the entries. Nil keeps them all.
	Keep func(Entry) bool
}

// A page ends after this many bytes even if it has few entries, so reading one is always quick.
const pageBytes = 32 << 20

// PageAfter reads on from the line that starts at offset.
func PageAfter(f File, offset int64, size PageSize) (Page, error) {
	return readPage(f, offset, f.Size(), size)
}

// PageBefore reads the entries that end at offset.
func PageBefore(f File, offset int64, size PageSize) (Page, error) {
	page := Page{From: offset, To: offset}
	whole := size
	whole.Entries = -1
	for step := int64(128 << 10); page.From > 0 && len(page.Entries) < size.Entries && offset-page.From < pageBytes; {
		start, err := LineStart(f, 0, page.From-step)
		if err != nil {
			return page, err
		}
		earlier, err := readPage(f, start, page.From, whole)
		if err != nil {
			return page, err
		}
		page.Entries, page.From, step = append(earlier.Entries, page.Entries...), start, min(step*2, 2<<20)
	}
	return page, nil
}

func readPage(f File, from, to int64, size PageSize) (Page, error) {
	page := Page{From: from, To: to}
	err := Entries(f, from, to, func(e Entry) error {
		full := size.Entries >= 0 && (len(page.Entries) >= size.Entries || e.Offset-from > pageBytes)
		if last := len(page.Entries) - 1; full && (last < 0 || e.Offset > page.Entries[last].Offset) {
			page.To = e.Offset
			return ErrStop
		}
		if size.Keep == nil || size.Keep(e) {
			page.Entries = append(page.Entries, e.Keep(size.Text))
		}
		return nil
	})
	return page, err
}

// Item is an entry as a reader shows it.
type Item struct {
	Entry
	// Result answers a tool call, if it was among the entries.
	Result *Entry
	// Rewound marks a prompt that replaced an earlier one.
	Rewound bool
}

// Fold puts tool results with their calls.
func Fold(entries []Entry) []Item {
	items := make([]Item, 0, len(entries))
	calls := map[string]int{}
	var rewinds Rewinds
	for i, e := range entries {
		if call, ok := calls[e.CallID]; ok && e.Kind == ToolResult {
			items[call].Result = &entries[i]
			delete(calls, e.CallID)
			continue
		}
		if e.Kind == ToolCall {
			calls[e.CallID] = len(items)
		}
		items = append(items, Item{Entry: e, Rewound: rewinds.At(e)})
	}
	return items
}

// Rewinds notices prompts that share a parent, which is all that /rewind leaves in a file.
type Rewinds struct{ parents map[value]bool }

// At takes the entries in file order, and reports whether the conversation was rewound just before e.
func (r *Rewinds) At(e Entry) bool {
	if !e.StartsTurn || e.parent == "" {
		return false
	}
	if r.parents == nil {
		r.parents = map[value]bool{}
	}
	seen := r.parents[e.parent]
	r.parents[value(strings.Clone(string(e.parent)))] = true
	return seen
}

// Seek finds the first wanted entry in a line that starts at or after offset or, backwards,
// the last in a line before it. It returns that line's offset, or -1.
func Seek(ctx context.Context, f File, offset int64, backwards bool, wanted func(Entry) bool) (found int64, err error) {
	found = -1
	search := func(from, to int64) error {
		return Entries(f, from, to, func(e Entry) error {
			if wanted(e) {
				if found = e.Offset; !backwards {
					return ErrStop
				}
			}
			return ctx.Err()
		})
	}
	if !backwards {
		err = search(offset, f.Size())
		return found, err
	}
	for found < 0 && offset > 0 && err == nil {
		end := offset
		if offset, err = LineStart(f, 0, end-lineBuffer); err == nil {
			err = search(offset, end)
		}
	}
	return found, err
}
