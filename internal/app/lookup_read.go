package app

import (
	"context"
	"slices"
	"strings"
	"unicode/utf8"

	"ccs/internal/redact"
	"ccs/internal/secrets"
	"ccs/sessions"
)

const (
	// shortenedBytes is how much is shown of a tool's input or output, unless it is the message that was asked for.
	shortenedBytes = 300
	// leadInMessages is how many messages are shown before a hit.
	leadInMessages = 3
	// headingBytes and cutNoteBytes are the room that a front end has for its words before an extract, and at a cut.
	headingBytes, cutNoteBytes = 48, 56
	// smallestExtract is the least of a message that is worth showing at the end of a page. A shortened message is never split.
	smallestExtract = shortenedBytes + 100
)

// ReadRequest is an agent's request for a part of a session. With no turn and no position, it starts at the beginning.
type ReadRequest struct {
	// ID is a session's id, or the start of it. All allows a session from outside the caller's repository.
	ID  string
	All bool
	// FromTurn and ToTurn count from 1, or backwards from -1. They are 0 if they are not given.
	FromTurn, ToTurn int
	// From is a position to read on from, and Around one to show with what leads up to it.
	From, Around *Position
	// Room is how many bytes the extracts may take.
	Room int
}

// Reading is a part of a session. Every text in it is printable, and has its secrets masked.
type Reading struct {
	Session Finding
	// Turns counts the turns of the whole conversation.
	Turns    int
	Extracts []Extract
	// Next is where to read on, or nil after the last turn that was asked for.
	Next *Position
}

// Extract is a message, or a part of one.
type Extract struct {
	Kind sessions.Kind
	// Name is as in a Message.
	Name                 string
	Failed, FromSubagent bool
	Turn                 int
	// Position is where Text starts. Remaining counts the bytes of the message that follow Text.
	Position  Position
	Text      string
	Remaining int
}

// Rest is the position just after the extract's text.
func (p Extract) Rest() Position {
	rest := p.Position
	rest.Skip += len(p.Text)
	return rest
}

// ReadForAgent returns as much of a session as fits in the request's room.
func (a *App) ReadForAgent(ctx context.Context, caller Caller, request ReadRequest) (Reading, error) {
	if request.From != nil && request.Around != nil || request.start() != nil && request.FromTurn != 0 {
		return Reading{}, badRequest("there is more than one position to start at")
	}
	s, err := a.findForAgent(ctx, caller, request.ID, request.All)
	if err != nil {
		return Reading{}, err
	}
	masker, err := secrets.MaskerFor(ctx, s)
	if err != nil {
		return Reading{}, err
	}
	if s.Origin == sessions.SummaryOnly {
		about, err := a.Summary(s)
		finding := describe(masker, s)
		finding.Summary = maskedLine(masker, about.Text, longestSummary)
		return Reading{Session: finding}, err
	}
	conversation := Conversation{Session: s}
	if start := request.start(); start != nil {
		conversation.File = start.File
	}
	if !slices.Contains(s.ConversationFiles(), conversation.File) {
		return Reading{}, ErrUnknownPosition
	}
	reader := pageReader{conversation: conversation, request: request, room: request.Room, masker: masker}
	err = conversation.read(func(f sessions.Transcript) error { return reader.read(ctx, f) })
	reader.reading.Session = describe(masker, s)
	return reader.reading, err
}

func (r ReadRequest) start() *Position {
	if r.Around != nil {
		return r.Around
	}
	return r.From
}

// pageReader fills one Reading.
type pageReader struct {
	conversation Conversation
	request      ReadRequest
	// turnStarts has the offset of each turn's prompt.
	turnStarts []int64
	room       int
	reading    Reading
	// masker knows the secrets of the whole session, so that a message is masked alike on every page.
	masker *redact.Masker
}

func (r *pageReader) findTurns(ctx context.Context, f sessions.Transcript) error {
	return f.Messages(0, f.Size(), sessions.ReadOptions{OnlyDialogue: true, OnlyText: true}, func(m sessions.Message) error {
		if m.StartsTurn {
			r.turnStarts = append(r.turnStarts, m.Offset)
		}
		return ctx.Err()
	})
}

func (r *pageReader) read(ctx context.Context, f sessions.Transcript) error {
	if err := r.findTurns(ctx, f); err != nil {
		return err
	}
	r.reading.Turns = len(r.turnStarts)
	start, end, err := r.bounds(f)
	if err != nil {
		return err
	}
	if r.request.Around != nil {
		if err := r.addLeadIn(ctx, f, start); err != nil {
			return err
		}
		start.Skip = max(0, start.Skip-r.room/4)
	}
	visited := 0
	return r.extracts(ctx, f, start, func(extract Extract) error {
		if extract.Position.Offset >= end {
			return sessions.ErrStop
		}
		visited++
		isFirst := visited == 1
		isAskedFor := isFirst && (r.request.Around != nil || start.Skip > 0)
		switch {
		case isAskedFor:
			extract = extract.from(start.Skip - extract.Position.Skip)
		case extract.isToolTraffic():
			extract = extract.upTo(shortenedBytes)
		}
		return r.add(extract, isFirst)
	})
}

