// Package summary says what happened in a session: by rules that only quote it, or through a model.
package summary

import (
	"slices"
	"strings"

	"ccs/internal/redact"
	"ccs/internal/text"
	"ccs/sessions"
)

// Version changes with the rules, so that cached evidence is gathered again.
const Version = 5

// The evidence stays this small however long the session is.
const (
	mostFiles     = 200
	mostTasks     = 100
	mostDecisions = 10
	mostTurns     = 200
	mostOpenCalls = 64
	replyLength   = 16 << 10
	// argumentLength and replyLength are in bytes, and the others in characters.
	argumentLength = 1024
	quoteLength    = 280
	toolNameLength = 60
)

// Evidence is what a transcript has said so far. It is cached, and takes in new lines as they come.
type Evidence struct {
	// Topic is what the session was first asked to do.
	Topic sessions.Topic
	// Compacted is the summary of the latest compaction, and Recap the client's recap, until the session goes on.
	Compacted, Recap string
	// CompactedAfter is the turn after which Compacted was written.
	CompactedAfter int
	// Command is the latest slash command, until the model works on it. Most commands never reach the model.
	Command string
	// Last is the latest turn, and Work the latest one before it whose prompt names a task. Turn counts the turns.
	Last, Work Turn
	Turn       int
	// Starts has the start of each recent turn, since a rewind can go back to any of them.
	Starts []turnStart

	Tasks     []sessions.Task
	Files     []changedFile
	Decisions []decision
	// TasksChangedIn is the turn that last changed Tasks.
	TasksChangedIn int
	// Open has the tool calls that have no result yet.
	Open []openCall
}

// Turn is a prompt and how it ended.
type Turn struct {
	Prompt, Reply string
	Number        int
	NamesTask     bool
	// Waiting has the questions, or the plan, that a tool call has put to the user and that have no answer yet.
	Waiting []string
	// Stop is a sentence on how the turn ended, if not with a reply. Failure is the last error since the last reply or call.
	Stop, Failure string
	// HitLimit is set if that error is a limit, and PlanDeclined if the last call was a plan that the user did not approve.
	HitLimit, PlanDeclined bool
}

// turnStart says which message a turn's prompt follows.
type turnStart struct {
	Follows uint64
	Turn    int
	// TasksBefore is the task list at that time. It is kept only if the turn changed the list.
	TasksBefore *[]sessions.Task `json:",omitempty"`
}

type changedFile struct {
	Path    string
	Created bool
	// Turn is the one in which the file was first changed.
	Turn int
}

type decision struct {
	Text string
	Turn int
}

// quote makes one short line of a text, with its secrets masked.
// It masks before it cuts, since half a secret would no longer look like one.
func quote(content string, limit int) string {
	// Masking all of a long text would be slow. This much has room for the line, and for a private key that starts in it.
	start := content[:min(len(content), 8*limit+4096)]
	masked := new(redact.Masker).Mask(text.Printable(start))
	return text.OneLine(masked, limit)
}

// lastOf returns the end of a list, with at most so many items.
func lastOf[T any](list []T, most int) []T { return list[max(0, len(list)-most):] }

// Read adds what the messages in f[from:to] say.
func (v *Evidence) Read(f sessions.Transcript, from, to int64) error {
	return f.Messages(from, to, sessions.ReadOptions{}, func(m sessions.Message) error {
		switch {
		case m.Kind == sessions.ToolCall:
			v.addCall(m)
		case m.Kind == sessions.ToolResult:
			v.addResult(m)
		case !m.FromSubagent:
			v.addMessage(m)
		}
		return nil
	})
}

// addMessage notes a message of the main conversation that is neither a tool call nor a result.
func (v *Evidence) addMessage(m sessions.Message) {
	switch m.Kind {
	case sessions.Prompt:
		v.addPrompt(m)
	case sessions.Command:
		v.Command = quote(m.Text, quoteLength)
	case sessions.Reply:
		v.promoteCommand()
		v.Last = Turn{Prompt: v.Last.Prompt, Number: v.Turn, NamesTask: v.Last.NamesTask, Reply: strings.Clone(shortenedReply(m.Text))}
		v.Recap = ""
		for _, decided := range decisionsIn(m.Text) {
			v.addDecision(decided)
		}
	case sessions.Recap:
		v.Recap = quote(m.Text, 2*quoteLength)
	case sessions.Compaction:
		v.Compacted = strings.Clone(m.Text[:min(len(m.Text), 2*replyLength)])
		v.CompactedAfter = v.Turn
	case sessions.Notice:
		if v.rewindTo(m.TakesBack) {
			// The last turn is among those taken back, so the latest work that stands takes its place.
			v.Last, v.Work = v.Work, Turn{}
		}
		switch m.Stop {
		case sessions.Interrupted:
			v.Last.Stop = "The last turn was interrupted."
			v.Last.Failure = ""
		case sessions.StoppedByError, sessions.StoppedByLimit:
			v.Last.HitLimit = m.Stop == sessions.StoppedByLimit
			v.Last.Stop = "The last turn ended with an error."
			v.Last.Failure = quote(m.Text, quoteLength)
		}
	}
}

