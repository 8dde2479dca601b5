package claude

import (
	"maps"
	"slices"
	"strings"
	"time"

	"ccs/internal/disk"
	"ccs/internal/text"
	"ccs/sessions"
)

// HistoryIndex says where each session's lines are in history.jsonl.
type HistoryIndex struct {
	Mark sessions.Mark
	// Sessions is by id. The map is never changed once it is returned.
	Sessions map[string]HistoryRange
}

// HistoryRange locates one session's lines in history.jsonl.
type HistoryRange struct {
	// From and To bound the lines, with other sessions' lines in between.
	From, To int64
	// Bytes and Hash cover only the session's own lines.
	Bytes int64
	Hash  uint64
	// HasPrompt is false if they are all slash commands.
	HasPrompt bool
	// Pastes names the files that hold the lines' long pastes.
	Pastes []string
}

// UpdateHistoryIndex returns the index of history.jsonl as it is now. If the file only grew, it reads just the new lines.
// The index is empty if the file cannot be opened.
func (h Home) UpdateHistoryIndex(old HistoryIndex) HistoryIndex {
	stamp := disk.StampOf(h.Path(HistoryFile))
	if stamp == old.Mark.Stamp {
		return old
	}
	f, err := h.Open(HistoryFile)
	if err != nil {
		return HistoryIndex{}
	}
	defer f.Close()
	index := HistoryIndex{Sessions: map[string]HistoryRange{}}
	if old.Mark.StillStarts(f) {
		index = HistoryIndex{Mark: old.Mark, Sessions: maps.Clone(old.Sessions)}
	}
	_ = sessions.Lines(f, index.Mark.Read, f.Size(), index.addLine) // The lines before a bad one still count.
	index.Mark.Stamp = stamp
	return index
}

func (x *HistoryIndex) addLine(line sessions.Line) error {
	parsed := ParseHistoryLine(line.Text)
	if !line.Terminated() && parsed.SessionID == "" {
		return sessions.ErrStop // The client is still writing it.
	}
	x.Mark.Read = line.End()
	x.Mark.Checksum.Add(line.Text)
	if !IsID(parsed.SessionID) {
		return nil
	}
	lines, known := x.Sessions[parsed.SessionID]
	if !known {
		lines.From = line.Offset
	}
	lines.To = line.End()
	lines.Bytes += int64(len(line.Text))
	lines.Hash = lines.Hash*31 + text.Hash(line.Text)
	lines.HasPrompt = lines.HasPrompt || parsed.IsPrompt()
	lines.Pastes = append(slices.Clip(lines.Pastes), parsed.PasteFiles()...) // An older index shares the list.
	x.Sessions[strings.Clone(parsed.SessionID)] = lines
	return nil
}

// recordsFromHistory makes up a record for each of a session's lines in history.jsonl.
func (h Home) recordsFromHistory(id string, lines HistoryRange) (records []timedRecords, err error) {
	if lines.Bytes == 0 {
		return nil, nil
	}
	f, err := h.Open(HistoryFile)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	err = sessions.Lines(f, lines.From, lines.To, func(line sessions.Line) error {
		if !strings.Contains(line.Text, id) {
			return nil
		}
		if parsed := ParseHistoryLine(line.Text); parsed.SessionID == id {
			records = append(records, timedRecords{at: time.UnixMilli(parsed.At), lines: parsed.standIn(h)})
		}
		return nil
	})
	return records, err
}

// DirsFromHistory gives, by session id, the first directory that history.jsonl names for the session.
func (h Home) DirsFromHistory() map[string]string {
	dirs := map[string]string{}
	_ = h.History(func(line HistoryLine) { // The result is only a hint, so a part of it will do.
		if line.SessionID != "" && dirs[line.SessionID] == "" {
			dirs[strings.Clone(line.SessionID)] = strings.Clone(line.Project)
		}
	})
	return dirs
}
