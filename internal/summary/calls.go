package summary

import (
	"cmp"
	"slices"
	"strings"

	"ccs/internal/text"
	"ccs/sessions"
)

// openCall is what is remembered of a tool call until its result shows whether it worked.
type openCall struct {
	ID, Tool, Argument string
	Action             sessions.Action
	// File is set for an edit of one of the project's files.
	File  string
	Todos []sessions.Task
	Task  *sessions.Task
	Plan  string
}

// addCall remembers a tool call until its result comes. Of a subagent's calls, only the files that they edit matter.
func (v *Evidence) addCall(m sessions.Message) {
	call := openCall{ID: strings.Clone(m.CallID), Tool: text.OneLine(m.Name, toolNameLength)}
	if !m.Call.ClientsOwn {
		call.File = strings.Clone(m.Call.EditedFile())
	}
	if !m.FromSubagent {
		call.Action = m.Call.Action
		call.Argument = strings.Clone(m.Call.Argument[:min(len(m.Call.Argument), argumentLength)])
		call.Todos = m.Call.Todos
		call.Task = m.Call.Task
		call.Plan = m.Call.Plan

		v.promoteCommand()
		v.Last.Stop = "The last turn stopped in the middle of its work."
		v.Last.Failure = ""
		v.Last.HitLimit = false
		v.Last.PlanDeclined = false
		v.Last.Waiting = waitingFor(m.Call)
		v.Recap = ""
		v.Topic.NoteWork()
	}
	v.Open = lastOf(append(v.Open, call), mostOpenCalls)
}

// addResult notes what came of a remembered call.
func (v *Evidence) addResult(m sessions.Message) {
	i := slices.IndexFunc(v.Open, func(call openCall) bool { return call.ID == m.CallID })
	if i < 0 {
		return
	}
	call := v.Open[i]
	v.Open = slices.Delete(v.Open, i, i+1)
	switch {
	case m.FromSubagent && m.Result.Unsuccessful:
		// A subagent's failures are not the session's.
	case m.Result.Declined:
		v.Last.PlanDeclined = call.Action == sessions.ProposesPlan
		// A refusal decides nothing. A question or a plan that was only waved away is still open.
		if m.Result.Reason != "" {
			v.Last.Waiting = nil
		}
	case m.Result.Unsuccessful:
		const argumentShown, errorShown = 80, 200
		v.Last.Failure = call.Tool + " " + quote(call.Argument, argumentShown) + " failed: " + quote(m.Text, errorShown)
	default:
		if call.Action == sessions.AsksUser || call.Action == sessions.ProposesPlan {
			v.Last.Waiting = nil
		}
		v.addSuccess(call, m.Result)
	}
}

// waitingFor says what a call needs from the user, as next steps.
func waitingFor(call sessions.Call) (steps []string) {
	if call.Plan != "" {
		steps = append(steps, "Last proposed: the plan “"+quote(strings.TrimPrefix(call.Plan, "Plan: "), quoteLength)+"”")
	}
	for _, question := range call.Questions {
		steps = append(steps, answerStep(question.Text, question.Choices))
	}
	return steps
}

// addSuccess notes the file, the tasks or the decision that a successful call brought about.
func (v *Evidence) addSuccess(call openCall, result sessions.Result) {
	switch {
	case call.File != "":
		if !slices.ContainsFunc(v.Files, func(f changedFile) bool { return f.Path == call.File }) {
			v.Files = lastOf(append(v.Files, changedFile{Path: call.File, Created: result.CreatedFile, Turn: v.Turn}), mostFiles)
		}
	case call.Todos != nil:
		v.rememberTasks()
		v.replaceTodos(call.Todos)
	case call.Task != nil:
		v.rememberTasks()
		v.updateTask(*call.Task, result.NewTaskID)
	case call.Plan != "":
		v.addDecision("The user approved the plan “" + strings.TrimPrefix(call.Plan, "Plan: ") + "”")
	case call.Action == sessions.AsksUser:
		for _, answer := range result.Answers {
			if !strings.Contains(answer.Answer, "?") { // A question in return decides nothing.
				v.addDecision(answer.Question + " → " + answer.Answer)
			}
		}
	}
}

// replaceTodos puts a new task list in place of the old one. Completed tasks that it no longer lists stay,
// and so do tasks with an id, which were never part of a list.
func (v *Evidence) replaceTodos(todos []sessions.Task) {
	for i := range todos {
		todos[i].Subject = quote(todos[i].Subject, quoteLength)
	}
	v.Tasks = slices.DeleteFunc(v.Tasks, func(old sessions.Task) bool {
		listed := slices.ContainsFunc(todos, func(t sessions.Task) bool { return t.Subject == old.Subject })
		return old.ID == "" && (listed || old.Status != sessions.TaskCompleted)
	})
	v.Tasks = lastOf(append(v.Tasks, todos...), mostTasks)
}

// updateTask changes the task that has the change's id. A change with no id creates a task, which gets newID.
func (v *Evidence) updateTask(change sessions.Task, newID string) {
	change.Subject = quote(change.Subject, quoteLength)
	if change.ID == "" {
		change.ID = newID
		v.Tasks = lastOf(append(v.Tasks, change), mostTasks)
		return
	}
	// Ids start again once a list is done, so the latest is meant.
	for i, task := range slices.Backward(v.Tasks) {
		if task.ID == change.ID {
			v.Tasks[i].Subject = cmp.Or(change.Subject, task.Subject)
			v.Tasks[i].Status = cmp.Or(change.Status, task.Status)
			return
		}
	}
}
