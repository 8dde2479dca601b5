package claude

import (
	"path"
	"slices"
	"strings"

	"ccs/internal/anypath"
	"ccs/internal/rawjson"
	"ccs/internal/text"
	"ccs/sessions"
)

// argumentKeys are the inputs that best say what a call does, most telling first.
var argumentKeys = []string{
	"file_path", "notebook_path", "command", "pattern", "url", "query", "subject", "description", "path", "skill",
	"prompt", "plan", "question",
}

// describeCall says what a call of one of the client's tools does.
func (r *Record) describeCall(tool string, input rawjson.Value) sessions.Call {
	call := sessions.Call{Input: sessions.NewInput(string(input), r.scratch)}
	call.Argument = argumentOf(input, &call.Input)
	switch tool {
	case "Edit", "MultiEdit":
		call.Action = sessions.EditsFile
		call.File = input.Get("file_path").Text()
	case "Write":
		call.Action = sessions.EditsFile
		call.Form = sessions.WritesWhole
		call.File = input.Get("file_path").Text()
	case "NotebookEdit":
		call.Action = sessions.EditsFile
		call.Form = sessions.ChangesPart
		call.File = input.Get("notebook_path").Text()
	case "Read":
		call.Action = sessions.ReadsFile
		call.File = input.Get("file_path").Text()
	case "Bash":
		call.Action = sessions.RunsCommand
	case "TodoWrite":
		call.Action = sessions.ChangesTasks
		call.Todos = todosIn(input)
	case "TaskCreate", "TaskUpdate":
		call.Action = sessions.ChangesTasks
		call.Task = &sessions.Task{
			ID:      idIn(input.Get("taskId")),
			Subject: input.Get("subject").TextCopy(),
			Status:  input.Get("status").TextCopy(),
		}
	case "ExitPlanMode":
		call.Action = sessions.ProposesPlan
		call.Plan = strings.Clone(text.Heading(input.Get("plan").Text()))
	case "AskUserQuestion":
		call.Action = sessions.AsksUser
		call.Questions = questionsIn(input)
		if len(call.Questions) > 0 {
			call.Argument = call.Questions[0].Text
		}
	}
	call.ClientsOwn = call.File != "" && r.isClientsOwn(call.File)
	if call.EditedFile() != "" && !r.options.OnlyText {
		call.Edits = editsIn(input, &call.Input)
	}
	return call
}

// isClientsOwn recognises a plan or a memory file by the shape of its path, since the data dir can be anywhere and have any name.
func (r *Record) isClientsOwn(file string) bool {
	file = anypath.Slashed(file)
	slug := r.slug.Text()
	isPlan := strings.Contains(file, "/.claude/"+PlansDir+"/") || slug != "" && strings.Contains(file, "/"+PlansDir+"/"+slug)

	owner, _, inMemory := strings.Cut(file, "/memory/")
	folder := path.Base(owner)
	isProjectFolder := strings.HasPrefix(folder, "-") || strings.Index(folder, "--") == 1 // As for /home/me, or for C:\Users.
	isMemory := inMemory && isProjectFolder && path.Base(path.Dir(owner)) == ProjectsDir
	return isPlan || isMemory
}

func questionsIn(input rawjson.Value) (questions []sessions.Question) {
	input.Get("questions").Items(func(item rawjson.Value) {
		question := sessions.Question{Text: item.Get("question").TextCopy()}
		item.Get("options").Items(func(option rawjson.Value) {
			question.Choices = append(question.Choices, option.Get("label").TextCopy())
		})
		questions = append(questions, question)
	})
	return questions
}

// todosIn reads a new task list. It is never nil, since an empty list replaces the old one too.
func todosIn(input rawjson.Value) []sessions.Task {
	todos := []sessions.Task{}
	input.Get("todos").Items(func(todo rawjson.Value) {
		todos = append(todos, sessions.Task{Subject: todo.Get("content").TextCopy(), Status: todo.Get("status").TextCopy()})
	})
	return todos
}

// idIn copies an id, which may be a JSON string or a number.
func idIn(v rawjson.Value) string { return strings.Clone(strings.Trim(string(v), `"`)) }

// argumentOf picks the input that says most about a call.
func argumentOf(input rawjson.Value, texts *sessions.Input) string {
	var best rawjson.Value
	bestRank := len(argumentKeys)
	input.Members(func(key string, v rawjson.Value) {
		if rank := slices.Index(argumentKeys[:bestRank], key); rank >= 0 && v.IsString() && v != `""` {
			best, bestRank = v, rank
		}
	})
	if best != "" {
		return texts.Decode(best)
	}
	if id := input.Get("taskId").Text(); id != "" {
		return "#" + id + " " + input.Get("status").Text()
	}
	return ""
}

// editsIn reads the replacements of an editing tool, which gives one in its input or several under "edits".
func editsIn(input rawjson.Value, texts *sessions.Input) (edits []sessions.Edit) {
	add := func(change rawjson.Value) {
		var edit sessions.Edit
		change.Members(func(key string, v rawjson.Value) {
			switch key {
			case "old_string":
				edit.Old = texts.Decode(v)
			case "new_string", "content", "new_source":
				edit.New += texts.Decode(v)
			case "replace_all":
				edit.All = v == "true" || v == `"true"`
			}
		})
		if edit.Old != "" || edit.New != "" {
			edits = append(edits, edit)
		}
	}
	add(input)
	input.Get("edits").Items(add)
	return edits
}

// mattersToEdits rules out, without parsing them, most lines that a reader of edits has no use for.
// The searches start at a rare letter, which makes them several times faster.
func mattersToEdits(line string, awaitsResult func(string) bool) bool {
	switch {
	case awaitsResult(line):
		return true
	case strings.Contains(line, `UseResult":`):
		return false
	}
	return strings.Contains(line, `Edit"`) || strings.Contains(line, `Write"`) || strings.Contains(line, `"user"`)
}
