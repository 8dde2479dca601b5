// Package summary says what happened in a session: by rules that only quote it, or through a model.
package summary

import (
	"cmp"
	"slices"
	"strings"

	"ccs/internal/redact"
	"ccs/internal/text"
	"ccs/sessions"
)

// Version changes with the rules, so that cached evidence is gathered again.
const Version = 2

// The evidence stays this small however long the session is.
const (
	mostFiles     = 200
	mostTasks     = 100
	mostDecisions = 10
	mostTurns     = 200
	mostOpenCalls = 64
	keptReply     = 16 << 10
	quoteLength   = 280
)

// Evidence is what a transcript has said so far. It is cached, and takes in new lines as they come.
type Evidence struct {
	First, Compacted string
	// CompactedAfter is the turn after which Compacted was written.
	CompactedAfter int
	// Command is a slash command that the model has not worked on, as it never does on most.
	Command string
	// Last is the latest turn that is not rewound, and Turn counts the prompts.
	Last  Turn
	Turn  int
	Forks []fork

	Tasks     []sessions.Task
	Files     []touched
	Decisions []decision
	Open      []call
}

// Turn is a prompt and how it ended.
type Turn struct {
	Prompt, Reply string
	// Stop is what came after the last reply, if the turn did not end with one.
	Stop, Failure string
}

type fork struct {
	Follows uint64
	Turn    int
}

type touched struct {
	Path    string
	Created bool
}

type decision struct {
	Text string
	Turn int
}

type call struct {
	ID, Tool, Argument string
	Action             sessions.Action
	// File is set for an edit of one of the project's files.
	File  string
	Todos []sessions.Task
	Task  *sessions.Task
	Plan  string
}

// quote masks before it cuts, since half a secret would no longer look like one.
func quote(content string, limit int) string {
	return text.OneLine(new(redact.Masker).Mask(text.Printable(content[:min(len(content), 8*limit+4096)])), limit)
}

func lastOf[T any](list []T, most int) []T { return list[max(0, len(list)-most):] }

// Read takes in f[from:to].
func (v *Evidence) Read(f sessions.Transcript, from, to int64) error {
	return f.Messages(from, to, sessions.ReadOptions{}, func(e sessions.Message) error {
		switch {
		case e.Kind == sessions.ToolCall:
			v.takeCall(e)
		case e.Kind == sessions.ToolResult:
			v.takeResult(e)
		case !e.FromSubagent:
			v.takeMessage(e)
		}
		return nil
	})
}

func (v *Evidence) takeMessage(e sessions.Message) {
	switch e.Kind {
	case sessions.Prompt:
		if e.StartsTurn {
			v.startTurn(e.Follows)
		}
		v.Last = Turn{Prompt: quote(e.Gist, quoteLength), Stop: "The last prompt has no reply."}
		if v.Command = ""; v.First == "" || v.First[0] == '/' && !strings.Contains(v.First, " ") {
			v.First = v.Last.Prompt // A bare command, such as /init, says little about a session.
		}
	case sessions.Command:
		v.Command = quote(e.Text, quoteLength)
	case sessions.Reply:
		v.answerCommand()
		v.Last.Reply, v.Last.Stop, v.Last.Failure = strings.Clone(lastLines(e.Text)), "", ""
		for _, text := range decisionsIn(e.Text) {
			v.decide(text)
		}
	case sessions.Compaction:
		v.Compacted = strings.Clone(e.Text[:min(len(e.Text), 2*keptReply)])
		v.CompactedAfter = v.Turn
	case sessions.Notice:
		switch e.Stop {
		case sessions.Interrupted:
			v.Last.Stop, v.Last.Failure = "The last turn was interrupted.", ""
		case sessions.StoppedByError:
			v.Last.Stop, v.Last.Failure = "The last turn ended with an error.", quote(e.Text, quoteLength)
		}
	}
}

