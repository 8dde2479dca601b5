package sessions

// Page is a stretch of a conversation, read without reading the rest of the file.
type Page struct {
	Messages []Message
	// From and To are the offsets at which the pages before and after it end and start.
	From, To int64
	// Partners are from outside the page: the calls of its results, and the results of its calls. Fold takes them.
	Partners []Message
}

// PageSize bounds a page.
type PageSize struct {
	// Messages is about how many messages to read, and Text how many bytes to keep of each.
	Messages, Text int
	// Filter picks the messages. Nil keeps them all.
	Filter func(Message) bool
}

// slack is how many messages a page may gain or lose, so as not to break between a call and its result.
func (s PageSize) slack() int {
	if s.Filter != nil {
		return 0
	}
	return s.Messages / 2
}

const (
	// A page ends after this many bytes even if it has few messages, so reading one is always quick.
	pageBytes = 32 << 20
	// Reading backwards goes in steps, which double from the first size to the largest.
	firstStepBack, largestStepBack = 128 << 10, 2 << 20
	// allMessages is a PageSize.Messages with no limit.
	allMessages = -1
)

// PageAfter reads on from the line that starts at offset.
func (t Transcript) PageAfter(offset int64, size PageSize) (Page, error) {
	page, err := t.readPage(offset, t.Size(), size)
	if err == nil {
		err = t.addPartners(&page, size)
	}
	return page, err
}

// PageBefore reads the messages that end at offset.
func (t Transcript) PageBefore(offset int64, size PageSize) (Page, error) {
	page := Page{From: offset, To: offset}
	unlimited := size
	unlimited.Messages = allMessages
	step := int64(firstStepBack)
	for page.From > 0 && len(page.Messages) < size.Messages && offset-page.From < pageBytes {
		start, err := LineStart(t, 0, page.From-step)
		if err != nil {
			return page, err
		}
		earlier, err := t.readPage(start, page.From, unlimited)
		if err != nil {
			return page, err
		}
		page.Messages = append(earlier.Messages, page.Messages...)
		page.From = start
		step = min(step*2, largestStepBack)
	}
	page.dropPartedStart(size.slack())
	err := t.addPartners(&page, size)
	return page, err
}

// readPage reads forwards until the page is full. It never splits the messages of one line between two pages.
func (t Transcript) readPage(from, to int64, size PageSize) (Page, error) {
	page := Page{From: from, To: to}
	open := newUnpaired()
	err := t.Messages(from, to, ReadOptions{}, func(m Message) error {
		count := len(page.Messages)
		wanted := size.Messages
		if len(open.calls) > 0 && !m.StartsTurn {
			wanted += size.slack()
		}
		isFull := size.Messages >= 0 && (count >= wanted || m.Offset-from > pageBytes)
		isOnNewLine := count == 0 || m.Offset > page.Messages[count-1].Offset
		if isFull && isOnNewLine {
			page.To = m.Offset
			return ErrStop
		}
		if size.Filter == nil || size.Filter(m) {
			page.Messages = append(page.Messages, m.Clone(size.Text))
			open.add(&page.Messages[count])
		}
		return nil
	})
	return page, err
}
