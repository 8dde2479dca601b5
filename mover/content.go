package mover

import (
	"bufio"
	"context"
	"io"
	"strings"

	"ccs/internal/disk"
	"ccs/internal/text"
	"ccs/sessions"
	"ccs/sessions/claude"
)

// part writes one stretch of a new file.
type part struct {
	// size is about how much it writes, for progress.
	size  int64
	write func(*output) error
}

// output is a new file on its way to the disk.
type output struct {
	*bufio.Writer
	ctx context.Context
	// lines is how many line feeds the parts meant to write, which the file is checked against.
	lines int64
	// open is set when the last line has no line feed yet.
	open bool
}

// text writes text that holds whole lines, or the rest of one.
func (o *output) text(text string) error {
	if text == "" {
		return nil
	}
	o.lines, o.open = o.lines+int64(strings.Count(text, "\n")), !strings.HasSuffix(text, "\n")
	_, err := o.WriteString(text)
	return err
}

// startLine ends a torn last line, so that what follows is not glued to it.
func (o *output) startLine() error {
	if !o.open {
		return nil
	}
	return o.text("\n")
}

// counted is an output that counts the lines of what is copied to it.
type counted struct{ to *output }

func (c counted) Write(p []byte) (int, error) { return c.WriteString(text.View(p)) }

func (c counted) WriteString(text string) (int, error) { return len(text), c.to.text(text) }

// copyFrom writes f[from:to], spliced if there is a splice.
func (o *output) copyFrom(f io.ReaderAt, from, to int64, splice *claude.Splice) error {
	if splice == nil {
		return disk.Copy(o.ctx, counted{o}, f, from, to)
	}
	splicer := claude.Splicer{Splice: *splice}
	return o.editLines(f, from, to, func(w io.StringWriter, line sessions.Line) error { return splicer.Write(w, line.Text) })
}

// editLines has edit write each line. It must not add or drop line feeds, which the read-back checks.
func (o *output) editLines(f io.ReaderAt, from, to int64, edit func(io.StringWriter, sessions.Line) error) error {
	read := from
	err := sessions.Lines(f, from, to, func(line sessions.Line) error {
		if read, o.open = line.End(), !line.Terminated(); !o.open {
			o.lines++
		}
		return edit(o, line)
	})
	if err == nil && read < to {
		return io.ErrUnexpectedEOF
	}
	return err
}

func (e *Engine) filePart(path string, from, to int64, splice *claude.Splice) part {
	return part{to - from, func(o *output) error {
		f, err := e.FS.Open(path)
		if err != nil {
			return err
		}
		defer f.Close()
		return o.copyFrom(f, from, to, splice)
	}}
}

// linesPart writes whole lines, starting on a line of their own.
func linesPart(lines string) part {
	return part{int64(len(lines)), func(o *output) error {
		if err := o.startLine(); err != nil {
			return err
		}
		return o.text(lines)
	}}
}

func writtenPart(size int64, write func(io.Writer) error) part {
	return part{size, func(o *output) error { return write(counted{o}) }}
}
