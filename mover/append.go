package mover

import (
	"errors"
	"io"
	"strings"

	"ccs/backup"
	"ccs/internal/disk"
	"ccs/sessions"
)

// planAppend adds lines to a transcript, which may be in use. revert is the lines that cancel them.
func (p *Plan) planAppend(name, lines, revert string) error {
	before, _, err := p.engine.inspect(name)
	if err == nil {
		p.Appends = append(p.Appends, backup.Append{Session: p.owner, Path: name, Size: before.Size, ModTime: before.ModTime, Lines: lines, Revert: revert})
	}
	return err
}

func (t *transaction) append() error {
	for _, a := range t.plan.Appends {
		if err := t.appendLines(t.Home.Path(a.Path), a.Lines); err != nil {
			return err
		}
		if err := t.keepModTime(a, a.Size+int64(len(a.Lines))+1); err != nil {
			return err
		}
	}
	return nil
}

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

// keepModTime puts the mtime back, since `claude -c` goes by it, unless a client has written past limit.
func (e *Engine) keepModTime(a backup.Append, limit int64) error {
	name := e.Home.Path(a.Path)
	if now := disk.StampOf(name); now.Size > limit || now.Modified().Equal(a.ModTime) {
		return nil
	}
	if err := e.FS.SetModTime(name, a.ModTime); err != nil {
		return err
	}
	return e.appendLines(name, "") // Syncs the new mtime.
}

// takeBackAppend cuts the lines off where they are the end of a stopped session's file.
// Anywhere else a client's lines could go with them, so it appends those that cancel them.
func (e *Engine) takeBackAppend(a backup.Append) error {
	name := e.Home.Path(a.Path)
	f, err := e.FS.Open(name)
	if disk.IsMissing(err) {
		return nil
	}
	if err != nil {
		return err
	}
	var added strings.Builder
	_, err = io.Copy(&added, io.NewSectionReader(f, a.Size, max(0, f.Size()-a.Size)))
	if err = errors.Join(err, f.Close()); err != nil {
		return err
	}
	tail := strings.TrimPrefix(added.String(), "\n")
	switch firstLine, _, _ := strings.Cut(a.Lines, "\n"); {
	case added.Len() == 0:
	case strings.HasPrefix(a.Lines, tail) && e.Blocks(e.Home.ReadRegistry(), a.Session) == nil:
		if err := errors.Join(e.FS.Truncate(name, a.Size), e.appendLines(name, "")); err != nil {
			return err
		}
	case strings.Contains(tail, firstLine) && !strings.HasSuffix(tail, a.Revert):
		return e.appendLines(name, a.Revert)
	}
	return e.keepModTime(a, a.Size)
}
