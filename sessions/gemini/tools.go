package gemini

import (
	"cmp"
	"slices"
	"strings"

	"ccs/internal/anypath"
	"ccs/internal/rawjson"
	"ccs/sessions"
)

// The tools that are named in more than one place.
const (
	shellTool   = `"run_shell_command"`
	replaceTool = `"replace"`
	writeTool   = `"write_file"`
	readTool    = `"read_file"`
	todosTool   = `"write_todos"`
)

// argumentKeys are the inputs that best say what a call does, most telling first.
var argumentKeys = []string{"file_path", "absolute_path", "command", "pattern", "query", "prompt", "dir_path", "path", "fact", "name"}

// describeCall says what a call of one of the client's tools does.
func (d *decoder) describeCall(c *toolCall) sessions.Call {
	call := sessions.Call{Argument: argumentOf(c.args).TextIn(&d.scratch)}
	switch c.name {
	case replaceTool, writeTool:
		call.Action = sessions.EditsFile
		call.File = c.args.Get("file_path").Text()
		if c.name == writeTool {
			call.Form = sessions.WritesWhole
		}
		if !d.options.OnlyText {
			call.Edits = d.editsIn(c.args)
		}
	case readTool:
		call.Action = sessions.ReadsFile
		call.File = cmp.Or(c.args.Get("file_path"), c.args.Get("absolute_path")).Text()
	case shellTool:
		call.Action = sessions.RunsCommand
	case todosTool:
		call.Action = sessions.ChangesTasks
		call.Todos = todosIn(c.args)
	case `"exit_plan_mode"`:
		call.Action = sessions.ProposesPlan
	case `"ask_user"`:
		call.Action = sessions.AsksUser
		call.Questions = questionsIn(c.args)
	}
	call.ClientsOwn = strings.Contains(anypath.Slashed(call.File), "/.gemini/"+projectsDir+"/")
	// This comes last, so that the input gets only the scratch memory that nothing above has used.
	call.Input = sessions.NewInput(string(cmp.Or(c.args, "{}")), d.scratch)
	return call
}

// argumentOf picks the input that says most about a call.
func argumentOf(args rawjson.Value) (best rawjson.Value) {
	bestRank := len(argumentKeys)
	args.Members(func(key string, v rawjson.Value) {
		if rank := slices.Index(argumentKeys[:bestRank], key); rank >= 0 && v.IsString() && v != `""` {
			best, bestRank = v, rank
		}
	})
	return best
}

func (d *decoder) editsIn(args rawjson.Value) []sessions.Edit {
	var edit sessions.Edit
	args.Members(func(key string, v rawjson.Value) {
		switch key {
		case "old_string":
			edit.Old = v.TextIn(&d.scratch)
		case "new_string", "content":
			edit.New = v.TextIn(&d.scratch)
		case "allow_multiple":
			edit.All = v == "true"
		case "expected_replacements":
			edit.All = v.Count() > 1
		}
	})
	if edit.Old == "" && edit.New == "" {
		return nil
	}
	return []sessions.Edit{edit}
}

// todosIn reads a new task list. It is never nil, since an empty list replaces the old one too.
func todosIn(args rawjson.Value) []sessions.Task {
	todos := []sessions.Task{}
	args.Get("todos").Items(func(todo rawjson.Value) {
		if status := todo.Get("status"); status != `"cancelled"` {
			todos = append(todos, sessions.Task{Subject: todo.Get("description").TextCopy(), Status: status.TextCopy()})
		}
	})
	return todos
}

func questionsIn(args rawjson.Value) (questions []sessions.Question) {
	args.Get("questions").Items(func(item rawjson.Value) {
		question := sessions.Question{Text: item.Get("question").TextCopy()}
		item.Get("options").Items(func(option rawjson.Value) {
			question.Choices = append(question.Choices, option.Get("label").TextCopy())
		})
		questions = append(questions, question)
	})
	return questions
}
