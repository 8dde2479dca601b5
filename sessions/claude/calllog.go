package claude

import (
	"ccs/sessions"
)

// callLogSuffix ends the name of the file in which the client records calls beside the conversation, such as a compaction.
const callLogSuffix = "/model-calls/calls.jsonl.record"

// ReadCallLog returns the usage of the calls that ended after facts.Read, and moves facts.Read on.
//
// A call has one record for what was sent, which names the model, and a later one for what came back.
// An earlier read may have stopped between the two, so the file is always read from its start.
func ReadCallLog(facts *sessions.Facts, file sessions.File) (sessions.Details, error) {
	var details sessions.Details
	var record Record
	modelBySource := map[string]string{}
	err := sessions.Lines(file, 0, file.Size(), func(line sessions.Line) error {
		if isBeingWritten(line) {
			return sessions.ErrStop
		}
		isNew := line.End() > facts.Read
		record.Each(line.Text, func(r *Record) {
			if r.attachment.Get("type") != `"model_call"` {
				return
			}
			source := r.attachment.Get("source")
			if model := r.attachment.Get("sent.model"); model != "" {
				modelBySource[source.TextCopy()] = model.TextCopy()
			}
			if counts := r.attachment.Get("came.usage"); isNew && counts.IsObject() {
				call := countsIn(counts).replyOf(r.uuid, modelBySource[source.Text()])
				details.Usage = call.appendTo(details.Usage, sessions.Usage{At: r.Time().UnixMilli()})
			}
		})
		if isNew {
			facts.Checksum.Add(line.Text[max(facts.Read-line.Offset, 0):])
			facts.Read = line.End()
		}
		return nil
	})
	return details, err
}
