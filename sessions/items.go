package sessions

import "strings"

// mostHeldBytes is how much of a transcript Items keeps in memory while a call waits for its result.
const mostHeldBytes = 4 << 20

// Items visits a whole conversation as Fold would arrange it, in bounded memory. An item lasts only for its visit.
func (t Transcript) Items(options ReadOptions, visit func(Item) error) error {
	s := itemStream{transcript: t, options: options, visit: visit, waiting: map[string]*heldMessage{}, moved: map[string]int64{}}
	if err := t.Messages(0, t.Size(), options, s.add); err != nil {
		return err
	}
	clear(s.waiting)
	return s.release()
}

// itemStream holds a call back until its result comes, and with it all that follows the call.
type itemStream struct {
	transcript Transcript
	options    ReadOptions
	visit      func(Item) error
	rewinds    Rewinds

	held []*heldMessage
	// waiting has the held calls whose result has not been seen, by their id.
	waiting map[string]*heldMessage
	// moved has the offsets of results that are shown at their call by reading them again, so that they are not shown twice.
	moved map[string]int64
	// answered is the call that was visited last. The images of its result come before anything that is held.
	answered string
}

type heldMessage struct {
	Message
	// resultFrom and resultTo bound the line with a call's result, once that is known.
	resultFrom, resultTo int64
}

func (s *itemStream) add(m Message) error {
	if m.isPartOfResult() {
		if isPlaced, err := s.placeResult(m); isPlaced {
			return err
		}
	}
	s.answered = ""
	if err := s.release(); err != nil {
		return err
	}
	m.Rewound = s.rewinds.At(m)
	awaitsResult := m.Kind == ToolCall && m.CallID != ""
	if len(s.held) == 0 && !awaitsResult {
		return s.visit(Item{Message: m})
	}

	held := &heldMessage{Message: m}
	s.held = append(s.held, held)
	if awaitsResult {
		s.waiting[strings.Clone(m.CallID)] = held
	}
	if awaitsResult && m.End-m.Offset > mostHeldBytes {
		return s.stopWaiting(m.End) // Reading the call's own line again would double the memory that it takes.
	}
	if m.End-s.held[0].Offset > mostHeldBytes {
		return s.stopWaiting(m.Offset)
	}
	held.Message = m.Clone(MaxLine)
	return nil
}

// placeResult shows a result or its image at the call, now or later. It reports false if there is no such call.
func (s *itemStream) placeResult(m Message) (isPlaced bool, err error) {
	if m.Kind == Image && m.CallID == s.answered {
		return true, s.visit(Item{Message: m})
	}
	if offset, isMoved := s.moved[m.CallID]; isMoved && offset == m.Offset {
		return true, nil
	}
	call := s.waiting[m.CallID]
	if call == nil || m.Kind != ToolResult {
		return false, nil
	}
	if err := s.release(); err != nil {
		return true, err
	}
	if call != s.held[0] {
		s.noteResult(m)
		return true, nil
	}
	delete(s.waiting, m.CallID)
	s.held = s.held[1:]
	s.answered = call.CallID
	result := m // Only this copy goes to the heap.
	return true, s.visit(Item{Message: call.Message, Answer: &result})
}

// noteResult remembers where the result of a waiting call is.
func (s *itemStream) noteResult(result Message) {
	call := s.waiting[result.CallID]
	call.resultFrom, call.resultTo = result.Offset, result.End
	s.moved[strings.Clone(result.CallID)] = result.Offset
	delete(s.waiting, result.CallID)
}

// stopWaiting looks ahead from an offset for the missing results, and then visits all that is held.
func (s *itemStream) stopWaiting(offset int64) error {
	err := s.transcript.restOfTurn(offset, s.options, func(m Message) error {
		if m.Kind == ToolResult && s.waiting[m.CallID] != nil {
			s.noteResult(m)
		}
		if len(s.waiting) == 0 {
			return ErrStop
		}
		return nil
	})
	if err != nil {
		return err
	}
	clear(s.waiting)
	return s.release()
}

// release visits the held messages, up to the first call that still waits.
func (s *itemStream) release() error {
	for len(s.held) > 0 && s.waiting[s.held[0].CallID] != s.held[0] {
		first := s.held[0]
		s.held = s.held[1:]
		if err := s.visitHeld(first); err != nil {
			return err
		}
	}
	// Places that have been passed are of no more use.
	for id, offset := range s.moved {
		if len(s.held) > 0 && offset < s.held[0].Offset {
			delete(s.moved, id)
		}
	}
	return nil
}

func (s *itemStream) visitHeld(held *heldMessage) error {
	if held.resultTo == 0 {
		return s.visit(Item{Message: held.Message})
	}
	return s.transcript.Messages(held.resultFrom, held.resultTo, s.options, func(m Message) error {
		switch {
		case m.CallID != held.CallID || !m.isPartOfResult():
			return nil
		case m.Kind == Image:
			return s.visit(Item{Message: m})
		}
		return s.visit(Item{Message: held.Message, Answer: &m})
	})
}
