package claude

import (
	"slices"
	"strings"

	"ccs/internal/text"
	"ccs/sessions"
)

// What is typed while the model works goes through a queue, which the transcript logs. An "enqueue" record has the text.
// After "dequeue" it comes again as an ordinary prompt, and after "popAll" the user has taken it back. After "remove" the model
// has read it in the middle of its turn. Newer clients then write an attachment with the text, and older ones nothing more.
// So the text is shown at the "remove" record, unless another record has it.

const queueOperation = "queue-operation"

// queueReach is how many bytes away the other records of a queued prompt are looked for.
const queueReach = 16 << 20

// isQueueOperation tests a line without parsing it. The client writes the type of such a record first.
func isQueueOperation(line string) bool {
	const start = 40
	return strings.Contains(line[:min(len(line), start)], queueOperation)
}

// absorbedTexts returns the texts that a "remove" record stands for, and that no other record shows.
func (r *Record) absorbedTexts(line sessions.Line) []string {
	reason := r.raw.Get("reason").Text()
	wasRead := r.raw.Get("operation") == `"remove"` && (reason == "" || reason == "absorbed_mid_turn")
	if !wasRead || r.file == nil {
		return nil
	}
	var search queueSearch
	// The reads ahead and back may fail or come up short. The lines are also read in their own turn, which reports that.
	search.lookAhead(r.file, line.End())
	removed := textsOf(r.content) // Some clients say what they remove.
	if r.content != "" && len(search.withoutShown(removed)) == 0 {
		return nil
	}
	_ = eachRecordBefore(r.file, line.Offset, search.visitEarlier)
	if r.content == "" {
		slices.Reverse(search.queued)
		removed = search.queued
	}
	return search.withoutShown(removed)
}

// queueSearch collects what was queued near a "remove" record, and what other records show.
type queueSearch struct {
	queued, shown []string
	// passedPrompt is set on the way back, from a turn's prompt until it turns out to have come from the queue.
	passedPrompt bool
}

func (s *queueSearch) withoutShown(texts []string) []string {
	return slices.DeleteFunc(slices.Clone(texts), func(queued string) bool { return slices.Contains(s.shown, queued) })
}

// visitEarlier goes back to where the queue was last empty. It reports whether to go on.
func (s *queueSearch) visitEarlier(r *Record) bool {
	switch {
	case r.kind == queueOperation:
		operation := r.raw.Get("operation").Text()
		if operation == "enqueue" {
			s.queued = append(s.queued, textsOf(r.content)...)
		}
		s.passedPrompt = false
		return operation == "enqueue" || operation == "dequeue"
	case r.kind == "user" && r.toolResult == "" && !r.meta:
		texts := textsOf(r.message.content)
		s.shown = append(s.shown, texts...)
		s.passedPrompt = s.passedPrompt || texts != nil
	case r.kind == "assistant":
		return !s.passedPrompt
	case r.isQueuedAttachment():
		s.shown = append(s.shown, textsOf(r.attachment.Get("prompt"))...)
	}
	return true
}

// lookAhead looks for attachments up to the model's next message, which is seldom more than a few lines away.
func (s *queueSearch) lookAhead(f sessions.File, from int64) {
	lines := sessions.LineReader{File: f}
	var record Record
	reachedReply := false
	for offset := from; !reachedReply && offset < from+queueReach; {
		line, err := lines.At(offset)
		if err != nil {
			return
		}
		offset += int64(len(line))
		record.Each(line, func(r *Record) {
			reachedReply = reachedReply || r.kind == "assistant"
			if !reachedReply && r.isQueuedAttachment() {
				s.shown = append(s.shown, textsOf(r.attachment.Get("prompt"))...)
			}
		})
	}
}

func (r *Record) isQueuedAttachment() bool {
	return r.kind == "attachment" && r.attachment.Get("type") == `"queued_command"`
}

// eachRecordBefore visits the records before an offset, last first, until visit returns false or queueReach is passed.
func eachRecordBefore(f sessions.File, offset int64, visit func(*Record) bool) error {
	const step = 16 << 10
	buffer := scratchBuffers.Get().(*scratchBuffer)
	defer scratchBuffers.Put(buffer)
	var record Record
	var lines []string
	for end := offset; end > 0 && offset-end < queueReach; {
		start, err := sessions.LineStart(f, 0, end-step)
		if err != nil || end-start > sessions.MaxLine {
			return err
		}
		memory := buffer[:]
		if end-start > int64(len(memory)) {
			memory = make([]byte, end-start)
		}
		chunk, err := sessions.ReadAt(f, memory, start, end)
		if err != nil {
			return err
		}
		lines = slices.AppendSeq(lines[:0], strings.Lines(text.View(chunk)))
		for _, line := range slices.Backward(lines) {
			if record.parse(skipPadding(line)) && !visit(&record) {
				return nil
			}
		}
		end = start
	}
	return nil
}
