package sessions

import (
	"cmp"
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

// Gist is what a folded call says: its questions, its tasks, its argument or else its inputs. It is never empty.
// Each text in it has been through clean, with the key that it is under.
func (c Call) Gist(clean func(key, text string) string) string {
	const enough = 400
	var parts []string
	switch {
	case len(c.Questions) > 0:
		for _, question := range c.Questions {
			parts = append(parts, clean("", question.Text))
		}
	case len(c.Todos) > 0:
		for _, task := range c.Todos {
			parts = append(parts, task.checkbox()+" "+clean("", task.Subject))
		}
	case strings.TrimSpace(c.Argument) != "":
		return clean("", c.Argument)
	default:
		length := 0
		c.Input.Fields(func(field InputField) {
			if length < enough {
				parts = append(parts, field.Name+": "+clean(field.Key, field.Value))
				length += len(parts[len(parts)-1])
			}
		})
	}
	return cmp.Or(strings.Join(parts, " · "), "(no input)")
}

// clippedCopy copies the call out of its line, and reports whether a reader of the copy misses something.
// If the input is over the limit, the copy has only the start of its texts.
func (c Call) clippedCopy(limit int) (copied Call, isClipped bool) {
	// Edits get more room, since a diff is mostly far shorter than its two sides.
	const editsPerText, mostForEdits = 32, 2 << 20
	c.Argument = clippedCopy(c.Argument, limit)
	c.File = strings.Clone(c.File)
	if c.Input.Size() <= limit {
		c.Input = NewInput(strings.Clone(string(c.Input.json)), nil)
		c.Edits = copyEdits(c.Edits)
		return c, false
	}
	c.Input = c.Input.shortened(limit)
	if c.Edits == nil {
		return c, true
	}
	c.Edits, isClipped = clippedEdits(c.Edits, min(limit, mostForEdits/editsPerText)*editsPerText)
	return c, isClipped
}

// clippedEdits copies about as many bytes of edits as there is room for. It first leaves out the lines that both sides start with.
func clippedEdits(edits []Edit, room int) (copies []Edit, isClipped bool) {
	for _, edit := range edits {
		if room <= 0 {
			return copies, true
		}
		if len(edit.Old)+len(edit.New) > room {
			isClipped = true
			shared := sharedLines(edit.Old, edit.New)
			edit.Old, edit.New = edit.Old[shared:], edit.New[shared:]
		}
		copies = append(copies, Edit{Old: clippedCopy(edit.Old, room), New: clippedCopy(edit.New, room), All: edit.All})
		room -= len(edit.Old) + len(edit.New)
	}
	return copies, isClipped
}

// sharedLines is the length of the whole lines that two texts start with.
func sharedLines(a, b string) (length int) {
	for line := range strings.Lines(a) {
		if !strings.HasSuffix(line, "\n") || !strings.HasPrefix(b[length:], line) {
			break
		}
		length += len(line)
	}
	return length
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
	// Denied is set when a rule, a hook or the lack of a permission kept the call from running.
	Denied bool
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

func (t Task) checkbox() string {
	switch t.Status {
	case TaskCompleted:
		return "[x]"
	case TaskInProgress:
		return "[>]"
	}
	return "[ ]"
}

// The statuses of a task.
const (
	TaskInProgress = "in_progress"
	TaskCompleted  = "completed"
	TaskDeleted    = "deleted"
)
