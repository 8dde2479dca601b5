package gemini

import (
	"cmp"
	"strings"

	"ccs/internal/rawjson"
	"ccs/sessions"
)

// Only a transcript's whole past can answer the questions in this file. They are rare, so it is read when the first is asked.

// rewindLog knows which prompts took the place of others.
type rewindLog struct {
	// end is the offset up to which the file has been read.
	end int64
	// replaces gives, for a prompt that followed a rewind, the first prompt that stood in its place.
	replaces map[uint64]uint64
	// rewoundTo is that first prompt, from a rewind until the next prompt.
	rewoundTo uint64
}

// moveTo parses only the lines from each rewind to the next prompt.
func (l *rewindLog) moveTo(f sessions.File, offset int64) error {
	if l.replaces == nil {
		l.replaces = map[uint64]uint64{}
	}
	var r record
	from := l.end
	l.end = offset
	return sessions.Lines(f, from, offset, func(line sessions.Line) error {
		const keyWindow = 32
		if l.rewoundTo == 0 && !strings.Contains(line.Text[:min(len(line.Text), keyWindow)], "$rewindTo") {
			return nil
		}
		r.read(line.Text)
		if r.rewindTo != "" {
			l.rewoundTo = cmp.Or(l.replaces[hashOf(r.rewindTo)], hashOf(r.rewindTo))
		} else if isPrompt(&r) {
			l.replaces[hashOf(r.id)] = l.rewoundTo
			l.rewoundTo = 0
		}
		return nil
	})
}

// idLog knows which messages a transcript has had.
type idLog struct {
	// end is the offset up to which the file has been read.
	end  int64
	seen map[uint64]bool
}

func (l *idLog) moveTo(f sessions.File, offset int64) error {
	if l.seen == nil {
		l.seen = map[uint64]bool{}
	}
	var r record
	from := l.end
	l.end = offset
	return sessions.Lines(f, from, offset, func(line sessions.Line) error {
		r.read(line.Text)
		r.metadata.Get("messages").Items(func(message rawjson.Value) { l.seen[hashOf(message.Get("id"))] = true })
		if r.isMessage() {
			l.seen[hashOf(r.id)] = true
		}
		return nil
	})
}
