package claude

import (
	"io"
	"slices"
	"strings"

	"ccs/internal/rawjson"
	"ccs/internal/text"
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

// flaws visits the blocks of a user record that the API refuses.
func (r *Record) flaws(visit func(b rawjson.Value, isImage bool)) {
	if r.kind != "user" || r.sidechain {
		return
	}
	check := func(b *block, inResult bool) {
		switch {
		case b.kind == "image" && len(b.source.Get("data")) > largestImage+len(`""`):
			visit(b.raw, true)
		case b.kind == "text" && inResult && b.raw.IsObject() && b.text == `""`:
			visit(b.raw, false)
		}
	}
	eachBlock(r.message.Get("content"), func(b block) {
		if check(&b, false); b.kind == "tool_result" {
			eachBlock(b.content, func(part block) { check(&part, true) })
		}
	})
}

func mayHaveFlaws(line string) bool {
	return len(line) > largestImage || strings.Contains(line, `"text":""`) || strings.Contains(line, `"text": ""`)
}

// FindDamage looks only at the messages that a resume would send.
func FindDamage(f sessions.File) (d Damage, err error) {
	d.FileSize = f.Size()
	var record Record
	suspect := false
	err = sessions.Lines(f, 0, f.Size(), func(line sessions.Line) error {
		if mayHaveFlaws(line.Text) {
			record.Each(line.Text, func(r *Record) { r.flaws(func(rawjson.Value, bool) { suspect = true }) })
		}
		if suspect {
			return sessions.ErrStop
		}
		return nil
	})
	if err != nil || !suspect {
		return d, err
	}
	sent, err := linesInContext(f)
	if err != nil {
		return d, err
	}
	err = Records(f, 0, f.Size(), func(line sessions.Line, r *Record) error {
		if r.raw.Get("isApiErrorMessage") == "true" && strings.Contains(string(r.message), "Image base64 size") {
			d.LargeImages = 0 // Once it has failed on them, the client leaves those images out.
		}
		if sent[line.Offset] {
			r.flaws(func(_ rawjson.Value, isImage bool) {
				if d.lines = append(d.lines, line.Offset); isImage {
					d.LargeImages++
				} else {
					d.EmptyTexts++
				}
			})
		}
		return nil
	})
	if d.EmptyTexts+d.LargeImages == 0 {
		d.lines = nil
	}
	return d, err
}

// linesInContext follows the parents from the last message back to the last compaction.
// Where a parent is missing it goes on in file order, as the client does.
func linesInContext(f sessions.File) (map[int64]bool, error) {
	type link struct {
		offset         int64
		uuid, parent   uint64
		isResult, ends bool
		preserved      []uint64
	}
	var links []link
	index := map[uint64]int{}
	err := Records(f, 0, f.Size(), func(line sessions.Line, r *Record) error {
		if r.uuid == "" || r.sidechain {
			return nil
		}
		l := link{offset: line.Offset, uuid: text.Hash(r.UUID()), parent: text.Hash(r.parent.Text()), isResult: r.toolResult != "", ends: !r.parent.IsString()}
		r.raw.Get("compactMetadata.preservedMessages.uuids").Items(func(id rawjson.Value) { l.preserved = append(l.preserved, text.Hash(id.Text())) })
		index[l.uuid], links = len(links), append(links, l)
		return nil
	})
	onChain := map[uint64]bool{}
	for i := len(links) - 1; i >= 0 && !onChain[links[i].uuid]; {
		onChain[links[i].uuid] = true
		for _, id := range links[i].preserved {
			onChain[id] = true
		}
		if links[i].ends {
			break
		}
		if parent, known := index[links[i].parent]; known {
			i = parent
		} else {
			i--
		}
	}
	sent := map[int64]bool{}
	for _, l := range links {
		// The results of parallel calls hang off the chain.
		sent[l.offset] = sent[l.offset] || onChain[l.uuid] || l.isResult && onChain[l.parent]
	}
	return sent, err
}

const imageStandIn = `{"type":"text","text":"[An image over the API's limit of 5 MB was here.]"}`

// Mend writes a line, with a note in place of each large image and without its empty blocks, if it is a damaged one.
func (d Damage) Mend(w io.StringWriter, line sessions.Line) error {
	s := Splicer{line: line.Text}
	if slices.Contains(d.lines, line.Offset) {
		s.record.Each(line.Text, func(r *Record) { r.flaws(s.mendBlock) })
	}
	return s.flush(w)
}

func (s *Splicer) mendBlock(b rawjson.Value, isImage bool) {
	if isImage {
		s.replace(b, imageStandIn)
		return
	}
	// An element goes with the comma before it or, while none before it stays, with the one after.
	start := rawjson.OffsetIn(s.line, b)
	end, before := start+len(b), strings.TrimRight(s.line[:start], space)
	followsRemoved := len(s.replacements) > 0 && s.replacements[len(s.replacements)-1].end >= len(before)
	if after := rawjson.SkipSpace(s.line, end); strings.HasSuffix(before, ",") && !followsRemoved {
		start = len(before) - 1
	} else if s.line[after] == ',' {
		end = after + 1
	}
	s.replacements = append(s.replacements, replacement{start, end, ""})
}
