package tui

import (
	"cmp"
	"slices"

	"ccs/internal/app"
	"ccs/sessions"
)

// The reader holds a window of a few pages, whatever the length of the file.
const (
	messagesPerPage   = 120
	messagesPerWindow = 6 * messagesPerPage
	// maxMessageText is how many bytes of each message are loaded.
	maxMessageText = 64 << 10
	maxTextWidth   = 130
)

// itemKey identifies an item whichever pages are loaded.
type itemKey struct {
	// offset is that of the item's record in the file.
	offset int64
	// nth tells apart the items of one record.
	nth int
}

// textPosition is a line within an item. Unlike an index into the window's lines, it survives paging, folding and resizing.
type textPosition struct {
	item itemKey
	line int
}

// window is the part of a conversation that is loaded, and the lines that it is drawn as.
type window struct {
	messages []sessions.Message
	// partners are those of the latest pages.
	partners []sessions.Message
	// from and to are the offsets in the file between which the messages lie.
	from, to, fileSize int64
	outline            app.Outline

	// layOut sets these four from the messages. keys has an element for each item.
	items []sessions.Item
	keys  []itemKey
	lines []string
	// firstLines holds the index of each item's first line, and then the number of lines.
	firstLines []int

	// unfoldAll is the state of every item, except that those in toggled are the other way.
	unfoldAll bool
	toggled   map[itemKey]bool
	// lineCache saves drawing an item again. It must be cleared when the frame changes.
	lineCache map[itemState][]string
}

// itemState is all that an item's lines depend on, other than the frame.
type itemState struct {
	key                         itemKey
	unfolded, answered, rewound bool
}

// addPage joins a page to the end of the window that it touches, and drops messages from the other end if there are too many.
// A page that touches neither end replaces the window.
func (w *window) addPage(page app.Page) {
	w.fileSize = page.Size
	w.addPartners(page.Partners)
	switch {
	case len(w.messages) > 0 && page.From == w.to:
		w.messages = append(w.messages, page.Messages...)
		w.to = page.To
		if excess := len(w.messages) - messagesPerWindow; excess > 0 {
			w.from = w.messages[excess].Offset
			w.messages = slices.DeleteFunc(w.messages, func(m sessions.Message) bool { return m.Offset < w.from })
		}
	case len(w.messages) > 0 && page.To == w.from:
		w.messages = slices.Concat(page.Messages, w.messages)
		w.from = page.From
		// A page that was read backwards can be longer than the others, and must not push out what is on the screen.
		if limit := len(page.Messages) + messagesPerWindow - messagesPerPage; len(w.messages) > limit {
			w.to = w.messages[limit].End
			w.messages = slices.DeleteFunc(w.messages, func(m sessions.Message) bool { return m.Offset >= w.to })
		}
	default:
		w.messages = page.Messages
		w.from, w.to = page.From, page.To
	}
}

// addPartners keeps a page's partners in place of any earlier copies of them.
func (w *window) addPartners(partners []sessions.Message) {
	w.partners = slices.DeleteFunc(w.partners, func(old sessions.Message) bool {
		return slices.ContainsFunc(partners, func(m sessions.Message) bool { return m.CallID == old.CallID && m.Kind == old.Kind })
	})
	w.partners = append(w.partners[max(len(w.partners)-messagesPerPage, 0):], partners...)
}

func (w *window) isUnfolded(key itemKey) bool { return w.unfoldAll != w.toggled[key] }

// toggle folds or unfolds the item at an index.
func (w *window) toggle(index int) { w.toggled[w.keys[index]] = !w.toggled[w.keys[index]] }

// unfold unfolds the item at an index, whatever its state was.
func (w *window) unfold(index int) { w.toggled[w.keys[index]] = !w.unfoldAll }

// toggleAll folds or unfolds every item.
func (w *window) toggleAll() {
	w.unfoldAll = !w.unfoldAll
	clear(w.toggled)
}

// layOut groups the messages into items, and the items into lines. It draws only those that are not in the cache.
func (w *window) layOut(dir string, f frame) {
	f.width = min(f.width, maxTextWidth)
	w.items = sessions.Fold(w.messages, w.partners)
	w.keys, w.firstLines, w.lines = nil, nil, nil
	oldCache := w.lineCache
	w.lineCache = make(map[itemState][]string, len(w.items))

	for i, item := range w.items {
		key := itemKey{offset: item.Offset}
		if i > 0 && w.keys[i-1].offset == item.Offset {
			key.nth = w.keys[i-1].nth + 1
		}
		item.Rewound = item.Rewound || w.outline.StartedBy(item.Message).Rewound
		state := itemState{key: key, unfolded: w.isUnfolded(key), answered: item.Answer != nil, rewound: item.Rewound}
		lines := oldCache[state]
		if lines == nil {
			lines = markedItemLines(item, state.unfolded, dir, besideTurnNumber(item, f))
		}
		w.lineCache[state] = lines

		if i > 0 && needsBlankLine(w.items[i-1].Message, item.Message) {
			w.lines = append(w.lines, "")
		}
		w.keys = append(w.keys, key)
		w.firstLines = append(w.firstLines, len(w.lines))
		w.lines = append(w.lines, lines...)
	}
	w.firstLines = append(w.firstLines, len(w.lines))
}

// lineRange returns the first line of the item at an index, and the first line after it.
func (w *window) lineRange(index int) (start, end int) {
	return w.firstLines[index], w.firstLines[index+1]
}

// itemAtLine returns the index of the item that a line belongs to.
func (w *window) itemAtLine(line int) int {
	next, _ := slices.BinarySearch(w.firstLines, line+1)
	return max(min(next-1, len(w.items)-1), 0)
}

// itemAtOffset returns the index of the item that shows the file's record at offset, or else that of the next item.
func (w *window) itemAtOffset(offset int64) int {
	i := slices.IndexFunc(w.items, func(item sessions.Item) bool { return showsRecord(item, offset) })
	if i < 0 {
		i, _ = slices.BinarySearchFunc(w.keys, offset, func(k itemKey, offset int64) int { return cmp.Compare(k.offset, offset) })
	}
	return min(i, len(w.items)-1)
}

// showsRecord reports whether an item, or its result, is from the record at an offset.
func showsRecord(item sessions.Item, offset int64) bool {
	return item.Offset == offset || item.Answer != nil && item.Answer.Offset == offset
}

func (w *window) positionOfLine(line int) textPosition {
	if len(w.items) == 0 {
		return textPosition{}
	}
	i := w.itemAtLine(line)
	return textPosition{item: w.keys[i], line: line - w.firstLines[i]}
}

// lineOfPosition is the reverse of positionOfLine. If the item has shrunk or gone, it returns the nearest line.
func (w *window) lineOfPosition(position textPosition) int {
	if len(w.items) == 0 {
		return 0
	}
	i := slices.Index(w.keys, position.item)
	if i < 0 {
		i = w.itemAtOffset(position.item.offset)
	}
	start, end := w.lineRange(i)
	return min(start+position.line, end-1)
}
