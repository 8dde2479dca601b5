package summary

import (
	"cmp"
	"strings"

	"ccs/sessions"
)

// offersMore matches a question that only offers more help, and so leaves nothing open.
var offersMore = pattern(`(?i)\b(?:anything|something) else\b|\b(?:how|what) (?:can|may) I (?:help|assist|do for)\b` +
	`|\bwhat would you like (?:me )?to (?:work on|do|tackle)(?: today| next)?\?|\bany (?:other |more )?questions\b`)

// Ending says whether a conversation is unfinished where it stops. It reads only the end of the transcript,
// and by the same rules as a summary.
func Ending(f sessions.Transcript, facts *sessions.Facts) (sessions.Ending, error) {
	var end Evidence
	if err := end.Read(f, facts.Tail.From, facts.Read); err != nil {
		return sessions.Ending{}, err
	}
	if end.Last.Stop != "" {
		return end.Last.earlyEnding(), nil
	}
	// Most replies ask nothing, and looking for the mark is much quicker than parsing.
	if strings.Contains(end.Last.Reply, "?") {
		asked := question(proseOf(end.Last.Reply))
		if len(asked) > 0 && !offersMore().MatchString(asked[0]) {
			return sessions.Ending{Reason: sessions.EndedOnQuestion, Detail: strings.TrimPrefix(asked[0], answerLead)}, nil
		}
	}
	if !facts.Tail.TasksAreCurrent {
		return sessions.Ending{}, nil
	}
	var work Evidence
	if err := work.Read(f, facts.Tail.TasksFrom, facts.Read); err != nil {
		return sessions.Ending{}, err
	}
	next := work.addTasks(new(sessions.Summary))
	if next == "" || !work.tasksAreCurrent(opening(proseOf(work.Last.Reply))) {
		return sessions.Ending{}, nil
	}
	return sessions.Ending{Reason: sessions.HasOpenTasks, Detail: next}, nil
}

// earlyEnding describes a turn that did not end with a reply.
func (t Turn) earlyEnding() sessions.Ending {
	switch {
	case t.PlanDeclined:
		// The client records a plan that goes on in a fresh session as one that was turned down.
		return sessions.Ending{}
	case len(t.Waiting) > 0:
		return sessions.Ending{Reason: sessions.EndedOnQuestion, Detail: strings.TrimPrefix(t.Waiting[0], answerLead)}
	case t.HitLimit:
		return sessions.Ending{Reason: sessions.HitLimit, Detail: t.Failure}
	}
	return sessions.Ending{Reason: sessions.CutOff, Detail: strings.TrimSpace(t.Stop + " " + t.Failure)}
}

// Request describes the tool call that a client has put to the user.
func Request(call sessions.Message) string {
	switch call.Call.Action {
	case sessions.AsksUser, sessions.RunsCommand:
		return quote(call.Call.Argument, quoteLength)
	case sessions.ProposesPlan:
		return quote(cmp.Or(call.Call.Plan, call.Call.Argument), quoteLength)
	}
	return quote(call.Name+" "+call.Call.Argument, quoteLength)
}
