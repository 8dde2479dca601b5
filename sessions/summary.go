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
}

// Plain is all of the summary's text, a part to a line.
func (s *Summary) Plain() string {
	return strings.Join(slices.Concat([]string{s.Text}, s.Completed, s.Pending, s.Files, s.Decisions, s.Blockers, s.NextSteps), "\n")
}
