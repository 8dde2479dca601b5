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
	t.File(t.Place().Sidecar()+"/"+claude.TitleFile, `{"customTitle":`+quote(title)+`,"by":"user","at":"`+t.timestamp()+`"}`)
	return t.Meta("custom-title", `"customTitle":`+quote(title)).Meta("agent-name", `"agentName":`+quote(title))
}

// File adds a file, by its path in the data dir.
func (t *Transcript) File(name, content string) *Transcript {
	t.files[name] = content
	return t
}

// Bash runs a command.
func (t *Transcript) Bash(command, output string) *Transcript {
	id := t.callBash(command)
	return t.succeed(id, output, `{"stdout":`+quote(output)+`,"stderr":"","interrupted":false,"isImage":false}`)
}

func (t *Transcript) callBash(command string) (id string) {
	return t.Call("Bash", `{"command":`+quote(command)+"}")
}

// BashFails runs a command that exits with an error.
func (t *Transcript) BashFails(command, output string) *Transcript {
	const failed = true
	id := t.callBash(command)
	output = "Exit code 1\n" + output
	return t.Result(id, output, quote("Error: "+output), failed)
}

// Persisted runs a command whose output the client saves to a file of its own.
func (t *Transcript) Persisted(home claude.Home, command, output string) *Transcript {
	name := fmt.Sprintf("%s/%s/b%08x.txt", t.Place().Sidecar(), claude.ToolResultsDir, t.random.Uint32())
	t.File(name, output)

	preview := output[:min(len(output)/2, 2000)]
	notice := fmt.Sprintf("<persisted-output>\nOutput too large (%dKB). Full output saved to: %s\n\nPreview:\n%s\n</persisted-output>",
		len(output)/1024, home.Path(name), preview)
	id := t.callBash(command)
	return t.succeed(id, notice, `{"stdout":"","persistedOutputPath":`+quote(home.Path(name))+"}")
}

// Read reads a file of the project.
func (t *Transcript) Read(name, content string) *Transcript { return t.read(name, content, content) }

// readNumbered is Read with each line's number before it, as the client shows a file to the model.
func (t *Transcript) readNumbered(name, content string) *Transcript {
	var shown strings.Builder
	for i, line := range strings.Split(content, "\n") {
		fmt.Fprintf(&shown, "%6d→%s\n", i+1, line)
	}
	return t.read(name, content, shown.String())
}

func (t *Transcript) read(name, content, shown string) *Transcript {
	file := quote(anypath.Join(t.Dir, name))
	id := t.Call("Read", `{"file_path":`+file+"}")
	return t.succeed(id, shown, `{"type":"text","file":{"filePath":`+file+`,"content":`+quote(content)+"}}")
}

// Edit replaces oldText with newText in a file of the project, whose whole content was original.
func (t *Transcript) Edit(name, original, oldText, newText string) *Transcript {
	file := quote(anypath.Join(t.Dir, name))
	id := t.Call("Edit", fmt.Sprintf(`{"file_path":%s,"old_string":%s,"new_string":%s}`, file, quote(oldText), quote(newText)))
	detail := fmt.Sprintf(`{"filePath":%s,"oldString":%s,"newString":%s,"originalFile":%s}`,
		file, quote(oldText), quote(newText), quote(original))
	return t.succeed(id, "Updated "+name, detail)
}

// Create writes a new file of the project.
func (t *Transcript) Create(name, content string) *Transcript {
	file := quote(anypath.Join(t.Dir, name))
	id := t.Call("Write", `{"file_path":`+file+`,"content":`+quote(content)+"}")
	return t.succeed(id, "Created "+name, `{"type":"create","filePath":`+file+`,"content":`+quote(content)+"}")
}

