package claude

import (
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"ccs/internal/rawjson"
	"ccs/sessions"
)

// Of tool output that is cut, this many bytes stay at the start and at the end.
const (
	keptHead = 3000
	keptTail = 1000
)

// recordEdit says what to change in one record.
type recordEdit struct {
	// parent, if set, is the uuid of its new parent.
	parent string
	// imageNotes has the notes that replace images, by each image's place among those of the record.
	imageNotes map[int]string
	// longestOutput, if set, is the length past which the text of a tool result is cut.
	longestOutput  int
	dropEmptyTexts bool
}

// edits has the changes to a transcript's records, by uuid.
type edits map[string]*recordEdit

// of returns the edit of a record, which it adds if there is none yet.
func (e edits) of(uuid string) *recordEdit {
	if e[uuid] == nil {
		e[uuid] = &recordEdit{imageNotes: map[int]string{}}
	}
	return e[uuid]
}

// Mend writes a line, with the edits that mend the damage in it.
func (d Damage) Mend(w io.StringWriter, line sessions.Line) error {
	s := Splicer{line: line.Text}
	s.record.Each(line.Text, func(r *Record) {
		if d.StaleBookmark && line.Offset == d.bookmarkOffset && r.kind == "last-prompt" {
			s.replaceIfPresent(r.raw.Get("leafUuid"), d.leaf)
		}
		s.applyEdit(r, d.edits[r.UUID()])
		if len(d.newToolIDs) > 0 && !r.sidechain {
			s.renameToolIDs(r, d.newToolIDs)
		}
	})
	return s.flush(w)
}

func (s *Splicer) replaceIfPresent(old rawjson.Value, text string) {
	if old != "" {
		s.replace(old, rawjson.Quote(text))
	}
}

// renameToolIDs gives calls and their results new ids.
func (s *Splicer) renameToolIDs(r *Record, newIDs map[string]string) {
	r.message.eachBlock(func(b block) {
		if id, isRenamed := newIDs[b.id.Text()]; isRenamed {
			s.replaceIfPresent(b.id, id)
		}
	})
}

// applyEdit plans the replacements of an edit, which may be nil.
func (s *Splicer) applyEdit(r *Record, edit *recordEdit) {
	if edit == nil {
		return
	}
	if edit.parent != "" {
		s.replaceIfPresent(r.parent, edit.parent)
	}
	editor := blockEditor{splicer: s, edit: edit}
	r.message.eachBlock(func(b block) {
		switch b.kind {
		case "image":
			editor.editImage(b)
		case "tool_result":
			editor.editResult(b)
		}
	})
}

// blockEditor applies an edit to the blocks of one record, in their order.
type blockEditor struct {
	splicer    *Splicer
	edit       *recordEdit
	imagesSeen int
}

func (e *blockEditor) editImage(image block) {
	if note := e.edit.imageNotes[e.imagesSeen]; note != "" {
		e.splicer.replace(image.raw, `{"type":"text","text":`+rawjson.Quote(note)+"}")
	}
	e.imagesSeen++
}

// editResult edits the parts of a tool result. If its text is cut, what stays of all the text goes into the first part that has some.
func (e *blockEditor) editResult(result block) {
	shortened := e.shortenedOutput(result)
	isWritten := false
	eachBlock(result.content, func(part block) {
		switch {
		case part.kind == "image":
			e.editImage(part)
		case isEmptyText(part):
			if e.edit.dropEmptyTexts {
				e.splicer.removeElement(part.raw)
			}
		case part.kind != "text" || shortened == "":
			// It stays as it is.
		case isWritten:
			e.splicer.removeElement(part.raw)
		case part.text != "":
			e.splicer.replace(part.text, rawjson.Quote(shortened))
			isWritten = true
		}
	})
}

// shortenedOutput returns the start and the end of a result's text with a mark between them, or nothing if it is not to be cut.
func (e *blockEditor) shortenedOutput(result block) string {
	var measured payload
	measured.addResult(result)
	if e.edit.longestOutput == 0 || measured.outputs[0] <= e.edit.longestOutput {
		return ""
	}
	var texts []string
	eachBlock(result.content, func(part block) {
		if part.kind == "text" {
			texts = append(texts, part.text.Text())
		}
	})
	output := strings.Join(texts, "\n")
	if len(output) <= keptHead+keptTail {
		return output // Only its escapes made it long.
	}
	head := runeStartAtOrBefore(output, keptHead)
	tail := runeStartAtOrBefore(output, len(output)-keptTail)
	return fmt.Sprintf("%s\n[ccs cut %d bytes of this output here.]\n%s", output[:head], tail-head, output[tail:])
}

func runeStartAtOrBefore(text string, offset int) int {
	for offset > 0 && !utf8.RuneStart(text[offset]) {
		offset--
	}
	return offset
}

// removeElement removes an element of an array, with the comma before it.
// If no element before it stays, the comma after it goes instead.
func (s *Splicer) removeElement(element rawjson.Value) {
	start := rawjson.OffsetIn(s.line, element)
	end := start + len(element)
	before := strings.TrimRight(s.line[:start], space)
	after := rawjson.SkipSpace(s.line, end)
	commaIsTaken := len(s.replacements) > 0 && s.replacements[len(s.replacements)-1].end >= len(before)
	if strings.HasSuffix(before, ",") && !commaIsTaken {
		start = len(before) - 1
	} else if s.line[after] == ',' {
		end = after + 1
	}
	s.replacements = append(s.replacements, replacement{start: start, end: end})
}
