package sessions

import (
	"slices"
	"strings"
)

// Summary says what happened in a session. A part with no evidence is empty.
type Summary struct {
	Text string `json:"text"`
	// Provider is "rules", "claude-cli" or "anthropic-api".
	Provider  string   `json:"provider"`
	Completed []string `json:"completed"`
	Pending   []string `json:"pending"`
	// Files lists all that were created or modified, and Created the first kind again.
	Files     []string `json:"files"`
	Created   []string `json:"created"`
	Decisions []string `json:"decisions"`
	Blockers  []string `json:"blockers"`
	NextSteps []string `json:"nextSteps"`
	// Stale is set when the session has gone on since a model wrote the summary.
	Stale bool `json:"stale,omitempty"`
}

// Plain is all of the summary's text, a part to a line.
func (s *Summary) Plain() string {
	return strings.Join(slices.Concat([]string{s.Text}, s.Completed, s.Pending, s.Files, s.Decisions, s.Blockers, s.NextSteps), "\n")
}

// SummaryPart is a list in a summary. Marks, if set, has what goes before each item.
type SummaryPart struct {
	Name         string
	Items, Marks []string
}

// Parts lists the parts that have something in them, in the order that every view shows them.
func (s *Summary) Parts() []SummaryPart {
	tasks := SummaryPart{"Tasks", slices.Concat(s.Pending, s.Completed), slices.Concat(slices.Repeat([]string{"[ ] "}, len(s.Pending)), slices.Repeat([]string{"[x] "}, len(s.Completed)))}
	modified := slices.DeleteFunc(slices.Clone(s.Files), func(name string) bool { return slices.Contains(s.Created, name) })
	return slices.DeleteFunc([]SummaryPart{
		{Name: "Next steps", Items: s.NextSteps}, {Name: "Blockers", Items: s.Blockers}, tasks, {Name: "Decisions", Items: s.Decisions},
		{Name: "Files created", Items: s.Created}, {Name: "Files modified", Items: modified},
	}, func(part SummaryPart) bool { return len(part.Items) == 0 })
}

// Mark is what goes before an item.
func (p SummaryPart) Mark(i int) string {
	if p.Marks == nil {
		return ""
	}
	return p.Marks[i]
}

// Markdown is the summary as a document, with the given start of a heading.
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

// Map returns a copy with every text passed through change. It has an empty list, never nil, for a part with nothing.
func (s Summary) Map(change func(string) string) Summary {
	s.Text = change(s.Text)
	for _, list := range []*[]string{&s.Completed, &s.Pending, &s.Files, &s.Created, &s.Decisions, &s.Blockers, &s.NextSteps} {
		changed := make([]string, len(*list))
		for i, item := range *list {
			changed[i] = change(item)
		}
		*list = changed
	}
	return s
}