// Checkpoint records a file's content for /rewind.
func (t *Transcript) Checkpoint(name, content string) *Transcript {
	backupName := fmt.Sprintf("%016x@v1", text.Hash(name))
	t.File(claude.CheckpointsDir+"/"+t.ID+"/"+backupName, content)

	parentDir := anypath.Join(t.Dir, strings.TrimPrefix(path.Dir(name), "."))
	backup := fmt.Sprintf(`{"backupFileName":%q,"version":1,"backupTime":%q,"realParentDir":%s}`,
		backupName, t.timestamp(), quote(parentDir))
	snapshot := fmt.Sprintf(`{"messageId":%q,"trackedFileBackups":{%s:%s}}`, t.parentUUID, quote(name), backup)
	const format = `{"type":"file-history-snapshot","messageId":%q,"snapshot":%s,"isSnapshotUpdate":false}` + "\n"
	return t.Raw(fmt.Sprintf(format, t.parentUUID, snapshot))
}

// Todos replaces the task list. done says how many of the tasks, from the first, are completed.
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
	id := t.Call("TodoWrite", `{"todos":`+list+"}")
	return t.succeed(id, "Todos updated", `{"newTodos":`+list+"}")
}

// Agent hands a task to a subagent. work adds the subagent's steps, which come between the task and the report.
func (t *Transcript) Agent(task, report string, work func(agent *Transcript)) *Transcript {
	id := t.Call("Agent", `{"description":`+quote(text.OneLine(task, 40))+`,"prompt":`+quote(task)+"}")
	agent := &Transcript{
		ID:         t.ID,
		Dir:        t.Dir,
		Branch:     t.Branch,
		Model:      "claude-haiku-4-5-20251001",
		Version:    t.Version,
		Entrypoint: t.Entrypoint,
		Now:        t.Now,
		agentID:    fmt.Sprintf("a%016x", t.random.Uint64()),
		files:      t.files,
		random:     t.random,
	}
	agent.Prompt(task)
	work(agent)
	agent.Reply(report)
	t.agents = append(t.agents, agent)
	t.Now = agent.Now
	return t.succeed(id, report, `{"status":"completed","agentId":"`+agent.agentID+`"}`)
}

// Compact does what /compact does.
func (t *Transcript) Compact(summary string) *Transcript {
	before := t.parentUUID
	t.parentUUID = ""
	t.Record("system", `"logicalParentUuid":`+quote(before)+`,"subtype":"compact_boundary","content":"Conversation compacted"`)
	return t.User(quote(summary), `,"isCompactSummary":true`)
}

// RewindTo makes the next record a child of an earlier message, as /rewind does.
func (t *Transcript) RewindTo(uuid string) *Transcript {
	t.parentUUID = uuid
	return t
}

// Screenshot appends a prompt with a pasted image, given as base64.
func (t *Transcript) Screenshot(prompt, png string) *Transcript {
	imageBlock := `{"type":"image","source":{"type":"base64","media_type":"image/png","data":"` + png + `"}}`
	return t.User("["+textBlock(prompt)+","+imageBlock+"]", "")
}

// ResultBlocks runs a command whose result is the given content blocks, as JSON.
func (t *Transcript) ResultBlocks(blocks string) *Transcript {
	id := t.callBash("run")
	return t.User(`[{"type":"tool_result","tool_use_id":"`+id+`","content":[`+blocks+"]}]", `,"toolUseResult":{}`)
}

// ContinuedIn records that the session went on under another id.
func (t *Transcript) ContinuedIn(id string) *Transcript {
	return t.Meta("continued-in", `"timestamp":`+quote(t.timestamp())+`,"continuedInSessionId":`+quote(id))
}

// Commit commits all changes with a message of one line. hash is the one that git reports.
func (t *Transcript) Commit(hash, subject string) *Transcript {
	command := "git add -A && git commit -m \"$(cat <<'EOF'\n" + subject + "\nEOF\n)\""
	return t.Bash(command, fmt.Sprintf("[%s %s] %s\n 1 file changed, 1 insertion(+)", t.Branch, hash, subject))
}
