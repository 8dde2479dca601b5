package tui

import (
	"cmp"
	"slices"

	"ccs/internal/app"
	"ccs/internal/render"
	"ccs/sessions"
)

// The reader holds a window of a few pages, whatever the length of the file.
const (
	pageEntries   = 120
	windowEntries = 6 * pageEntries
	entryText     = 64 << 10
	widestText    = 130
)

// itemKey names an item by its line, and its place among that line's items.
type itemKey struct {
	offset int64
	nth    int
}

// spot is a line of an item. It outlasts paging, folding and resizing.
type spot struct {
	itemKey
	line int
}

// window is the part of a conversation that is loaded, and its lines.
type window struct {
	entries        []sessions.Message
	from, to, size int64

	items []sessions.Item
	keys  []itemKey
	// starts is each item's first line, with the count of lines at its end.
	starts []int
	lines  []string

	// toggled items are folded the other way from the rest.
	toggled   map[itemKey]bool
	unfoldAll bool
	drawn     map[drawing][]string
}

// drawing is what an item's lines depend on, other than the frame.
type drawing struct {
	itemKey
	unfolded, answered, rewound bool
}

// add joins a page to the end that it touches, and drops the far end. Any other page replaces the window.
func (w *window) add(page app.Page) {
	switch w.size = page.Size; {
	case page.From == w.to && len(w.entries) > 0:
		w.entries, w.to = append(w.entries, page.Messages...), page.To
		if extra := len(w.entries) - windowEntries; extra > 0 {
			w.from = w.entries[extra].Offset
			w.entries = slices.DeleteFunc(w.entries, func(e sessions.Message) bool { return e.Offset < w.from })
		}
	case page.To == w.from && len(w.entries) > 0:
		w.entries, w.from = slices.Concat(page.Messages, w.entries), page.From
		if keep := len(page.Messages) + windowEntries - pageEntries; len(w.entries) > keep {
			w.to = w.entries[keep].End
			w.entries = slices.DeleteFunc(w.entries, func(e sessions.Message) bool { return e.Offset >= w.to })
		}
	default:
		w.entries, w.from, w.to = page.Messages, page.From, page.To
	}
}

func (w *window) unfolded(key itemKey) bool { return w.unfoldAll != w.toggled[key] }

// lay draws the items that have not been drawn in this form yet.
func (w *window) lay(dir string, f frame) {
	f.width = min(f.width, widestText)
	w.items, w.keys, w.starts, w.lines = sessions.Fold(w.entries), nil, nil, nil
	drawn := make(map[drawing][]string, len(w.items))
	for i, item := range w.items {
		key := itemKey{offset: item.Offset}
		if i > 0 && w.keys[i-1].offset == item.Offset {
			key.nth = w.keys[i-1].nth + 1
		}
		if i > 0 && spaced(w.items[i-1].Message, item.Message) {
			w.lines = append(w.lines, "")
		}
		form := drawing{key, w.unfolded(key), item.Answer != nil, item.Rewound}
		if drawn[form] = w.drawn[form]; drawn[form] == nil {
			drawn[form] = itemLines(item, form.unfolded, dir, f)
		}
		w.keys, w.starts, w.lines = append(w.keys, key), append(w.starts, len(w.lines)), append(w.lines, drawn[form]...)
	}
	w.starts, w.drawn = append(w.starts, len(w.lines)), drawn
}

// itemAt is the index of the item that a line belongs to. The window must have items.
func (w *window) itemAt(line int) int {
	i, _ := slices.BinarySearch(w.starts, line+1)
	return max(min(i-1, len(w.items)-1), 0)
}

// itemFor is the item that shows the file's line at offset, or else the next one.
func (w *window) itemFor(offset int64) int {
	i := slices.IndexFunc(w.items, func(item sessions.Item) bool {
		return item.Offset == offset || item.Answer != nil && item.Answer.Offset == offset
	})
	if i < 0 {
		i, _ = slices.BinarySearchFunc(w.keys, offset, func(k itemKey, offset int64) int { return cmp.Compare(k.offset, offset) })
	}
	return min(i, len(w.items)-1)
}

func (w *window) spotAt(line int) spot {
	if len(w.items) == 0 {
		return spot{}
	}
	i := w.itemAt(line)
	return spot{w.keys[i], line - w.starts[i]}
}

func (w *window) lineAt(s spot) int {
	if len(w.items) == 0 {
		return 0
	}
	i := slices.Index(w.keys, s.itemKey)
	if i < 0 {
		i = w.itemFor(s.offset)
	}
	return min(w.starts[i]+s.line, w.starts[i+1]-1)
}

// finder locates what is being looked for in a text.
type finder func(text string) []render.Range
