package sessions

import (
	"slices"
	"strings"
)

// Summary says what happened in a session. A part with no evidence is empty.
type Summary struct {
	// Text is the summary's prose: a model's paragraph, or else Outline as lines.
	Text string `json:"text"`
	// Outline is empty if a model wrote all of Text, and in notes that were stored by version 0.1.0.
	Outline Outline `json:"outline,omitzero"`
	// Provider is "rules", "claude-cli" or "anthropic-api".
	Provider  string   `json:"provider"`
	Completed []string `json:"completed"`
	Pending   []string `json:"pending"`
	// InProgress repeats the pending tasks that have been started.
	InProgress []string `json:"inProgress,omitempty"`
	// Files lists the files that were created or modified. Created repeats those that were created.
	Files     []string `json:"files"`
	Created   []string `json:"created"`
	Decisions []string `json:"decisions"`
	Blockers  []string `json:"blockers"`
	NextSteps []string `json:"nextSteps"`
	// Commits and PullRequests have a line for each that the session shipped.
	Commits      []string `json:"commits,omitempty"`
	PullRequests []string `json:"pullRequests,omitempty"`
	// Stale is set when the session has gone on since a model wrote the summary.
	Stale bool `json:"stale,omitempty"`
}

// Outline is the course of a conversation, in quotations from it.
type Outline struct {
	// Earlier is what a model wrote before the session went on.
	Earlier string `json:"earlier,omitempty"`
	// Asked is the first prompt that names a task.
	Asked string `json:"asked,omitempty"`
	// About is the purpose that the last compaction recorded.
	About string `json:"about,omitempty"`
	// Recap is the client's own account of where the session stands, if nothing was asked after it.
	Recap string `json:"recap,omitempty"`
	// ThenAsked is the last prompt that names a task, and Outcome the opening of its reply. They are set only if asides
	// such as "commit this" came later. ThenAsked is also left out if it is the same as Asked.
	ThenAsked string `json:"thenAsked,omitempty"`
	Outcome   string `json:"outcome,omitempty"`
	// LastAsked is the last prompt, unless that is also the first.
	LastAsked string `json:"lastAsked,omitempty"`
	// LastReply is the opening of the last reply.
	LastReply string `json:"lastReply,omitempty"`
	// Ending says why the last turn stopped early, if it did.
	Ending string `json:"ending,omitempty"`
}

// SummaryLine is a line of a summary's prose. The label may be empty.
type SummaryLine struct {
	Label, Text string
	// IsTyped marks the user's own words, which are not Markdown.
	IsTyped bool
}

func (l SummaryLine) String() string {
	if l.Label == "" {
		return l.Text
	}
	return l.Label + ": " + l.Text
}

// Lines lists the fields that are set, in the order in which they are shown.
func (o Outline) Lines() []SummaryLine {
	lines := []SummaryLine{
		{Label: "Earlier", Text: o.Earlier},
		{Label: "Asked", Text: o.Asked, IsTyped: true},
		{Label: "About", Text: o.About},
		{Label: "Recap", Text: o.Recap},
		{Label: "Then asked", Text: o.ThenAsked, IsTyped: true},
		{Label: "Reply", Text: o.Outcome},
		{Label: "Last asked", Text: o.LastAsked, IsTyped: true},
		{Label: "Last reply", Text: o.LastReply},
		{Text: o.Ending},
	}
	return slices.DeleteFunc(lines, func(line SummaryLine) bool { return line.Text == "" })
}

func (o Outline) String() string {
	var lines []string
	for _, line := range o.Lines() {
		lines = append(lines, line.String())
	}
	return strings.Join(lines, "\n")
}

// Lines is the summary's prose: the outline's lines if it has one, and otherwise the lines of Text without labels.
func (s *Summary) Lines() []SummaryLine {
	if s.Outline != (Outline{}) {
		return s.Outline.Lines()
	}
	var lines []SummaryLine
	for text := range strings.SplitSeq(s.Text, "\n") {
		lines = append(lines, SummaryLine{Text: text})
	}
	return lines
}

