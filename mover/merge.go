package mover

import (
	"strings"

	"ccs/sessions"
	"ccs/sessions/claude"
)

// version is one state of a file of records, on its way to where a plan puts it.
type version struct {
	path string
	size int64
	// splice, if set, fits the lines to that place.
	splice *claude.Splice
}

func (e *Engine) keysOf(path string) (claude.Keys, error) {
	f, err := e.FS.Open(path)
	if err != nil {
		return claude.Keys{}, err
	}
	defer f.Close()
	return claude.KeysOf(f)
}

// lackingPart writes the lines of a version that none of the known files has.
func (e *Engine) lackingPart(v version, known []claude.Keys) part {
	return part{size: v.size, write: func(o *output) error {
		f, err := e.FS.Open(v.path)
		if err != nil {
			return err
		}
		defer f.Close()
		return sessions.Lines(f, 0, v.size, func(line sessions.Line) error {
			text := line.Text
			if v.splice != nil {
				var spliced strings.Builder
				_ = (&claude.Splicer{Splice: *v.splice}).Write(&spliced, text) // A builder takes anything.
				text = spliced.String()
			}
			for _, keys := range known {
				if !keys.Lacks(text) {
					return nil
				}
			}
			return linesPart(text).write(o)
		})
	}}
}

// mergedParts writes the first version whole, and after it the lines that each further one adds.
func (e *Engine) mergedParts(versions []version) ([]part, error) {
	first := versions[0]
	parts := []part{e.filePart(first.path, 0, first.size, first.splice)}
	var known []claude.Keys
	for i, v := range versions[1:] {
		keys, err := e.keysOf(versions[i].path)
		if err != nil {
			return nil, err
		}
		known = append(known, keys)
		parts = append(parts, e.lackingPart(v, known))
	}
	return parts, nil
}
