package mover

import (
	"errors"
	"io"
	"strings"

	"ccs/backup"
	"ccs/internal/disk"
	"ccs/sessions"
)

// planAppend plans adding lines to a transcript, which may be in use. revert is the lines that cancel them.
func (p *Plan) planAppend(name, lines, revert string) error {
	before, _, err := p.engine.inspect(name)
	if err != nil {
		return err
	}
	p.Appends = append(p.Appends, backup.Append{
		Session: p.currentSession,
		Path:    name,
		Size:    before.Size,
		ModTime: before.ModTime,
		Lines:   lines,
		Revert:  revert,
	})
	return nil
}

// applyAppends adds the planned lines to their transcripts.
func (t *transaction) applyAppends() error {
	for _, planned := range t.plan.Appends {
		if err := t.appendLines(t.Home.Path(planned.Path), planned.Lines); err != nil {
			return err
		}
		// The extra byte is the line feed that ends a torn last line.
		expectedSize := planned.Size + int64(len(planned.Lines)) + 1
		if err := t.restoreModTime(planned, expectedSize); err != nil {
			return err
		}
	}
	return nil
}

// syncFile makes a file's size and mtime durable.
func (e *Engine) syncFile(path string) error { return e.appendLines(path, "") }

// appendLines appends in one write, as the client does, and syncs.
func (e *Engine) appendLines(name, lines string) error {
	f, err := e.FS.Open(name)
	if err != nil {
		return err
	}
	defer f.Close()
	ended, err := sessions.EndsLine(f, f.Size())
	if err != nil {
		return err
	}
	if !ended && lines != "" {
		lines = "\n" + lines
	}
	w, err := e.FS.Append(name)
	if err != nil {
		return err
	}
	_, err = io.WriteString(w, lines)
	return disk.Finish(w, err)
}

// restoreModTime puts a transcript's mtime back, because `claude -c` picks a session by it.
// A file that is longer than maxSize was written to by a client, so it keeps its new mtime.
func (e *Engine) restoreModTime(appended backup.Append, maxSize int64) error {
	path := e.Home.Path(appended.Path)
	current := disk.StampOf(path)
	if current.Size > maxSize || current.Modified().Equal(appended.ModTime) {
		return nil
	}
	if err := e.FS.SetModTime(path, appended.ModTime); err != nil {
		return err
	}
	return e.syncFile(path)
}

// rollBackAppend cuts the appended lines off if they are the end of a stopped session's file.
// Otherwise a cut could take a client's lines with it, so it appends the lines that cancel them.
func (e *Engine) rollBackAppend(appended backup.Append) error {
	path := e.Home.Path(appended.Path)
	f, err := e.FS.Open(path)
	if disk.IsMissing(err) {
		return nil
	}
	if err != nil {
		return err
	}
	added, readErr := io.ReadAll(io.NewSectionReader(f, appended.Size, max(0, f.Size()-appended.Size)))
	closeErr := f.Close()
	if err := errors.Join(readErr, closeErr); err != nil {
		return err
	}
	if len(added) == 0 {
		return e.restoreModTime(appended, appended.Size)
	}

	tail := strings.TrimPrefix(string(added), "\n")
	firstLine, _, _ := strings.Cut(appended.Lines, "\n")
	tailIsOurs := strings.HasPrefix(appended.Lines, tail)
	needsRevert := strings.Contains(tail, firstLine) && !strings.HasSuffix(tail, appended.Revert)
	switch {
	case tailIsOurs && e.BlockingProcess(e.Home.ReadRegistry(), appended.Session) == nil:
		truncateErr := e.FS.Truncate(path, appended.Size)
		syncErr := e.syncFile(path)
		if err := errors.Join(truncateErr, syncErr); err != nil {
			return err
		}
	case needsRevert:
		return e.appendLines(path, appended.Revert)
	}
	return e.restoreModTime(appended, appended.Size)
}
