package sessions

import "strings"

// Task is an item of the model's task list.
type Task struct {
	ID      string `json:"id,omitempty"`
	Subject string `json:"subject"`
	Status  string `json:"status"`
}

// The statuses of a task.
const (
	TaskInProgress = "in_progress"
	TaskCompleted  = "completed"
	TaskDeleted    = "deleted"
)

// Work is what a tool call does to the session's record of its work, if the call succeeds.
type Work struct {
	// Todos replaces the task list. It is nil for any other tool.
	Todos []Task `json:"todos"`
	// Task is created, or updated if it has an ID.
	Task *Task `json:"task,omitempty"`
	// Plan is the heading of a plan that is put to the user.
	Plan string `json:"plan,omitempty"`
	File string `json:"file,omitempty"`
}

// Work reads a tool call. The result outlives the line.
func (e Entry) Work() (w Work) {
	switch e.Name {
	case "TodoWrite":
		w.Todos = []Task{}
		e.detail.get("todos").items(func(todo value) {
			w.Todos = append(w.Todos, Task{Subject: todo.get("content").kept(), Status: todo.get("status").kept()})
		})
	case "TaskCreate", "TaskUpdate":
		w.Task = &Task{strings.Clone(strings.Trim(string(e.detail.get("taskId")), `"`)), e.detail.get("subject").kept(), e.detail.get("status").kept()}
	case "ExitPlanMode":
		w.Plan = strings.Clone(Heading(e.detail.get("plan").text()))
	}
	w.File = strings.Clone(e.EditedFile())
	return w
}

// NewTaskID is the id that a tool result gives to a new task.
func (e Entry) NewTaskID() string {
	return strings.Clone(strings.Trim(string(e.detail.get("task.id")), `"`))
}

// CreatedFile reports whether a tool result is that of a file's creation.
func (e Entry) CreatedFile() bool {
	return strings.HasPrefix(e.Text, "File created") || e.detail.get("type") == `"create"`
}

// Unsuccessful is true for a result that failed, or that says so without being marked as an error.
func (e Entry) Unsuccessful() bool {
	return e.Failed || len(e.detail) < 4096 && e.detail.get("success") == "false"
}

// Declined reports whether a failed result is the user's refusal.
func (e Entry) Declined() bool {
	return e.Failed && (strings.HasPrefix(e.Text, "The user doesn't want") || strings.HasPrefix(e.Text, "[Request interrupted"))
}

// Answers visits the questions that the user answered in a tool result.
func (e Entry) Answers(visit func(question, answer string)) {
	e.detail.get("answers").members(func(question string, answer value) { visit(value(`"`+question+`"`).text(), answer.text()) })
}

// Follows is a hash of the message before this one, or 0. Prompts that share it are a rewind.
func (e Entry) Follows() uint64 {
	if !e.parent.isString() {
		return 0
	}
	return Hash(e.parent.text())
}
