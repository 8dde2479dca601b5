package sessions

import "strings"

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
		start, err := LineStart(f, max(0, page.From-step))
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

// Rewinds notices prompts that replace an earlier prompt, which is all that /rewind leaves in a file.
type Rewinds struct{ parents map[value]int64 }

// At takes the entries in file order, and reports whether the conversation was rewound just before e.
func (r *Rewinds) At(e Entry) bool {
	if e.Kind != Prompt || e.Sidechain || e.parent == "" {
		return false
	}
	if r.parents == nil {
		r.parents = map[value]int64{}
	}
	earlier, seen := r.parents[e.parent]
	r.parents[value(strings.Clone(string(e.parent)))] = e.Offset
	return seen && earlier != e.Offset
}