func (v *Evidence) addPrompt(m sessions.Message) {
	if m.StartsTurn {
		v.startTurn(m.Follows)
	}
	// The reply to a prompt that was cut short is only a remark on the way, and says nothing of what came of it.
	if v.Last.NamesTask && v.Last.Stop == "" {
		v.Work = v.Last
	}
	v.Last = Turn{
		Prompt:    quote(m.Gist, quoteLength),
		Number:    v.Turn,
		NamesTask: sessions.WeightOf(m.Gist) >= sessions.BareCommand,
		Stop:      "The last prompt has no reply.",
	}
	v.Command = ""
	v.Recap = ""
	if v.Topic.Offer(m) {
		v.Topic.Text = v.Last.Prompt
	}
}

// shortenedReply leaves out the middle of a very long reply. A summary quotes only its start and its end.
func shortenedReply(reply string) string {
	if len(reply) <= replyLength {
		return reply
	}
	start := reply[:replyLength/4]
	end := reply[len(reply)-replyLength*3/4:]
	return strings.ToValidUTF8(start+"\n\n"+cutMark+"\n\n---\n\n"+end, "")
}

// promoteCommand makes the latest slash command the turn's prompt. It is called once the model turns out to be working.
func (v *Evidence) promoteCommand() {
	isSlashCommand := v.Command != "" && !strings.HasPrefix(v.Command, "!")
	lastTurnIsOver := v.Last.Stop == ""
	if isSlashCommand && lastTurnIsOver {
		v.addPrompt(sessions.Message{Gist: v.Command})
	}
	v.Command = ""
}

// startTurn counts a turn. If an earlier turn followed the same message, the user has rewound to there.
func (v *Evidence) startTurn(follows uint64) {
	v.Turn++
	v.rewindTo(follows)
	v.Starts = lastOf(append(v.Starts, turnStart{Follows: follows, Turn: v.Turn}), mostTurns)
}

// rewindTo forgets the turns from the one that has a Follows on, and reports whether any has it.
func (v *Evidence) rewindTo(follows uint64) bool {
	first := slices.IndexFunc(v.Starts, func(start turnStart) bool { return start.Follows == follows })
	if first < 0 || follows == 0 {
		return false
	}
	v.forget(v.Starts[first:])
	v.Starts = v.Starts[:first]
	return true
}

// forget takes back what was asked, done and decided in the latest turns.
func (v *Evidence) forget(turns []turnStart) {
	first := turns[0].Turn
	v.Decisions = slices.DeleteFunc(v.Decisions, func(d decision) bool { return d.Turn >= first })
	v.Files = slices.DeleteFunc(v.Files, func(f changedFile) bool { return f.Turn >= first })
	for _, start := range slices.Backward(turns) {
		if start.TasksBefore != nil {
			v.Tasks = *start.TasksBefore
		}
	}
	if slices.ContainsFunc(turns, func(start turnStart) bool { return start.Follows == v.Topic.Follows }) {
		v.Topic = sessions.Topic{}
	}
	if v.Work.Number >= first {
		v.Work = Turn{}
	}
	if v.CompactedAfter >= first {
		v.Compacted = ""
	}
	v.Last = Turn{}
}

// rememberTasks is called before the task list changes, so that a rewind can bring it back.
func (v *Evidence) rememberTasks() {
	v.TasksChangedIn = v.Turn
	if len(v.Starts) == 0 {
		return
	}
	if start := &v.Starts[len(v.Starts)-1]; start.TasksBefore == nil {
		start.TasksBefore = new(append([]sessions.Task{}, v.Tasks...))
	}
}

// addDecision notes a decision, unless the same one is noted already.
func (v *Evidence) addDecision(decided string) {
	quoted := quote(decided, quoteLength)
	if !slices.ContainsFunc(v.Decisions, func(d decision) bool { return d.Text == quoted }) {
		v.Decisions = lastOf(append(v.Decisions, decision{Text: quoted, Turn: v.Turn}), mostDecisions)
	}
}
