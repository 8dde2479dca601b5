package changes

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"sort"
	"strings"
	"time"

	"ccs/sessions"
)

// evidence is all that tells of a session's files, other than the edits themselves.
type evidence struct {
	session *sessions.Session
	// transcripts are the open ones, by their names in the session's Files.
	transcripts map[string]sessions.Transcript
	turnStarts  []time.Time
	// commandTurns has the turn of each shell command that may have changed files.
	commandTurns []int
	// sightings has the times at which each edited file was copied or read, in order.
	sightings map[string][]sighting
}

// sighting is a checkpoint of a file or, if it has a callID, a call that read it.
type sighting struct {
	time time.Time
	// copy is as in a Checkpoint.
	copy               string
	transcript, callID string
	offset             int64
}

func newEvidence(s *sessions.Session) *evidence {
	return &evidence{session: s, transcripts: map[string]sessions.Transcript{}, sightings: map[string][]sighting{}}
}

// Close closes the session's files.
func (e *evidence) Close() {
	for _, transcript := range e.transcripts {
		_ = transcript.Close() // It was only read.
	}
}

func (e *evidence) open(name string) (sessions.Transcript, error) {
	if transcript, isOpen := e.transcripts[name]; isOpen {
		return transcript, nil
	}
	const mostOpen = 32
	if len(e.transcripts) == mostOpen {
		e.Close()
		clear(e.transcripts)
	}
	transcript, err := e.session.OpenFile(name)
	if err == nil {
		e.transcripts[name] = transcript
	}
	return transcript, err
}

// gather finds the turns, the commands and the sightings.
func (s *Session) gather(ctx context.Context) error {
	main, err := s.open("")
	if err != nil {
		return err
	}
	err = main.Format.Checkpoints(s.session, main.File, func(checkpoint sessions.Checkpoint) {
		path := checkpoint.Path
		if checkpoint.RealPath != "" && s.edits[s.tree.nameOf(checkpoint.RealPath)] != nil {
			path = checkpoint.RealPath
		}
		s.addSighting(path, sighting{time: checkpoint.Time, copy: checkpoint.Copy})
	})
	if err != nil {
		return err
	}
	for _, name := range append([]string{""}, s.session.Subagents()...) {
		if err := s.gatherCalls(ctx, name); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	for _, sightings := range s.sightings {
		slices.SortStableFunc(sightings, func(a, b sighting) int { return a.time.Compare(b.time) })
	}
	return nil
}

func (s *Session) addSighting(path string, seen sighting) {
	if name := s.tree.nameOf(path); s.edits[name] != nil {
		name = strings.Clone(name) // It may share the memory of a line.
		s.sightings[name] = append(s.sightings[name], seen)
	}
}

func (s *Session) gatherCalls(ctx context.Context, name string) error {
	transcript, err := s.open(name)
	if err != nil {
		return err
	}
	options := sessions.ReadOptions{OnlyDialogue: true, OnlyText: true}
	return transcript.Messages(0, transcript.Size(), options, func(m sessions.Message) error {
		typed, isTyped := strings.CutPrefix(m.Text, "!")
		switch {
		case m.StartsTurn && name == "":
			s.turnStarts = append(s.turnStarts, m.Time)
		case m.Call.Action == sessions.ReadsFile:
			s.addSighting(m.Call.File, sighting{time: m.Time, transcript: name, callID: strings.Clone(m.CallID), offset: m.Offset})
		case m.Call.Action == sessions.RunsCommand && mayWrite(m.Call.Argument), m.Kind == sessions.Command && isTyped && mayWrite(typed):
			turn := len(s.turnStarts)
			if name != "" {
				turn = sort.Search(turn, func(i int) bool { return s.turnStarts[i].After(m.Time) })
			}
			s.commandTurns = append(s.commandTurns, turn)
		}
		return ctx.Err()
	})
}

// recordOf reads what the result of a call, which is at or after an offset, says of its file.
func (e *evidence) recordOf(name, callID string, from int64) (record sessions.FileRecord, err error) {
	transcript, err := e.open(name)
	if err != nil {
		return record, err
	}
	options := sessions.ReadOptions{FileRecords: true, Lines: func(line string) bool { return strings.Contains(line, callID) }}
	err = transcript.Messages(from, transcript.Size(), options, func(m sessions.Message) error {
		if m.Kind != sessions.ToolResult || m.CallID != callID {
			return nil
		}
		if m.Result.File != nil {
			record = *m.Result.File
		}
		return sessions.ErrStop
	})
	return record, err
}

// contentAt is what a sighting saw. That is not known if only part of the file was read, or if the client has swept the copy.
func (e *evidence) contentAt(seen sighting) content {
	if seen.callID != "" {
		record, _ := e.recordOf(seen.transcript, seen.callID, seen.offset)
		return contentFrom(record.Before)
	}
	if seen.copy == "" {
		return noFile
	}
	file, err := e.session.Source.Open(seen.copy)
	if err != nil {
		return content{}
	}
	defer file.Close()
	data, err := sessions.ReadAt(file, make([]byte, min(file.Size(), sessions.MaxLine)), 0, file.Size())
	if err != nil || int64(len(data)) != file.Size() {
		return content{}
	}
	return content{text: string(data), known: true, exact: true}
}

// lastSeen is the latest known content of a file from one time up to another. A zero until has no end.
func (e *evidence) lastSeen(name string, from, until time.Time) (latest content) {
	for _, seen := range slices.Backward(e.sightings[name]) {
		if seen.time.Before(from) {
			break
		}
		isTooLate := !until.IsZero() && seen.time.After(until)
		// Once the text is known, only a checkpoint can add to it, by its line endings.
		if isTooLate || latest.known && seen.callID != "" {
			continue
		}
		found := e.contentAt(seen)
		if latest.known {
			return latest.withEndingsOf(found)
		}
		latest = found
		if latest.exact {
			break
		}
	}
	return latest
}
