package summary

import (
	"cmp"
	"slices"
	"strings"

	"ccs/internal/anypath"
	"ccs/internal/text"
	"ccs/sessions"
)

// Rules is the provider of a summary that no model wrote.
const Rules = "rules"

// ByRules summarises a session from its evidence and its subagents'. Every part is a quotation, or a
// tool call that succeeded.
func ByRules(s *sessions.Session, own *Evidence, subagents []*Evidence, withTasks bool) sessions.Summary {
	reply := proseOf(own.Last.Reply)
	compacted := proseOf(own.Compacted)
	summary := sessions.Summary{Provider: Rules, Outline: own.outline(s, reply, compacted)}
	summary.Text = cmp.Or(summary.Outline.String(), "Nothing was asked or answered.")
	for _, decision := range own.Decisions {
		summary.Decisions = append(summary.Decisions, decision.Text)
	}
	own.addFiles(&summary, s.Dir)
	for _, subagent := range subagents {
		subagent.addFiles(&summary, s.Dir)
	}
	nextTask := ""
	if withTasks {
		nextTask = own.addTasks(&summary)
	}
	if own.Last.Stop == "" {
		summary.Blockers = append(section(reply, blockersHeading()), matching(reply, blockerSentence())...)
		summary.NextSteps = append(section(reply, nextHeading()), question(reply)...)
	} else if own.Last.Failure != "" {
		summary.Blockers = []string{own.Last.Failure}
	}
	if summary.NextSteps == nil && own.CompactedAfter == own.Turn {
		summary.NextSteps = section(compacted, nextHeading())
	}
	if summary.NextSteps == nil && nextTask != "" {
		summary.NextSteps = []string{nextTask}
	}
	return summary
}

// addTasks lists the completed and pending tasks. It returns the one to do next: the first in progress, else the first pending.
func (v *Evidence) addTasks(summary *sessions.Summary) (next string) {
	for _, task := range v.Tasks {
		switch task.Status {
		case sessions.TaskDeleted:
		case sessions.TaskCompleted:
			summary.Completed = append(summary.Completed, task.Subject)
		default:
			summary.Pending = append(summary.Pending, task.Subject)
		}
		if next == "" && task.Status == sessions.TaskInProgress {
			next = task.Subject
		}
	}
	if next == "" && len(summary.Pending) > 0 {
		return summary.Pending[0]
	}
	return next
}

func (v *Evidence) outline(s *sessions.Session, reply, compacted []line) sessions.Outline {
	outline := sessions.Outline{Asked: v.First, LastReply: opening(reply)}
	if intent := section(compacted, intentHeading()); intent != nil {
		outline.About = intent[0]
	}
	if v.Last.Prompt != v.First {
		outline.LastAsked = v.Last.Prompt
	}
	// A turn that is still running, or whose replies are lost, only seems to have stopped early.
	if !s.IsLost() && s.Running == nil {
		outline.Ending = v.Last.Stop
	}
	return outline
}

// question returns, as a next step, the questions that a reply ends with. They are still waiting for an answer.
func question(reply []line) []string {
	if len(reply) == 0 || reply[len(reply)-1].listed {
		return nil
	}
	all := sentences(reply[len(reply)-1].text)
	first := len(all)
	for first > 0 && strings.HasSuffix(all[first-1], "?") {
		first--
	}
	if first == len(all) {
		return nil
	}
	return []string{"Answer: " + quote(strings.Join(all[first:], " "), quoteLength)}
}

// addFiles names each file once, relative to the session's directory.
func (v *Evidence) addFiles(summary *sessions.Summary, dir string) {
	for _, f := range v.Files {
		name := f.Path
		if tail, inside := anypath.Within(dir, name); inside {
			name = tail
		}
		name = text.OneLine(name, 300)
		if slices.Contains(summary.Files, name) {
			continue
		}
		summary.Files = append(summary.Files, name)
		if f.Created {
			summary.Created = append(summary.Created, name)
		}
	}
}

// Update brings a model's summary up to date with the rules' one, for a session that has gone on since.
func Update(written, now sessions.Summary) sessions.Summary {
	now.Provider = written.Provider
	now.Stale = true
	now.Outline.Earlier = written.Text
	now.Outline.Asked = "" // The model's account covers how the session began.
	now.Text = now.Outline.String()
	now.Decisions = lastOf(slices.Concat(written.Decisions, now.Decisions), mostDecisions)
	return now
}
