package mover

import (
	"errors"
	"io"
	"strings"

	"ccs/internal/archive"
	"ccs/sessions"
	"ccs/sessions/claude"
)

// excerpt is a range of whole lines in a file of records.
type excerpt struct {
	path     string
	from, to int64
	// splice, if set, fits the lines to the place where the plan puts them.
	splice *claude.Splice
	// saved is set for a file that is read out of an archive. path then only tells it from other files.
	saved *archive.Whole
}

func (e *Engine) openExcerpt(x excerpt) (sessions.File, error) {
	if x.saved != nil {
		return x.saved.Open()
	}
	return e.FS.Open(x.path)
}

// excerpts describes a file of records as a sequence of ranges of other files.
type excerpts []excerpt

// wholeFile describes the first size bytes of the file at path.
func wholeFile(path string, size int64, splice *claude.Splice) excerpts {
	return excerpts{{path: path, to: size, splice: splice}}
}

// length is the room that an excerpt takes in an excerptReader: its own bytes, and one line feed after them.
// That line feed keeps a torn last line apart from the next excerpt.
func (x excerpt) length() int64 { return x.to - x.from + 1 }

// slice returns the excerpts that an excerptReader has between two offsets, without the line feeds that it adds.
func (list excerpts) slice(from, to int64) (sliced excerpts) {
	var start int64
	for _, x := range list {
		cut := x
		cut.from = x.from + max(from-start, 0)
		cut.to = min(x.from+to-start, x.to)
		if cut.from < cut.to {
			sliced = append(sliced, cut)
		}
		start += x.length()
	}
	return sliced
}

// partsOf writes the excerpts, each starting on a line of its own.
func (e *Engine) partsOf(list excerpts) (parts []part) {
	for _, x := range list {
		parts = append(parts, startLinePart(), e.excerptPart(x))
	}
	return parts
}

// merge joins two copies of a file of records with claude.Merge, as the archive does.
// It returns the merged file, and how the copies differ.
func (e *Engine) merge(older, newer excerpts, preference claude.Preference) (excerpts, claude.Merged, error) {
	olderOutline, err := e.outlineOf(older)
	if err != nil {
		return nil, claude.Merged{}, err
	}
	newerOutline, err := e.outlineOf(newer)
	if err != nil {
		return nil, claude.Merged{}, err
	}
	comparison := claude.Merge(olderOutline, newerOutline, preference)
	var merged excerpts
	for _, stretch := range comparison.Stretches {
		source := older
		if stretch.FromNewer {
			source = newer
		}
		merged = append(merged, source.slice(stretch.From, stretch.To)...)
	}
	return merged, comparison, nil
}

// outlineOf reads the excerpts without their splices, since an outline ignores all that a splice changes.
func (e *Engine) outlineOf(list excerpts) (claude.Outline, error) {
	reader := &excerptReader{list: list, files: map[string]sessions.File{}}
	defer reader.Close()
	for _, x := range list {
		if reader.files[x.path] != nil {
			continue
		}
		f, err := e.openExcerpt(x)
		if err != nil {
			return claude.Outline{}, err
		}
		reader.files[x.path] = f
	}
	return claude.OutlineOf(reader)
}

// excerptReader reads excerpts as one file, with a line feed after each.
type excerptReader struct {
	list  excerpts
	files map[string]sessions.File
}

func (r *excerptReader) Size() (size int64) {
	for _, x := range r.list {
		size += x.length()
	}
	return size
}

func (r *excerptReader) ReadAt(p []byte, offset int64) (int, error) {
	var readers []io.Reader
	for _, x := range r.list {
		if offset >= x.length() {
			offset -= x.length()
			continue
		}
		rest := io.NewSectionReader(r.files[x.path], x.from+offset, x.to-x.from-offset)
		readers = append(readers, rest, strings.NewReader("\n"))
		offset = 0
	}
	n, err := io.ReadFull(io.MultiReader(readers...), p)
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return n, io.EOF
	}
	return n, err
}

func (r *excerptReader) Close() error {
	for _, f := range r.files {
		_ = f.Close() // The files were only read.
	}
	return nil
}

// noteJunk tells the user that a merge left out lines that hold no whole record.
func (p *Plan) noteJunk(name string) {
	p.addNote("damaged lines of %s are left out; the backups still have them", name)
}
