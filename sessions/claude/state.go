package claude

import (
	"errors"
	"strings"

	"ccs/internal/anypath"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"
)

// State is the text of .claude.json. Its edits leave every other byte as it is.
type State string

// projectPath is the JSON path of a directory's entry. The client's keys for Windows directories have forward slashes.
// Older ones have backslashes, and the case of either can differ from that of the directory.
func (s State) projectPath(dir string) string {
	if !anypath.IsWindowsPath(dir) {
		return "projects." + gjson.Escape(dir)
	}
	key := anypath.Slashed(dir)
	gjson.Get(string(s), "projects").ForEach(func(present, _ gjson.Result) bool {
		if strings.EqualFold(anypath.Slashed(present.Str), anypath.Slashed(dir)) {
			key = present.Str
		}
		return present.Str != anypath.Slashed(dir) // The client's own spelling wins.
	})
	return "projects." + gjson.Escape(key)
}

// Project is a directory's entry (trust, MCP servers, allowed tools) as JSON, or nothing.
func (s State) Project(dir string) string { return gjson.Get(string(s), s.projectPath(dir)).Raw }

// WithProject sets a directory's entry, or removes it if the entry is empty.
func (s State) WithProject(dir, entry string) (State, error) {
	if !gjson.Valid(string(s)) {
		return s, errors.New(".claude.json is not valid JSON")
	}
	if entry == "" {
		edited, err := sjson.Delete(string(s), s.projectPath(dir))
		return State(edited), err
	}
	edited, err := sjson.SetRaw(string(s), s.projectPath(dir), entry)
	return State(edited), err
}

const serversKey = "mcpServers"

// Server is the entry of an MCP server that the user has for all projects, as JSON, or nothing.
func (s State) Server(name string) string {
	return gjson.Get(string(s), serversKey+"."+gjson.Escape(name)).Raw
}

// WithServer sets such an entry, or removes it if the entry is empty.
func (s State) WithServer(name, entry string) (State, error) {
	if !gjson.Valid(string(s)) || !gjson.Parse(string(s)).IsObject() {
		return s, errors.New("it is not a valid JSON object")
	}
	path := serversKey + "." + gjson.Escape(name)
	object := strings.TrimSpace(string(s))
	var edited string
	var err error
	switch {
	case entry != "":
		edited, err = sjson.SetRaw(object, path, entry)
	case s.Server(name) != "" && len(gjson.Get(object, serversKey).Map()) == 1:
		edited, err = sjson.Delete(object, serversKey)
	default:
		edited, err = sjson.Delete(object, path)
	}
	return State(strings.Replace(string(s), object, edited, 1)), err
}
