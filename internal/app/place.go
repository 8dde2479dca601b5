package app

import (
	"context"
	"path"
	"slices"
	"strings"

	"ccs/internal/heap"
	"ccs/internal/redact"
	"ccs/internal/render"
	"ccs/internal/search"
	"ccs/internal/text"
	"ccs/sessions"
)

// Place is where in a session a match is, for a front end that opens it there.
type Place struct {
	Conversation Conversation
	// Offset is that of the line with the message.
	Offset  int64
	Passage render.Passage

	// output names the saved tool output that has the match, if one has, and outputOffset is the match's line in it.
	output       string
	outputOffset int64
	// isUncited is set if no message refers to that output.
	isUncited bool
}

// PlaceOf returns the place of a snippet. find is from the Matcher of the same search.
// The place of a match in a saved tool output is not complete until it has been through Resolve.
func PlaceOf(s *sessions.Session, snippet search.Snippet, find func(string) [][2]int) Place {
	passage := render.Passage{Text: snippet.Text, Matches: snippet.Matches, Find: find}
	if snippet.InSavedOutput() {
		return PlaceInOutput(s, snippet.File, snippet.Offset, passage)
	}
	return Place{Conversation: Conversation{Session: s, File: snippet.File}, Offset: snippet.Offset, Passage: passage}
}

// PlaceInOutput returns the place of a match in the line at an offset of a saved tool output.
func PlaceInOutput(s *sessions.Session, output string, offset int64, passage render.Passage) Place {
	return Place{Conversation: Conversation{Session: s}, Passage: passage, output: output, outputOffset: offset}
}

// HasMatch is false for a place that is only a message, with no words in it to show.
func (p Place) HasMatch() bool { return p.Passage.Find != nil || p.Passage.Text != "" }

// Resolve finds the tool result that refers to the place's saved output, in any of the session's conversations.
// If there is none, the place is at the start of the session. A place in a message is returned as it is.
func (p Place) Resolve(ctx context.Context) Place {
	if p.output == "" {
		return p
	}
	file, offset, isCited := p.Conversation.FindCitation(ctx, p.output)
	p.Conversation = Conversation{Session: p.Conversation.Session, File: file}
	p.Offset = offset
	p.isUncited = !isCited
	return p
}

// Reveal changes a page so that it shows the match, however deep in its message that is.
// A text of more than limit bytes is cut around its matches.
func (p Place) Reveal(page *Page, limit int) error {
	if p.isUncited {
		output := sessions.Message{Kind: sessions.Attachment, Name: path.Base(p.output), Text: p.readOutput()}
		page.Messages = slices.Insert(page.Messages, 0, p.excerpt(output, limit))
		return nil
	}
	first := slices.IndexFunc(page.Messages, func(m sessions.Message) bool { return m.Offset == p.Offset })
	if first < 0 {
		return nil
	}
	// A page never has only some of a line's messages, so they are read in step.
	rest := page.Messages[first:]
	return p.Conversation.read(func(f sessions.Transcript) error {
		return f.Messages(p.Offset, rest[0].End, sessions.ReadOptions{}, func(m sessions.Message) error {
			if len(rest) == 0 || rest[0].Offset != p.Offset {
				return sessions.ErrStop
			}
			if m.Kind != sessions.Image {
				m.Text = p.wholeText(m)
				rest[0] = p.excerpt(m, limit)
			}
			rest = rest[1:]
			return nil
		})
	})
}

func (p Place) wholeText(m sessions.Message) string {
	if p.output != "" && p.Conversation.SavedOutputFile(m) == p.output {
		return p.readOutput()
	}
	return p.Conversation.Output(m)
}

// readOutput reads the saved output or, of a huge one, the part around the match. If it cannot, the text says why.
func (p Place) readOutput() string {
	const reach = 16 << 20
	f, err := p.Conversation.OpenFile(p.output)
	if err != nil {
		return err.Error()
	}
	defer f.Close()
	offset := min(p.outputOffset, f.Size())
	from := max(offset-reach, 0)
	to := min(offset+reach, f.Size())
	data, err := sessions.ReadAt(f, make([]byte, to-from), from, to)
	if err != nil {
		return err.Error()
	}
	content := text.View(data)
	if from > 0 {
		content = render.CutMark(from) + content
	}
	if to < f.Size() {
		content += render.CutMark(f.Size() - to)
	}
	return content
}

// excerpt copies a message out of its line, with each long text cut around its matches.
func (p Place) excerpt(m sessions.Message, limit int) sessions.Message {
	isCut := false
	shorten := func(_, content string) string {
		before, piece, after := p.pieceWithMatch(content)
		isCut = isCut || len(piece) > limit || before != "" || after != ""
		return before + p.Passage.Excerpt(piece, limit) + after
	}
	m.Text = shorten("", m.Text)
	m.Gist = ""
	m.Result.Output = m.Text
	m.Result.SavedFile = "" // The text is now that file's.
	if m.Kind == sessions.ToolCall {
		m.Call.Argument = shorten("", m.Call.Argument)
		m.Call.Input = sessions.NewInput(m.Call.Input.JSON(shorten), nil)
		if isCut || !p.isInDiff(m.Call) {
			m.Call.Edits = nil // The whole input is then shown in place of the diff.
		}
	}
	m = m.Clone(sessions.MaxLine)
	m.Clipped = isCut
	return m
}

// pieceWithMatch makes a text printable. Of one of many megabytes it takes only the piece that best shows the match,
// and gives the marks for what it leaves out.
func (p Place) pieceWithMatch(content string) (markBefore, best, markAfter string) {
	if len(content) <= heap.Huge {
		return "", text.Printable(content), ""
	}
	var start, end, offset int
	hasMatch := false
	for piece := range redact.Pieces(content) {
		printable := text.Printable(piece)
		hasPassage := p.Passage.IsIn(printable)
		isFirstMatch := !hasMatch && len(p.Passage.Find(printable)) > 0
		if offset == 0 || isFirstMatch || hasPassage {
			best, start, end = printable, offset, offset+len(piece)
			hasMatch = hasMatch || isFirstMatch
		}
		if hasPassage {
			break
		}
		offset += len(piece)
	}
	if start > 0 {
		markBefore = render.CutMark(int64(start))
	}
	if end < len(content) {
		markAfter = render.CutMark(int64(len(content) - end))
	}
	return markBefore, best, markAfter
}

// isInDiff reports whether the match shows in a call's diff, which leaves out the lines that an edit keeps.
func (p Place) isInDiff(call sessions.Call) bool {
	lines := []string{call.Argument}
	for _, line := range render.Diff(call.Edits) {
		lines = append(lines, line.Text)
	}
	return p.Passage.IsIn(strings.Join(lines, "\n"))
}
