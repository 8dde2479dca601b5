package sessions

import (
	"strings"
)

// Action says what a tool call does, whatever the agent calls the tool.
type Action uint8

// The actions.
const (
	OtherAction Action = iota
	EditsFile
	ReadsFile
	RunsCommand
	ChangesTasks
	ProposesPlan
	AsksUser
)

// Call is what a tool is asked to do.
type Call struct {
	Action Action
	// Argument is the one input that says most about the call.
	Argument string
	Input    Input
	// File is the path that is edited or read, and Edits the changes to it.
	File  string
	Edits []Edit
	Form  EditForm
	// ClientsOwn is set when that file is no part of the project, as a plan is not.
	ClientsOwn bool
	// Todos replaces the task list unless it is nil. Task is created, or updated if it has an ID.
	Todos []Task
	Task  *Task
	// Plan is the heading of a plan that is put to the user.
	Plan string
	// Questions are put to the user.
	Questions []Question
}

// Question is something that the model asks through a tool, with the answers that it offers.
type Question struct {
	Text    string
	Choices []string
}

// EditedFile is the file that the call writes to, if any.
func (c Call) EditedFile() string {
	if c.Action != EditsFile {
		return ""
	}
	return c.File
}

// clippedCopy copies the call out of its line. If the input is over the limit, the copy has
// only the start of the input's texts, and no edits.
func (c Call) clippedCopy(limit int) Call {
	c.Argument = strings.Clone(c.Argument[:min(len(c.Argument), limit)])
	c.File = strings.Clone(c.File)
	edits := c.Edits
	c.Edits = nil
	if c.Input.Size() > limit {
		c.Input = c.Input.shortened(limit / 4)
		return c
	}
	c.Input = NewInput(strings.Clone(string(c.Input.json)), nil)
	c.Edits = copyEdits(edits)
	return c
}

// copyEdits copies edits out of their line.
func copyEdits(edits []Edit) (copies []Edit) {
	for _, edit := range edits {
		copies = append(copies, Edit{Old: strings.Clone(edit.Old), New: strings.Clone(edit.New), All: edit.All})
	}
	return copies
}

// Edit is one replacement in a file. Old is empty when the whole file is written.
type Edit struct {
	Old, New string
	// All is set when every occurrence of Old is replaced, and not only the first.
	All bool
}

// EditForm says how a call's Edits change its file.
type EditForm uint8

// The forms.
const (
	// ReplacesText puts each New in the place of its Old.
	ReplacesText EditForm = iota
	// WritesWhole makes New all of the file. An empty file has no Edits.
	WritesWhole
	// ChangesPart writes New to a part that only the agent can find, such as a cell of a notebook.
	ChangesPart
)

// Result is what came of a tool call.
type Result struct {
	// Output is the text without the client's own words.
	Output string
	// SavedFile is set where the client put a large output in a file of its own. It is that file's name, with no folder.
	SavedFile string
	// Subagent is the id of the subagent that the call began.
	Subagent string
	// Unsuccessful is set for a result that failed, or that says so without being marked as an error.
	Unsuccessful bool
	// Declined is set when the user turned the call down, and Reason is what they said then.
	Declined bool
	Reason   string
	// CreatedFile is set when the edited file is new, and NewTaskID when a task is.
	CreatedFile bool
	NewTaskID   string
	Answers     []Answer
	// File is set only for a reader that asks for FileRecords.
	File *FileRecord
}

// Answer is the user's reply to one question of a tool call.
type Answer struct{ Question, Answer string }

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
