package claude_test

import (
	"fmt"
	"io/fs"
	"strings"
	"testing"

	. "ccs/internal/fixture"
	"ccs/sessions"
	"ccs/sessions/claude"
)

type filesInMemory map[string]string

func (files filesInMemory) Open(name string) (sessions.File, error) {
	content, exists := files[name]
	if !exists {
		return nil, fs.ErrNotExist
	}
	return sessions.InMemory(content), nil
}

func TestEditsThatTookEffect(t *testing.T) {
	at := func(second int) string { return fmt.Sprintf(`,"timestamp":"2026-01-01T00:00:%02dZ"`, second) }
	prompt := func(parent string, second int) string {
		return userLine("go on", `,"parentUuid":"`+parent+`"`+at(second))
	}
	call := func(id string, second int) string {
		input := `{"file_path":"/p/` + id + `","old_string":"a","new_string":"b","replace_all":true}`
		return `{"type":"assistant","message":{"content":[{"type":"tool_use","id":"` + id + `","name":"Edit","input":` + input + `}]}` +
			at(second) + "}\n"
	}
	edit := func(id string, second int, failed bool) string {
		return call(id, second) +
			fmt.Sprintf(`{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":%q,"is_error":%t}]}`+
				`,"toolUseResult":{}%s}`+"\n", id, failed, at(second))
	}
	s := claude.SessionAt(claude.Place{Folder: "-p", ID: "s"})
	s.Files = []string{"s/subagents/agent-1.jsonl", "s/subagents/agent-gone.jsonl"}
	s.Source = filesInMemory{
		s.Transcript(): prompt("x", 1) + edit("first", 2, false) + edit("failed", 3, true) + call("unanswered", 4) +
			prompt("y", 10) + edit("undone", 12, false) + prompt("y", 20) + edit("last", 22, false),
		s.PathOf(s.Files[0]): edit("first", 2, false) + edit("undone-too", 11, false) + edit("delegated", 21, false),
	}
	var got []string
	Must(t, s.Edits(func(e sessions.FileEdit) error {
		Equal(t, e.Edits[0], sessions.Edit{Old: "a", New: "b", All: true})
		got = append(got, fmt.Sprint(e.File, " ", e.Turn, e.FromSubagent, e.Rewound))
		return nil
	}))
	Equal(t, strings.Join(got, ", "),
		"/p/first 1 false false, /p/undone-too 2 true true, /p/undone 2 false true, /p/delegated 3 true false, /p/last 3 false false")
}
