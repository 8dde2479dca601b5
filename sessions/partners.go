package sessions

// partnerReach is how far from a call its result is looked for. Only a call that never got one makes a search go that far.
const partnerReach = 64 << 20

// restOfTurn visits the messages from an offset up to the next turn, by which every call has had its result.
func (t Transcript) restOfTurn(offset int64, options ReadOptions, visit func(Message) error) error {
	return t.Messages(offset, t.Size(), options, func(m Message) error {
		if m.StartsTurn || m.Offset-offset > partnerReach {
			return ErrStop
		}
		return visit(m)
	})
}

// unpaired has the ids of the calls in some messages that lack their result, and of the results that lack their call.
type unpaired struct{ calls, results map[string]bool }

func newUnpaired() unpaired { return unpaired{calls: map[string]bool{}, results: map[string]bool{}} }

// add takes the messages in file order. They must have been cloned.
func (u unpaired) add(m *Message) {
	switch {
	case m.Kind == ToolCall:
		u.calls[m.CallID] = true
	case m.Kind == ToolResult && u.calls[m.CallID]:
		delete(u.calls, m.CallID)
	case m.Kind == ToolResult:
		u.results[m.CallID] = true
	}
}

// addPartners finds the calls and results that the edges of a page have parted from the ones on it.
func (t Transcript) addPartners(page *Page, size PageSize) error {
	if size.Filter != nil || size.Text == 0 {
		return nil // Such a page is not shown with its results.
	}
	missing := newUnpaired()
	for i := range page.Messages {
		missing.add(&page.Messages[i])
	}
	if err := t.addEarlierCalls(page, missing.results, size.Text); err != nil || len(missing.calls) == 0 {
		return err
	}
	toFind := len(missing.calls)
	return t.restOfTurn(page.To, ReadOptions{}, func(m Message) error {
		if !m.isPartOfResult() || !missing.calls[m.CallID] {
			if toFind <= 0 {
				return ErrStop
			}
			return nil
		}
		if m.Kind == ToolResult {
			toFind--
		}
		page.Partners = append(page.Partners, m.Clone(size.Text))
		return nil
	})
}

// addEarlierCalls reads back from a page, at most to the start of the turn, for the calls with some ids.
func (t Transcript) addEarlierCalls(page *Page, ids map[string]bool, textLimit int) error {
	sawTurnStart := false
	for end := page.From; len(ids) > 0 && end > 0 && !sawTurnStart && page.From-end < partnerReach; {
		start, err := LineStart(t, 0, end-firstStepBack)
		if err != nil {
			return err
		}
		err = t.Messages(start, end, ReadOptions{}, func(m Message) error {
			sawTurnStart = sawTurnStart || m.StartsTurn
			if m.Kind == ToolCall && ids[m.CallID] {
				delete(ids, m.CallID)
				page.Partners = append(page.Partners, m.Clone(textLimit))
			}
			return nil
		})
		if err != nil {
			return err
		}
		end = start
	}
	return nil
}

// dropPartedStart moves the start of a page that was read backwards past the results whose calls are on the page before,
// so that they are shown only there. It gives up if that would drop more than some messages.
func (p *Page) dropPartedStart(mostDropped int) {
	awaited := map[string]bool{}
	start := -1
	for i := len(p.Messages) - 1; i >= 0; i-- {
		switch m := &p.Messages[i]; m.Kind {
		case ToolResult:
			awaited[m.CallID] = true
		case ToolCall:
			delete(awaited, m.CallID)
		}
		startsLine := i == 0 || p.Messages[i-1].Offset < p.Messages[i].Offset
		if len(awaited) == 0 && startsLine {
			start = i
		}
	}
	if p.From > 0 && start > 0 && start <= mostDropped {
		p.From = p.Messages[start].Offset
		p.Messages = p.Messages[start:]
	}
}
