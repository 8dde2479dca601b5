//go:build linux

package main

import (
	"encoding/json"
	"io/fs"
	"path/filepath"
	"strings"
)

// The ranking benchmark reads transcripts without ccs's parser, so that what the parser misses still counts as a right answer.

// record is the part of a transcript's line that the benchmark needs.
type record struct {
	Type    string `json:"type"`
	Message struct {
		Content json.RawMessage `json:"content"`
	} `json:"message"`
}

// block is a tool call, a tool result or another part of a message.
type block struct {
	Type  string `json:"type"`
	ID    string `json:"id"`
	Input struct {
		Command string `json:"command"`
	} `json:"input"`
	CallID  string          `json:"tool_use_id"`
	Content json.RawMessage `json:"content"`
	IsError bool            `json:"is_error"`
}

const (
	callBlock   = "tool_use"
	resultBlock = "tool_result"
)

// parseLine returns a line's type and its message's blocks. A line of another shape has none.
func parseLine(line []byte) (recordType string, blocks []block) {
	var r record
	_ = json.Unmarshal(line, &r)
	_ = json.Unmarshal(r.Message.Content, &blocks)
	return r.Type, blocks
}

// textsIn returns every string value in some JSON. Anything else is one text.
func textsIn(raw []byte) []string {
	var value any
	if json.Unmarshal(raw, &value) != nil {
		return []string{string(raw)}
	}
	return appendTexts(nil, value)
}

func appendTexts(texts []string, value any) []string {
	switch value := value.(type) {
	case string:
		texts = append(texts, value)
	case []any:
		for _, element := range value {
			texts = appendTexts(texts, element)
		}
	case map[string]any:
		for _, member := range value {
			texts = appendTexts(texts, member)
		}
	}
	return texts
}

// sessionFile is a transcript, or a file in a session's own folder.
type sessionFile struct {
	sessionID string
	// path is relative to the projects folder.
	path string
}

func listSessionFiles(projects string) []sessionFile {
	var files []sessionFile
	check(filepath.WalkDir(projects, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		relative := must(filepath.Rel(projects, path))
		parts := strings.Split(relative, "/")
		if len(parts) > 1 {
			files = append(files, sessionFile{sessionID: strings.TrimSuffix(parts[1], ".jsonl"), path: relative})
		}
		return nil
	}))
	return files
}
