package app

import (
	"encoding/json"
	"errors"

	"ccs/internal/notes"
	"ccs/internal/render"
	"ccs/internal/summary"
	"ccs/internal/text"
	"ccs/sessions"
)

// Summary says what happened in a session: the model's account if there is one, else the rules'. It calls no model.
func (a *App) Summary(s *sessions.Session) (sessions.Summary, error) {
	var stored notes.Notes
	if s.SummaryKey != 0 {
		stored, _ = notes.Load(a.Home, s.ID) // The listing names notes that cannot be read.
	}
	if stored.Summary != nil && (!s.HasTranscript() || stored.Summarized >= s.Messages()) {
		return withShipped(*stored.Summary, s).Map(text.Printable), nil
	}
	current, err := a.summaryByRules(s)
	if s.Origin == sessions.SideFilesOnly && s.Facts.Prompts == 0 {
		current.Text = describeSideFiles(s)
	}
	if stored.Summary != nil && stored.Summarized > 0 {
		current = summary.Update(*stored.Summary, current)
	}
	return withShipped(current, s).Map(text.Printable), err
}

// withShipped lists a session's commits and pull requests in its summary. One that outlived its transcript keeps those that it has.
func withShipped(about sessions.Summary, s *sessions.Session) sessions.Summary {
	if s.Origin != sessions.SummaryOnly {
		about.Commits, about.PullRequests = s.Facts.Shipped.Lines()
	}
	return about
}

// describeSideFiles stands in for the summary of a session of which not even a prompt is left.
func describeSideFiles(s *sessions.Session) string {
	left := render.Count(len(s.Files), "side file")
	if subagents := len(s.Subagents()); subagents > 0 {
		left += ", with " + render.Count(subagents, "subagent")
	}
	return "The transcript is gone. What is left is " + left + "."
}

// summaryByRules summarises a session from the evidence in its transcripts, which the cache holds as JSON.
func (a *App) summaryByRules(s *sessions.Session) (sessions.Summary, error) {
	states, err := a.catalog.Derive(s, summary.Version, extendEvidence)
	if err != nil {
		return sessions.Summary{Provider: summary.Rules, Text: "The transcript cannot be read."}, err
	}
	// The session's own transcript comes first, and then its subagents'.
	evidence := make([]*summary.Evidence, len(states))
	failures := make([]error, len(states))
	for i, state := range states {
		evidence[i] = new(summary.Evidence)
		failures[i] = json.Unmarshal(state, evidence[i])
	}
	settings, _ := a.Settings() // The default will do for a summary.
	return summary.ByRules(s, evidence[0], evidence[1:], bool(settings.TaskExtraction)), errors.Join(failures...)
}

// extendEvidence adds a stretch of a transcript to the encoded evidence of what comes before it.
func extendEvidence(state []byte, f sessions.Transcript, from, to int64) ([]byte, error) {
	var evidence summary.Evidence
	if state != nil {
		if err := json.Unmarshal(state, &evidence); err != nil {
			return nil, err
		}
	}
	if err := evidence.Read(f, from, to); err != nil {
		return nil, err
	}
	return json.Marshal(evidence)
}