// Plain is all of the summary's text, an item to a line.
func (s *Summary) Plain() string {
	return strings.Join(slices.Concat([]string{s.Text}, s.Completed, s.Pending, s.Files, s.Decisions, s.Blockers, s.NextSteps), "\n")
}

// The marks that go before a task, as Markdown writes them.
const (
	PendingMark    = "[ ] "
	InProgressMark = "[ ] (in progress) "
	CompletedMark  = "[x] "
)

// BlockersPart is the name of the part that lists what stands in the way.
const BlockersPart = "Blockers"

// PullRequestsPart is the name of the part whose items are most often addresses.
const PullRequestsPart = "Pull requests"

// SummaryPart is a list in a summary. Marks, if set, has what goes before each item.
type SummaryPart struct {
	Name         string
	Items, Marks []string
}

// Parts lists the parts that have something in them, in the order that every view shows them.
func (s *Summary) Parts() []SummaryPart {
	marks := slices.Concat(slices.Repeat([]string{PendingMark}, len(s.Pending)), slices.Repeat([]string{CompletedMark}, len(s.Completed)))
	for i, task := range s.Pending {
		if slices.Contains(s.InProgress, task) {
			marks[i] = InProgressMark
		}
	}
	modified := slices.DeleteFunc(slices.Clone(s.Files), func(name string) bool { return slices.Contains(s.Created, name) })
	parts := []SummaryPart{
		{Name: "Next steps", Items: s.NextSteps},
		{Name: BlockersPart, Items: s.Blockers},
		{Name: "Tasks", Items: slices.Concat(s.Pending, s.Completed), Marks: marks},
		{Name: PullRequestsPart, Items: s.PullRequests},
		{Name: "Commits", Items: s.Commits},
		{Name: "Decisions", Items: s.Decisions},
		{Name: "Files created", Items: s.Created},
		{Name: "Files modified", Items: modified},
	}
	return slices.DeleteFunc(parts, func(part SummaryPart) bool { return len(part.Items) == 0 })
}

// Mark is what goes before an item.
func (p SummaryPart) Mark(i int) string {
	if p.Marks == nil {
		return ""
	}
	return p.Marks[i]
}

// Markdown is the summary as a document. Each part's name follows the heading prefix, such as "## ".
func (s *Summary) Markdown(heading string) string {
	text := strings.ReplaceAll(s.Text, "\n", "\n\n") + "\n"
	for _, part := range s.Parts() {
		text += "\n" + heading + part.Name + "\n\n"
		for i, item := range part.Items {
			text += "- " + part.Mark(i) + item + "\n"
		}
	}
	return text
}

// Map returns a copy with every text passed through change. It has an empty list, never nil, for a part with nothing
// that JSON always shows.
func (s Summary) Map(change func(string) string) Summary {
	if s.Outline == (Outline{}) {
		s.Text = change(s.Text)
	} else {
		// Text is made afresh so that change sees each quotation once, which matters if it counts secrets.
		o := &s.Outline
		fields := []*string{&o.Earlier, &o.Asked, &o.About, &o.Recap, &o.ThenAsked, &o.Outcome, &o.LastAsked, &o.LastReply, &o.Ending}
		for _, field := range fields {
			*field = change(*field)
		}
		s.Text = o.String()
	}
	for _, list := range []*[]string{&s.Completed, &s.Pending, &s.Files, &s.Created, &s.Decisions, &s.Blockers, &s.NextSteps} {
		changed := make([]string, len(*list))
		for i, item := range *list {
			changed[i] = change(item)
		}
		*list = changed
	}
	for _, list := range []*[]string{&s.InProgress, &s.Commits, &s.PullRequests} {
		*list = slices.Clone(*list)
		for i, item := range *list {
			(*list)[i] = change(item)
		}
	}
	return s
}