// lastLines keeps the start and the end of a very long reply, which are what a summary quotes.
func lastLines(reply string) string {
	if len(reply) <= keptReply {
		return reply
	}
	return strings.ToValidUTF8(reply[:keptReply/4]+"\n\n---\n\n"+reply[len(reply)-keptReply*3/4:], "")
}

// answerCommand takes a slash command for the prompt, once the model turns out to work on it.
func (v *Evidence) answerCommand() {
	if v.Command != "" && v.Last.Stop == "" && !strings.HasPrefix(v.Command, "!") {
		v.Last, v.First = Turn{Prompt: v.Command}, cmp.Or(v.First, v.Command)
	}
	v.Command = ""
}

// startTurn forgets what was decided in turns that this one rewinds.
func (v *Evidence) startTurn(follows uint64) {
	v.Turn++
	if i := slices.IndexFunc(v.Forks, func(f fork) bool { return f.Follows == follows }); i >= 0 && follows != 0 {
		v.Decisions = slices.DeleteFunc(v.Decisions, func(d decision) bool { return d.Turn >= v.Forks[i].Turn })
		v.Forks = v.Forks[:i]
	}
	v.Forks = lastOf(append(v.Forks, fork{follows, v.Turn}), mostTurns)
}

func (v *Evidence) decide(text string) {
	text = quote(text, quoteLength)
	if !slices.ContainsFunc(v.Decisions, func(d decision) bool { return d.Text == text }) {
		v.Decisions = lastOf(append(v.Decisions, decision{text, v.Turn}), mostDecisions)
	}
}

func (v *Evidence) takeCall(e sessions.Message) {
	c := call{ID: strings.Clone(e.CallID), Tool: text.OneLine(e.Name, 60)}
	if !e.Call.ClientsOwn {
		c.File = strings.Clone(e.Call.EditedFile())
	}
	if !e.FromSubagent {
		c.Action, c.Todos, c.Task, c.Plan = e.Call.Action, e.Call.Todos, e.Call.Task, e.Call.Plan
		v.answerCommand()
		argument := e.Call.Argument
		c.Argument, v.Last.Stop, v.Last.Failure = strings.Clone(argument[:min(len(argument), 1024)]), "The last turn stopped in the middle of its work.", ""
	}
	v.Open = lastOf(append(v.Open, c), mostOpenCalls)
}

func (v *Evidence) takeResult(e sessions.Message) {
	i := slices.IndexFunc(v.Open, func(c call) bool { return c.ID == e.CallID })
	if i < 0 {
		return
	}
	c := v.Open[i]
	v.Open = slices.Delete(v.Open, i, i+1)
	switch {
	case e.FromSubagent && e.Result.Unsuccessful:
	case e.Result.Declined:
		what := "a call of " + c.Tool
		if c.Action == sessions.ProposesPlan {
			what = "a plan"
		}
		if e.Result.Reason != "" {
			v.decide("The user turned down " + what + ": " + e.Result.Reason)
		}
	case e.Result.Unsuccessful:
		v.Last.Failure = c.Tool + " " + quote(c.Argument, 80) + " failed: " + quote(e.Text, 200)
	case c.File != "":
		if !slices.ContainsFunc(v.Files, func(f touched) bool { return f.Path == c.File }) {
			v.Files = lastOf(append(v.Files, touched{c.File, e.Result.CreatedFile}), mostFiles)
		}
	case c.Todos != nil:
		v.replaceTodos(c.Todos)
	case c.Task != nil:
		v.updateTask(*c.Task, e.Result.NewTaskID)
	case c.Plan != "":
		v.decide("The user approved the plan “" + strings.TrimPrefix(c.Plan, "Plan: ") + "”")
	case c.Action == sessions.AsksUser:
		for _, answer := range e.Result.Answers {
			v.decide(answer.Question + " → " + answer.Answer)
		}
	}
}

// replaceTodos keeps what earlier lists completed.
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
			v.Tasks[i].Subject, v.Tasks[i].Status = cmp.Or(change.Subject, task.Subject), cmp.Or(change.Status, task.Status)
			return
		}
	}
}
