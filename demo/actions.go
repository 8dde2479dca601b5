package demo

import (
	"fmt"
	"path"
	"strings"

	"ccs/internal/anypath"
	"ccs/internal/text"
	"ccs/sessions/claude"
)

// Title appends the title that the client's model gave.
func (t *Transcript) Title(title string) *Transcript {
	return t.Meta("ai-title", `"aiTitle":`+quote(title))
}

// Rename does what /rename does.
func (t *Transcript) Rename(title string) *Transcript {
	t.File(t.Place().Sidecar()+"/"+claude.TitleFile, `{"customTitle":`+quote(title)+`,"by":"user","at":"`+t.stamp()+`"}`)
	return t.Meta("custom-title", `"customTitle":`+quote(title)).Meta("agent-name", `"agentName":`+quote(title))
}

// File adds a file, by its path in the data dir.
func (t *Transcript) File(name, content string) *Transcript {
	t.files[name] = content
	return t
}

// Bash runs a command.
func (t *Transcript) Bash(command, output string) *Transcript {
	id := t.Call("Bash", `{"command":`+quote(command)+"}")
	return t.Result(id, output, `{"stdout":`+quote(output)+`,"stderr":"","interrupted":false,"isImage":false}`, false)
}

// BashFails runs a command that exits with an error.
func (t *Transcript) BashFails(command, output string) *Transcript {
	output = "Exit code 1\n" + output
	return t.Result(t.Call("Bash", `{"command":`+quote(command)+"}"), output, quote("Error: "+output), true)
}

// Persisted runs a command whose output the client saves to a file of its own.
func (t *Transcript) Persisted(home claude.Home, command, output string) *Transcript {
	name := fmt.Sprintf("%s/%s/b%08x.txt", t.Place().Sidecar(), claude.ToolResultsDir, t.random.Uint32())
	text := fmt.Sprintf("<persisted-output>\nOutput too large (%dKB). Full output saved to: %s\n\nPreview:\n%s\n</persisted-output>",
		len(output)>>10, home.Path(name), output[:min(len(output)/2, 2000)])
	id := t.File(name, output).Call("Bash", `{"command":`+quote(command)+"}")
	return t.Result(id, text, `{"stdout":"","persistedOutputPath":`+quote(home.Path(name))+"}", false)
}

// Read reads a file of the project.
func (t *Transcript) Read(name, content string) *Transcript {
	file := quote(anypath.Join(t.Dir, name))
	id := t.Call("Read", `{"file_path":`+file+"}")
	return t.Result(id, content, `{"type":"text","file":{"filePath":`+file+`,"content":`+quote(content)+"}}", false)
}

// Edit replaces text in a file of the project whose content was original.
func (t *Transcript) Edit(name, original, old, with string) *Transcript {
	file := quote(anypath.Join(t.Dir, name))
	id := t.Call("Edit", `{"file_path":`+file+`,"old_string":`+quote(old)+`,"new_string":`+quote(with)+"}")
	return t.Result(id, "Updated "+name, `{"filePath":`+file+`,"oldString":`+quote(old)+`,"newString":`+quote(with)+
		`,"originalFile":`+quote(original)+"}", false)
}

// Create writes a new file of the project.
func (t *Transcript) Create(name, content string) *Transcript {
	file := quote(anypath.Join(t.Dir, name))
	id := t.Call("Write", `{"file_path":`+file+`,"content":`+quote(content)+"}")
	return t.Result(id, "Created "+name, `{"type":"create","filePath":`+file+`,"content":`+quote(content)+"}", false)
}

// Checkpoint records a file's content for /rewind.
func (t *Transcript) Checkpoint(name, content string) *Transcript {
	stored := fmt.Sprintf("%016x@v1", text.Hash(name))
	backup := fmt.Sprintf(`{"backupFileName":%q,"version":1,"backupTime":%q,"realParentDir":%s}`,
		stored, t.stamp(), quote(anypath.Join(t.Dir, strings.TrimPrefix(path.Dir(name), "."))))
	t.File(claude.CheckpointsDir+"/"+t.ID+"/"+stored, content)
	return t.Raw(fmt.Sprintf(`{"type":"file-history-snapshot","messageId":%q,"snapshot":{"messageId":%[1]q,"trackedFileBackups":{%s:%s}},"isSnapshotUpdate":false}`+"\n",
		t.parent, quote(name), backup))
}

// Todos replaces the task list. The first done of the tasks are completed.
func (t *Transcript) Todos(done int, tasks ...string) *Transcript {
	items := make([]string, len(tasks))
	for i, task := range tasks {
		status := "pending"
		if i < done {
			status = "completed"
		}
		items[i] = fmt.Sprintf(`{"content":%s,"status":%q,"activeForm":%[1]s}`, quote(task), status)
	}
	list := "[" + strings.Join(items, ",") + "]"
	return t.Result(t.Call("TodoWrite", `{"todos":`+list+"}"), "Todos updated", `{"newTodos":`+list+"}", false)
}

// Agent delegates to a subagent, whose own transcript work writes.
func (t *Transcript) Agent(task, report string, work func(agent *Transcript)) *Transcript {
	id := t.Call("Agent", `{"description":`+quote(text.OneLine(task, 40))+`,"prompt":`+quote(task)+"}")
	agent := &Transcript{
		ID: t.ID, Dir: t.Dir, Branch: t.Branch, Model: "claude-haiku-4-5-20251001", Version: t.Version, Entrypoint: t.Entrypoint,
		Now: t.Now, agentID: fmt.Sprintf("a%016x", t.random.Uint64()), files: t.files, random: t.random,
	}
	work(agent.Prompt(task))
	t.agents, t.Now = append(t.agents, agent.Reply(report)), agent.Now
	return t.Result(id, report, `{"status":"completed","agentId":"`+agent.agentID+`"}`, false)
}

// Compact does what /compact does.
func (t *Transcript) Compact(summary string) *Transcript {
	before := t.parent
	t.parent = ""
	t.Record("system", `"logicalParentUuid":`+quote(before)+`,"subtype":"compact_boundary","content":"Conversation compacted"`)
	return t.User(quote(summary), `,"isCompactSummary":true`)
}

// RewindTo makes the next record a child of an earlier message, as /rewind does.
func (t *Transcript) RewindTo(uuid string) *Transcript {
	t.parent = uuid
	return t
}

// Screenshot appends a prompt with a pasted image, given as base64.
func (t *Transcript) Screenshot(text, png string) *Transcript {
	return t.User(`[{"type":"text","text":`+quote(text)+`},{"type":"image","source":{"type":"base64","media_type":"image/png","data":"`+png+`"}}]`, "")
}

// ResultBlocks runs a command whose result is the given content blocks, as JSON.
func (t *Transcript) ResultBlocks(blocks string) *Transcript {
	return t.User(`[{"type":"tool_result","tool_use_id":"`+t.Call("Bash", `{"command":"run"}`)+`","content":[`+blocks+"]}]", `,"toolUseResult":{}`)
}