// bounds returns where the request starts, and the offset at which it ends.
func (r *pageReader) bounds(f sessions.Transcript) (start Position, end int64, err error) {
	first := r.turnNumber(r.request.FromTurn)
	last := r.turnNumber(r.request.ToTurn)
	if first > len(r.turnStarts) || r.request.ToTurn != 0 && last < first {
		return start, 0, badRequest("there are no such turns: the session has %d", len(r.turnStarts))
	}
	end = f.Size()
	if last > 0 && last < len(r.turnStarts) {
		end = r.turnStarts[last]
	}
	if first > 1 {
		start.Offset = r.turnStarts[first-1]
	}
	given := r.request.start()
	if given == nil {
		return start, end, nil
	}
	if given.Offset >= end {
		return start, 0, ErrUnknownPosition
	}
	startsLine, err := sessions.EndsLine(f, given.Offset)
	if err == nil && !startsLine {
		err = ErrUnknownPosition
	}
	return *given, end, err
}

// turnNumber turns a count from the end into one from the start.
func (r *pageReader) turnNumber(given int) int {
	if given < 0 {
		return max(len(r.turnStarts)+1+given, min(1, len(r.turnStarts)))
	}
	return given
}

// addLeadIn adds the starts of the messages before a hit, in at most a third of the room.
func (r *pageReader) addLeadIn(ctx context.Context, f sessions.Transcript, hit Position) error {
	before, err := f.PageBefore(hit.Offset, sessions.PageSize{Messages: leadInMessages, Text: 1})
	if err != nil {
		return err
	}
	start := Position{File: hit.File, Offset: hit.Offset}
	if len(before.Messages) > 0 {
		start.Offset = before.Messages[max(0, len(before.Messages)-leadInMessages)].Offset
	}
	var leadIn []Extract
	size := 0
	err = r.extracts(ctx, f, start, func(extract Extract) error {
		if !extract.Position.isInEarlierMessageThan(hit) {
			return sessions.ErrStop
		}
		extract = extract.upTo(shortenedBytes)
		leadIn = append(leadIn, extract)
		size += extract.size()
		return nil
	})
	for size > r.room/3 && len(leadIn) > 0 {
		size -= leadIn[0].size()
		leadIn = leadIn[1:]
	}
	for _, extract := range leadIn {
		r.keep(extract)
	}
	return err
}

// add keeps as much of an extract as fits. If that is not all, it notes where to read on, and returns ErrStop.
func (r *pageReader) add(extract Extract, isFirst bool) error {
	if extract.size() <= r.room {
		r.keep(extract)
		return nil
	}
	next := extract.Position
	fitting := r.room - extract.overhead() - extract.cutNoteSize()
	// A page without its first message would never get any further.
	if fitting >= smallestExtract || isFirst {
		extract = extract.upTo(max(fitting, utf8.UTFMax))
		r.keep(extract)
		next = extract.Rest()
	}
	r.reading.Next = &next
	return sessions.ErrStop
}

func (r *pageReader) keep(extract Extract) {
	extract.Turn, _ = slices.BinarySearch(r.turnStarts, extract.Position.Offset+1)
	extract.Text = strings.Clone(extract.Text) // This lets go of the rest of a huge message.
	r.room -= extract.size()
	r.reading.Extracts = append(r.reading.Extracts, extract)
}

// isToolTraffic reports whether a message is part of the work between a prompt and its reply, which is most of a transcript.
func (p Extract) isToolTraffic() bool {
	return p.Kind == sessions.ToolCall || p.Kind == sessions.ToolResult || p.Kind == sessions.Thinking || p.Kind == sessions.CommandOutput
}

// from drops the start of the text.
func (p Extract) from(skip int) Extract {
	skip = characterStart(p.Text, skip)
	p.Position.Skip += skip
	p.Text = p.Text[skip:]
	return p
}

// upTo drops the end of the text.
func (p Extract) upTo(length int) Extract {
	length = characterStart(p.Text, length)
	p.Remaining += len(p.Text) - length
	p.Text = p.Text[:length]
	return p
}

// size is the room that an extract takes, with the words that a front end puts around it.
func (p Extract) size() int {
	if p.Remaining > 0 {
		return p.overhead() + len(p.Text) + p.cutNoteSize()
	}
	return p.overhead() + len(p.Text)
}

func (p Extract) overhead() int {
	if p.Position.Skip > 0 {
		return headingBytes + len(p.Name) + p.cutNoteSize()
	}
	return headingBytes + len(p.Name)
}

func (p Extract) cutNoteSize() int { return cutNoteBytes + len(p.Rest().String()) }

// characterStart moves an index back to the start of a character, or to the end of the text if it is past that.
func characterStart(content string, index int) int {
	if index >= len(content) {
		return len(content)
	}
	for back := index; back >= max(0, index-utf8.UTFMax+1); back-- {
		if utf8.RuneStart(content[back]) {
			return back
		}
	}
	return index
}
