package claude

import (
	"time"

	"ccs/internal/text"
	"ccs/sessions"
)

// StartOf is the time of a file's first record that has one.
func StartOf(f sessions.File) (start time.Time, err error) {
	err = Records(f, 0, f.Size(), func(_ sessions.Line, r *Record) error {
		start = r.Time()
		if !start.IsZero() {
			return sessions.ErrStop
		}
		return nil
	})
	return start, err
}

// FirstRecord gives the same hash as Outline.First, but reads only the start of the file.
func FirstRecord(f sessions.File) (first uint64, err error) {
	err = Records(f, 0, f.Size(), func(_ sessions.Line, r *Record) error {
		if r.uuid == "" {
			return nil
		}
		first = text.Hash(r.UUID())
		return sessions.ErrStop
	})
	return first, err
}

// LastRecord gives a hash of the uuid of the last record that has one, and counts the line feeds from its start on.
func LastRecord(f sessions.File) (last uint64, lineFeeds int64, err error) {
	var record Record
	for end := f.Size(); end > 0 && last == 0; {
		start, err := sessions.LineStart(f, 0, end-1)
		if err != nil {
			return 0, 0, err
		}
		err = sessions.Lines(f, start, end, func(line sessions.Line) error {
			if line.Terminated() {
				lineFeeds++
			}
			record.Each(line.Text, func(r *Record) {
				if r.uuid != "" {
					last = text.Hash(r.UUID())
				}
			})
			return nil
		})
		if err != nil {
			return 0, 0, err
		}
		end = start
	}
	return last, lineFeeds, nil
}

// MessageStamp is a prompt, a reply or a tool result.
type MessageStamp struct {
	// Hash is of its uuid, which a fork keeps.
	Hash uint64
	At   time.Time
}

// MessageStamps visits a file's prompts, replies and tool results, in order.
func MessageStamps(f sessions.File, visit func(MessageStamp)) error {
	return Records(f, 0, f.Size(), func(_ sessions.Line, r *Record) error {
		if r.uuid != "" && (r.kind == "user" || r.kind == "assistant") {
			visit(MessageStamp{Hash: text.Hash(r.UUID()), At: r.Time()})
		}
		return nil
	})
}
