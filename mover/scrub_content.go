package mover

import (
	"fmt"
	"io"

	"ccs/sessions"
	"ccs/sessions/claude"
)

// writeScrubbed writes the first size bytes of a file with a marker over each match. liveName tells what kind of file it is.
func (s *scrubPlanner) writeScrubbed(w io.Writer, name, liveName string, size int64) error {
	const largestDescription = 16 << 20
	return s.plan.engine.withFile(name, func(f sessions.File) error {
		content := io.NewSectionReader(f, 0, size)
		switch {
		case claude.HasRecordStructure(liveName):
			return s.writeScrubbedRecords(w, f, size, name)
		case claude.IsDescription(liveName) && size <= largestDescription:
			whole, err := io.ReadAll(content)
			if err != nil {
				return err
			}
			return s.writeScrubbedJSON(w, string(whole), name)
		default:
			_, err := s.matcher.Copy(w, content)
			return err
		}
	})
}

func (s *scrubPlanner) writeScrubbedRecords(w io.Writer, f sessions.File, size int64, name string) error {
	return sessions.Lines(f, 0, size, func(line sessions.Line) error { return s.writeScrubbedJSON(w, line.Text, name) })
}

// writeScrubbedJSON fails if the text is part of the object's structure. name is for that error.
func (s *scrubPlanner) writeScrubbedJSON(w io.Writer, object, name string) error {
	scrubbed, err := claude.ScrubLine(object, s.matcher.ReplaceString)
	if err != nil {
		return fmt.Errorf("%s: %w", s.matcher.ReplaceString(name), err)
	}
	_, err = io.WriteString(w, scrubbed)
	return err
}
