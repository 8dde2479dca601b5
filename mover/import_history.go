package mover

import (
	"strings"

	"ccs/backup"
	"ccs/internal/disk"
	"ccs/sessions"
	"ccs/sessions/claude"
)

// importHistory plans taking in the prompt history of the sessions with these ids.
func (im importer) importHistory(ids map[string]bool) {
	if !disk.Exists(im.from.Home.Path(claude.HistoryFile)) {
		return
	}
	// Mapping a directory resolves symlinks, which is too slow to do for each line.
	cache := map[string]string{}
	mapDir := func(dir string) string {
		if _, known := cache[dir]; !known {
			dir = strings.Clone(dir)
			_, cache[dir] = im.mapDir(dir)
		}
		return cache[dir]
	}
	im.history.openEditsToUndo = func() (backup.Edits, error) {
		f, err := im.from.Home.Open(claude.HistoryFile)
		if err != nil {
			return nil, err
		}
		return &arrivingHistory{File: f, lines: sessions.LineReader{File: f}, ids: ids, mapDir: mapDir}, nil
	}
}

// arrivingHistory presents another data dir's prompts as lines that were dropped from this one.
// Taking those edits back adds the lines that are lacking, each in its place by time.
type arrivingHistory struct {
	sessions.File
	lines  sessions.LineReader
	ids    map[string]bool
	mapDir func(dir string) string
}

func (a *arrivingHistory) Each(visit func(int64, backup.HistoryEdit) error) error {
	return sessions.Lines(a, 0, a.Size(), func(line sessions.Line) error {
		parsed := claude.ParseHistoryLine(line.Text)
		if !a.ids[parsed.SessionID] {
			return nil
		}
		return visit(line.Offset, a.asEdit(parsed))
	})
}

func (a *arrivingHistory) At(offset int64) (backup.HistoryEdit, error) {
	line, err := a.lines.At(offset)
	return a.asEdit(claude.ParseHistoryLine(line)), err
}

// asEdit presents a line as one that was dropped. It has no position, so it is put back by its time.
func (a *arrivingHistory) asEdit(line claude.HistoryLine) backup.HistoryEdit {
	edit := backup.HistoryEdit{Before: line.Text, Position: -1}
	if to := a.mapDir(line.Project); to != line.Project {
		edit.Before = line.WithProject(to)
	}
	return edit
}
