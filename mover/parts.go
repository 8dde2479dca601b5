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

// part writes one piece of a new file. A plan holds parts, not bytes, so that no file has to fit in memory.
type part struct {
	// size is roughly how many bytes it writes. It is only used to report progress.
	size  int64
	write func(*lineWriter) error
}

// lineWriter writes a new file and counts its lines, so that the file can be checked when it is read back.
type lineWriter struct {
	*bufio.Writer
	ctx context.Context
	// lines is how many line feeds the parts meant to write.
	lines int64
	// midLine is set when the last line has no line feed yet.
	midLine bool
}

// writeText writes text and counts its line feeds.
func (w *lineWriter) writeText(text string) error {
	if text == "" {
		return nil
	}
	w.lines += int64(strings.Count(text, "\n"))
	w.midLine = !strings.HasSuffix(text, "\n")
	_, err := w.WriteString(text)
	return err
}

// startLine ends a torn last line, so that what follows is not glued to it.
func (w *lineWriter) startLine() error {
	if !w.midLine {
		return nil
	}
	return w.writeText("\n")
}

// writeParts writes the parts in order.
func (w *lineWriter) writeParts(parts []part) error {
	for _, part := range parts {
		if err := part.write(w); err != nil {
			return err
		}
	}
	return nil
}

// countingWriter is an io.Writer whose writes go through lineWriter.writeText, and so are counted.
type countingWriter struct{ to *lineWriter }

func (c countingWriter) Write(p []byte) (int, error) { return c.WriteString(text.View(p)) }

func (c countingWriter) WriteString(text string) (int, error) { return len(text), c.to.writeText(text) }

// copyFrom writes f[from:to], and applies the splice to each line if there is one.
func (w *lineWriter) copyFrom(f io.ReaderAt, from, to int64, splice *claude.Splice) error {
	if splice == nil {
		return disk.Copy(w.ctx, countingWriter{to: w}, f, from, to)
	}
	splicer := claude.Splicer{Splice: *splice}
	return w.editLines(f, from, to, func(out io.StringWriter, line sessions.Line) error {
		return splicer.Write(out, line.Text)
	})
}

// editLines calls edit to write each line of f[from:to]. It counts the line feeds that it reads, not those
// that edit writes, so the read-back catches an edit that adds or drops a line.
func (w *lineWriter) editLines(f io.ReaderAt, from, to int64, edit func(io.StringWriter, sessions.Line) error) error {
	readUpTo := from
	err := sessions.Lines(f, from, to, func(line sessions.Line) error {
		readUpTo = line.End()
		w.midLine = !line.Terminated()
		if !w.midLine {
			w.lines++
		}
		return edit(w, line)
	})
	if err == nil && readUpTo < to {
		return io.ErrUnexpectedEOF
	}
	return err
}

// filePart copies a range of the file at an absolute path, with a splice if there is one.
func (e *Engine) filePart(path string, from, to int64, splice *claude.Splice) part {
	return e.excerptPart(excerpt{path: path, from: from, to: to, splice: splice})
}

func (e *Engine) excerptPart(x excerpt) part {
	return part{size: x.to - x.from, write: func(w *lineWriter) error {
		f, err := e.openExcerpt(x)
		if err != nil {
			return err
		}
		defer f.Close()
		return w.copyFrom(f, x.from, x.to, x.splice)
	}}
}

// linesPart writes whole lines, starting on a line of their own.
func linesPart(lines string) part {
	return part{size: int64(len(lines)), write: func(w *lineWriter) error {
		if err := w.startLine(); err != nil {
			return err
		}
		return w.writeText(lines)
	}}
}

// startLinePart writes a line feed if the part before it ended in the middle of a line.
func startLinePart() part { return linesPart("") }

// streamPart writes whatever write produces.
func streamPart(size int64, write func(io.Writer) error) part {
	return part{size: size, write: func(w *lineWriter) error { return write(countingWriter{to: w}) }}
}
