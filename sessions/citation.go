package sessions

import (
	"context"
	"path"
	"strings"
)

// ConversationFiles lists the files that have messages, starting with the transcript, whose name is empty.
func (s *Session) ConversationFiles() []string {
	files := []string{""}
	for _, name := range s.Files {
		if s.Format.Role(name).HasMessages() {
			files = append(files, name)
		}
	}
	return files
}

// FindCitation finds the line of the tool result that refers to a saved output, in any of the session's conversations.
// It passes over a file that cannot be read.
func (s *Session) FindCitation(ctx context.Context, output string) (file string, offset int64, found bool) {
	name := path.Base(output)
	options := ReadOptions{Lines: func(line string) bool { return strings.Contains(line, name) }, LinesByText: true}
	for _, file := range s.ConversationFiles() {
		t, err := s.OpenFile(file)
		if err != nil {
			continue
		}
		_ = t.Messages(0, t.Size(), options, func(m Message) error {
			if s.SavedOutputFile(m) != output {
				return ctx.Err()
			}
			offset, found = m.Offset, true
			return ErrStop
		})
		_ = t.Close()
		if found {
			return file, offset, true
		}
	}
	return "", 0, false
}
