package gemini

import (
	"slices"

	"ccs/internal/rawjson"
	"ccs/internal/text"
	"ccs/sessions"
)

// The client writes a message again, whole, each time that it grows. A reader shows each part of it at the line that adds that part,
// so that what a line means never depends on how far the file has been written. That takes some knowledge of the lines before it.

// reach is how many records back an earlier version of a message is looked for. It is nearly always the last one.
const reach = 12

// version is what one line had of a message.
type version struct {
	id uint64
	// content and tokens are checksums.
	content, tokens sessions.Checksum
	thoughts        int
	// finished says of each call, in their order, whether it had its result.
	finished []bool

	isReply bool
	// isRewind and isRestart are set for a record that is no message. The client restarts when it resumes or compresses.
	isRewind, isRestart bool
}

// history is what a reader knows of the lines before an offset.
type history struct {
	// end is that offset.
	end int64
	// recent is a ring of the latest records, of which there have been count.
	recent [reach]version
	count  int
	// copying is set while the client repeats, under new ids, the turns that a compression keeps.
	copying bool
	// knowsCopying is set once a record has been seen that is no such copy, or that starts them.
	knowsCopying bool
}

// back is the record that is some steps before the end, or nil. The latest is one step back.
func (h *history) back(steps int) *version {
	if steps > min(h.count, reach) {
		return nil
	}
	return &h.recent[(h.count-steps)%reach]
}

// find returns the latest recent record that is wanted, or nil.
func (h *history) find(isWanted func(*version) bool) *version {
	for steps := 1; h.back(steps) != nil; steps++ {
		if isWanted(h.back(steps)) {
			return h.back(steps)
		}
	}
	return nil
}

// earlier returns the previous version of a message, or nil.
func (h *history) earlier(r *record) *version {
	if r.id == "" {
		return nil
	}
	id := hashOf(r.id)
	return h.find(func(v *version) bool { return v.id == id })
}

// isCopy reports whether a message is one that a compression repeats, or the client's own answer to the summary.
func (h *history) isCopy(r *record) bool {
	return isAcknowledgement(r) || h.copying && mayBeCopy(r)
}

// mayBeCopy goes by the form that the client gives to messages from the model's context: parts, and no model.
func mayBeCopy(r *record) bool {
	return r.kind == userType || r.kind == modelType && r.model == "" && r.content.IsArray()
}

// isAcknowledgement recognises the reply that the client makes up to follow the summary of a compression. Nothing else marks that.
func isAcknowledgement(r *record) bool {
	if r.kind != modelType || r.model != "" || len(r.content) > 2*len(acknowledgement) {
		return false
	}
	found := false
	r.content.Items(func(part rawjson.Value) { found = part.Get("text").Text() == acknowledgement })
	return found
}

const acknowledgement = "Got it. Thanks for the additional context!"

// add takes in the next record.
func (h *history) add(r *record) {
	if r.json == "" {
		return
	}
	if isAcknowledgement(r) {
		// In a file that was written anew, the summary comes first, and the turns after it have no originals.
		h.copying = h.count >= reach || h.find(func(v *version) bool { return v.isReply }) != nil
		h.knowsCopying = h.copying
	} else if !mayBeCopy(r) {
		h.endCopying()
	}
	next := &h.recent[h.count%reach]
	h.count++
	*next = version{finished: next.finished[:0], isRewind: r.rewindTo != ""}
	if !r.isMessage() {
		next.isRestart = r.metadata != r.json && r.metadata.Get("sessionId") != ""
		h.addLastListed(r.metadata.Get("messages"))
		return
	}
	next.isReply = r.kind == modelType
	next.id = hashOf(r.id)
	next.content = checksumOf(r.content)
	next.tokens = checksumOf(r.tokens)
	r.thoughts.Items(func(rawjson.Value) { next.thoughts++ })
	next.finished = slices.Grow(next.finished, len(r.calls))
	for i := range r.calls {
		next.finished = append(next.finished, r.calls[i].isFinished())
	}
}

// addLastListed takes in the last of a list of all messages, which is the one that may still grow.
func (h *history) addLastListed(messages rawjson.Value) {
	var last rawjson.Value
	messages.Items(func(message rawjson.Value) { last = message })
	var listed record
	if listed.parse(string(last)) && listed.isMessage() && !isAcknowledgement(&listed) {
		h.add(&listed)
	}
}

// endCopying takes in a line that cannot stand between copies, as a time stamp cannot.
func (h *history) endCopying() {
	h.copying = false
	h.knowsCopying = true
}

// moveTo learns what it must of the lines before an offset, and reads no more of them than that takes.
func (h *history) moveTo(f sessions.File, offset int64) error {
	const firstStep = 16 << 10
	if h.end >= offset {
		return nil
	}
	known := *h
	for step := int64(firstStep); h.end < offset; step *= 4 {
		start, err := sessions.LineStart(f, known.end, offset-step)
		if err != nil {
			return err
		}
		attempt := history{}
		if start == known.end {
			attempt = known
		}
		if err := attempt.replay(f, start, offset); err != nil {
			return err
		}
		if start == known.end || attempt.count >= reach && attempt.knowsCopying {
			*h = attempt
		}
	}
	return nil
}

func (h *history) replay(f sessions.File, from, to int64) error {
	var r record
	h.end = to
	return sessions.Lines(f, from, to, func(line sessions.Line) error {
		if isTimeStamp(line.Text) {
			h.endCopying()
			return nil
		}
		r.read(line.Text)
		h.add(&r)
		return nil
	})
}

func hashOf(id rawjson.Value) uint64 { return text.Hash(string(id)) }

func checksumOf(v rawjson.Value) (sum sessions.Checksum) {
	sum.Add(string(v))
	return sum
}
