package summary

import (
	"cmp"
	"fmt"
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
	summary.NextSteps = append(summary.NextSteps, own.Last.Waiting...)
	if summary.NextSteps == nil && own.CompactedAfter == own.Turn && own.Last.Reply == "" {
		summary.NextSteps = section(compacted, nextHeading())
	}
	if summary.NextSteps == nil && nextTask != "" && own.tasksAreCurrent(summary.Outline.LastReply) {
		summary.NextSteps = []string{nextTask}
	}
	return summary
}

// tasksAreCurrent reports whether an open task is still to be done. A model often leaves its list unticked,
// so the list must be in use, and the opening of the last reply must not say otherwise.
func (v *Evidence) tasksAreCurrent(lastReply string) bool {
	return v.TasksChangedIn == v.Turn && !allDone().MatchString(lastReply)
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
		if task.Status == sessions.TaskInProgress {
			summary.InProgress = append(summary.InProgress, task.Subject)
		}
	}
	if open := slices.Concat(summary.InProgress, summary.Pending); len(open) > 0 {
		return open[0]
	}
	return ""
}

func (v *Evidence) outline(s *sessions.Session, reply, compacted []line) sessions.Outline {
	outline := sessions.Outline{Asked: v.Topic.Text, Recap: v.Recap, LastReply: opening(reply)}
	isElsewhere := func(l line) bool { return l.isLabel || !intentHeading().MatchString(l.heading) }
	intent := slices.DeleteFunc(slices.Clone(compacted), isElsewhere)
	for i := range intent {
		intent[i].heading = "" // The label "About" stands for it.
	}
	outline.About = opening(intent)
	if !v.Last.NamesTask && v.Recap == "" {
		outline.Outcome = opening(proseOf(v.Work.Reply))
		if v.Work.Prompt != v.Topic.Text {
			outline.ThenAsked = v.Work.Prompt
		}
	}
	if v.Last.Prompt != v.Topic.Text {
		outline.LastAsked = v.Last.Prompt
	}
	// A turn that is still running, or whose replies are lost, only seems to have stopped early.
	if !s.IsLost() && s.Running == nil {
		outline.Ending = v.Last.Stop
	}
	return outline
}

// question returns, as a next step, the question that a reply ends with, and the choices that are listed beside it.
func question(reply []line) []string {
	if len(reply) == 0 {
		return nil
	}
	last := len(reply) - 1
	if reply[last].listed {
		return questionBeforeList(reply)
	}
	all := sentences(reply[last].text)
	first := len(all)
	for first > 0 && strings.HasSuffix(all[first-1], "?") {
		first--
	}
	if first == len(all) {
		return nil
	}
	asked := strings.Join(all[first:], " ")
	var choices []string
	if pointsAtChoices().MatchString(asked) && !reply[last].afterCut {
		before, items := trailingList(reply[:last])
		if len(before) > 0 && announcesChoices().MatchString(before[len(before)-1].text) {
			choices = items
		}
	}
	return []string{answerStep(asked, choices)}
}

// questionBeforeList finds the question in the line before the list that a reply ends with.
func questionBeforeList(reply []line) []string {
	before, items := trailingList(reply)
	if len(before) == 0 {
		return nil
	}
	all := sentences(before[len(before)-1].text)
	for i, sentence := range slices.Backward(all) {
		if !offersChoices().MatchString(sentence) {
			continue
		}
		if i < len(all)-1 { // The list belongs to a later sentence.
			items = nil
		}
		return []string{answerStep(sentence, items)}
	}
	return nil
}

// trailingList splits off the list that the lines end with, and returns its outermost items.
func trailingList(lines []line) (before []line, items []string) {
	start := len(lines)
	for start > 0 && lines[start-1].listed && lines[start-1].heading == lines[len(lines)-1].heading {
		start--
	}
	// A list under one of several headings is a part of one choice, and not the choices.
	hasLeadIn := start > 0 && !lines[start-1].listed
	for _, item := range lines[start:] {
		if hasLeadIn && !item.nested {
			items = append(items, item.text)
		}
	}
	return lines[:start], items
}

const answerLead = "Answer: "

// answerStep is the next step for a question that waits for its answer.
func answerStep(question string, choices []string) string {
	const mostChoices, choiceLength = 6, 70
	step := answerLead + quote(question, quoteLength)
	for i, choice := range choices {
		if i == mostChoices {
			return step + " " + cutMark
		}
		step += fmt.Sprintf(" (%d) %s", i+1, quote(choice, choiceLength))
	}
	return step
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
	if now.Outline.ThenAsked == "" {
		now.Outline.Outcome = "" // It would stand without the prompt that it answers.
	}
	now.Outline.Asked = "" // The model's account covers how the session began.
	now.Text = now.Outline.String()
	now.Decisions = lastOf(slices.Concat(written.Decisions, now.Decisions), mostDecisions)
	return now
}
