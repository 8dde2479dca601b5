package claude

import (
	"io"
	"slices"
	"strings"

	"ccs/internal/rawjson"
	"ccs/sessions"
)

// The API refuses an image whose base64 is longer than this.
const largestImage = 5 << 20

// Damage is the lines of a transcript that keep it from being resumed.
//
// The client itself drops a tool result with no call, answers a call with no result, drops an empty
// text block of a message, and sheds images when there are too many. So those are not damage.
type Damage struct {
	// EmptyTexts counts empty text blocks inside tool results.
	EmptyTexts, LargeImages int
	// FileSize is the length of the file that was looked at.
	FileSize int64
	lines    []int64
}

// Found reports whether there is anything to mend.
func (d Damage) Found() bool { return len(d.lines) > 0 }

// flaw is a reason for the API to refuse a block.
type flaw uint8

const (
	largeImage flaw = iota
	emptyText
)

// flaws visits the blocks of a user record that the API refuses.
func (r *Record) flaws(visit func(rawBlock rawjson.Value, kind flaw)) {
	if r.kind != "user" || r.sidechain {
		return
	}
	eachBlock(r.message.Get("content"), func(b block) {
		if b.isLargeImage() {
			visit(b.raw, largeImage)
		}
		if b.kind != "tool_result" {
			return
		}
		eachBlock(b.content, func(part block) {
			switch {
			case part.isLargeImage():
				visit(part.raw, largeImage)
			case part.kind == "text" && part.raw.IsObject() && part.text == `""`:
				visit(part.raw, emptyText)
			}
		})
	})
}

func (b *block) isLargeImage() bool {
	return b.kind == "image" && len(b.source.Get("data")) > largestImage+len(`""`)
}

// mayHaveFlaws is a quick test that saves parsing most lines.
func mayHaveFlaws(line string) bool {
	return len(line) > largestImage || strings.Contains(line, `"text":""`) || strings.Contains(line, `"text": ""`)
}

// FindDamage looks for blocks that the API refuses, but only in the messages that a resume would send.
func FindDamage(f sessions.File) (Damage, error) {
	damage := Damage{FileSize: f.Size()}
	flawed, err := hasFlaws(f)
	if err != nil || !flawed {
		return damage, err
	}
	sent, err := linesInContext(f)
	if err != nil {
		return damage, err
	}
	err = Records(f, 0, f.Size(), func(line sessions.Line, r *Record) error {
		if r.raw.Get("isApiErrorMessage") == "true" && strings.Contains(string(r.message), "Image base64 size") {
			damage.LargeImages = 0 // Once it has failed on them, the client leaves those images out.
		}
		if !sent[line.Offset] {
			return nil
		}
		r.flaws(func(_ rawjson.Value, kind flaw) {
			damage.lines = append(damage.lines, line.Offset)
			if kind == largeImage {
				damage.LargeImages++
			} else {
				damage.EmptyTexts++
			}
		})
		return nil
	})
	if damage.EmptyTexts+damage.LargeImages == 0 {
		damage.lines = nil
	}
	return damage, err
}

// hasFlaws reports whether any record has a flaw, be it one that a resume would send or not.
func hasFlaws(f sessions.File) (found bool, err error) {
	var record Record
	noteFlaw := func(rawjson.Value, flaw) { found = true }
	err = sessions.Lines(f, 0, f.Size(), func(line sessions.Line) error {
		if mayHaveFlaws(line.Text) {
			record.Each(line.Text, func(r *Record) { r.flaws(noteFlaw) })
		}
		if found {
			return sessions.ErrStop
		}
		return nil
	})
	return found, err
}

const imageStandIn = `{"type":"text","text":"[An image over the API's limit of 5 MB was here.]"}`

// Mend writes a line. In a damaged line, it replaces each large image with a note and removes the empty blocks.
func (d Damage) Mend(w io.StringWriter, line sessions.Line) error {
	s := Splicer{line: line.Text}
	if slices.Contains(d.lines, line.Offset) {
		s.record.Each(line.Text, func(r *Record) { r.flaws(s.mendBlock) })
	}
	return s.flush(w)
}

// mendBlock replaces or removes a block that the API refuses.
func (s *Splicer) mendBlock(rawBlock rawjson.Value, kind flaw) {
	if kind == largeImage {
		s.replace(rawBlock, imageStandIn)
	} else {
		s.removeElement(rawBlock)
	}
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
