package sessions

import (
	"errors"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"
)

// State is the text of .claude.json. Its edits leave every other byte as it is.
type State string

func projectPath(dir string) string { return "projects." + gjson.Escape(dir) }

// Project is a directory's entry (trust, MCP servers, allowed tools) as JSON, or nothing.
func (s State) Project(dir string) string { return gjson.Get(string(s), projectPath(dir)).Raw }

// WithProject sets a directory's entry, or removes it if the entry is empty.
func (s State) WithProject(dir, entry string) (State, error) {
	if !gjson.Valid(string(s)) {
		return s, errors.New(".claude.json is not valid JSON")
	}
	if entry == "" {
		edited, err := sjson.Delete(string(s), projectPath(dir))
		return State(edited), err
	}
	edited, err := sjson.SetRaw(string(s), projectPath(dir), entry)
	return State(edited), err
}
