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
	reply, compacted := proseOf(own.Last.Reply), proseOf(own.Compacted)
	summary := sessions.Summary{Provider: Rules, Text: own.text(s, reply, compacted)}
	for _, d := range own.Decisions {
		summary.Decisions = append(summary.Decisions, d.Text)
	}
	for _, v := range append([]*Evidence{own}, subagents...) {
		v.addFiles(&summary, s.Dir)
	}
	var underWay []string
	for _, task := range own.Tasks {
		switch {
		case !withTasks || task.Status == sessions.TaskDeleted:
		case task.Status == sessions.TaskCompleted:
			summary.Completed = append(summary.Completed, task.Subject)
		default:
			if summary.Pending = append(summary.Pending, task.Subject); task.Status == sessions.TaskInProgress {
				underWay = append(underWay, task.Subject)
			}
		}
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
	if summary.NextSteps == nil && summary.Pending != nil {
		summary.NextSteps = append(underWay, summary.Pending[0])[:1]
	}
	return summary
}

func (v *Evidence) text(s *sessions.Session, reply, compacted []line) string {
	var lines []string
	add := func(label, text string) {
		if text != "" {
			lines = append(lines, label+text)
		}
	}
	add("Asked: ", v.First)
	if intent := section(compacted, intentHeading()); intent != nil {
		add("About: ", intent[0])
	}
	if v.Last.Prompt != v.First {
		add("Last asked: ", v.Last.Prompt)
	}
	add("Last reply: ", opening(reply))
	if s.Origin != sessions.PromptsOnly && s.Running == nil {
		add("", v.Last.Stop)
	}
	return cmp.Or(strings.Join(lines, "\n"), "Nothing was asked or answered.")
}

// question is the one that a reply ends with, which is waiting for its answer.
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
		if summary.Files = append(summary.Files, name); f.Created {
			summary.Created = append(summary.Created, name)
		}
	}
}

// Update brings a model's summary up to date with the rules' one, for a session that has gone on since.
func Update(written, now sessions.Summary) sessions.Summary {
	now.Provider, now.Stale = written.Provider, true
	_, latest, _ := strings.Cut(now.Text, "\n")
	now.Text = strings.TrimSpace("Earlier: " + written.Text + "\n" + latest)
	now.Decisions = lastOf(slices.Concat(written.Decisions, now.Decisions), mostDecisions)
	return now
}
