package sessions

import (
	"cmp"
	"errors"
	"io/fs"
	"slices"
	"sort"
	"strings"
	"time"
)

// FileEdit is one call that changed a file. It shares no memory with its line, so it may be kept.
type FileEdit struct {
	// File is the path as the call gave it, which is nearly always absolute.
	File string
	// Edits are made one after the other.
	Edits []Edit
	// Form says how they change the file.
	Form EditForm
	// Created is set when the file is new, and ClientsOwn as in a Call.
	Created, ClientsOwn bool
	// Turn counts from 1. A subagent's edit belongs to the turn of the main conversation during which it was made.
	Turn int
	// Transcript is the name in the session's Files of the transcript that has the call. It is empty for the main one.
	Transcript string
	// Offset is where the call's line starts in it. ResultOffset and ResultEnd bound the line of its result.
	Offset, ResultOffset, ResultEnd int64
	// CallID is the same in a session and its forks.
	CallID       string
	Time         time.Time
	FromSubagent bool
	// Rewound is set when the user later took the conversation back to before this turn. RewoundIn is the turn that began there.
	Rewound   bool
	RewoundIn int
	// Command is set, in place of File and Edits, for a shell command that Writings visits.
	Command string
	// Draft is likewise the text of another call that has a block of code, such as a plan or a task for a subagent.
	Draft string
}

// Edits visits the session's edits that took effect, with those of its subagents, in the order in which they were made.
// A call that failed, was declined or has no result is left out.
func (s *Session) Edits(visit func(FileEdit) error) error { return s.visitEdits(false, visit) }

// Writings is Edits with the other calls among them that succeeded and may hold code: here-documents and drafts.
func (s *Session) Writings(visit func(FileEdit) error) error {
	return s.visitEdits(true, visit)
}

func (s *Session) visitEdits(withIndirect bool, visit func(FileEdit) error) error {
	log := editLog{seen: map[string]bool{}, withIndirect: withIndirect}
	for _, name := range append([]string{""}, s.Subagents()...) {
		// A subagent's file may have been swept since the session was listed.
		if err := log.read(s, name); err != nil && (name == "" || !errors.Is(err, fs.ErrNotExist)) {
			return err
		}
	}
	for _, edit := range log.inOrder() {
		if edit.Turn > 0 {
			edit.RewoundIn = log.turns[edit.Turn-1].rewoundIn
			edit.Rewound = edit.RewoundIn > 0
		}
		if err := visit(edit); errors.Is(err, ErrStop) {
			return nil
		} else if err != nil {
			return err
		}
	}
	return nil
}

// editLog gathers edits. Whether one was rewound is known only at the end of the transcript.
type editLog struct {
	withIndirect bool
	turns        []loggedTurn
	// main has the edits of the main transcript, and others those of the subagents' own.
	main, others []FileEdit
	// waiting has the calls whose result has not been read.
	waiting []FileEdit
	// seen has the calls that were logged, since a subagent's transcript may start with a copy of its parent's.
	seen map[string]bool
}

type loggedTurn struct {
	start     time.Time
	follows   uint64
	rewoundIn int
}

func (l *editLog) read(s *Session, name string) error {
	transcript, err := s.OpenFile(name)
	if err != nil {
		return err
	}
	defer transcript.Close()
	l.waiting = nil
	options := ReadOptions{OnlyEdits: true, AwaitsResult: l.awaitsResult}
	return transcript.Messages(0, transcript.Size(), options, func(m Message) error {
		switch {
		case m.StartsTurn && name == "":
			l.rewindTo(m.Follows)
			l.turns = append(l.turns, loggedTurn{start: m.Time, follows: m.Follows})
		case m.TakesBack != 0 && name == "":
			l.rewindTo(m.TakesBack)
		case m.Kind == ToolCall && m.Call.EditedFile() != "" && !l.seen[m.CallID]:
			l.addCall(m, name)
		case m.Kind == ToolCall && m.Call.Action == RunsCommand && l.wantsHeredocIn(m.Call.Argument) && !l.seen[m.CallID]:
			l.addCall(m, name)
			l.waiting[len(l.waiting)-1].Command = strings.Clone(m.Call.Argument)
		case m.Kind == ToolCall && l.withIndirect && (m.Call.Action == OtherAction || m.Call.Action == ProposesPlan):
			l.addDraft(m, name)
		case m.Kind == ToolResult:
			l.addResult(m)
		}
		return nil
	})
}

// CodeFence starts and ends a block of code in Markdown.
const CodeFence = "```"

func (l *editLog) addDraft(m Message, transcript string) {
	var draft strings.Builder
	m.Call.Input.Texts(func(_, text string) {
		if strings.Contains(text, CodeFence) {
			draft.WriteString(text + "\n")
		}
	})
	if draft.Len() > 0 {
		l.addCall(m, transcript)
		l.waiting[len(l.waiting)-1].Draft = draft.String()
	}
}

func (l *editLog) wantsHeredocIn(text string) bool {
	return l.withIndirect && strings.Contains(text, "<<")
}

func (l *editLog) awaitsResult(line string) bool {
	if l.wantsHeredocIn(line) || l.withIndirect && strings.Contains(line, CodeFence) {
		return true
	}
	return slices.ContainsFunc(l.waiting, func(edit FileEdit) bool { return strings.Contains(line, edit.CallID) })
}

// rewindTo marks the turns from the first that has a Follows on, if any has it.
func (l *editLog) rewindTo(follows uint64) {
	replaced := slices.IndexFunc(l.turns, func(turn loggedTurn) bool { return turn.follows == follows })
	if replaced >= 0 && follows != 0 {
		for i := replaced; i < len(l.turns); i++ {
			l.turns[i].rewoundIn = cmp.Or(l.turns[i].rewoundIn, len(l.turns)+1)
		}
	}
}

func (l *editLog) addCall(m Message, transcript string) {
	edit := FileEdit{
		File:         strings.Clone(m.Call.File),
		Edits:        copyEdits(m.Call.Edits),
		Form:         m.Call.Form,
		ClientsOwn:   m.Call.ClientsOwn,
		Turn:         len(l.turns),
		Transcript:   transcript,
		Offset:       m.Offset,
		CallID:       strings.Clone(m.CallID),
		Time:         m.Time,
		FromSubagent: m.FromSubagent || transcript != "",
	}
	if transcript != "" {
		edit.Turn = sort.Search(len(l.turns), func(i int) bool { return l.turns[i].start.After(m.Time) })
	}
	l.waiting = append(l.waiting, edit)
}

func (l *editLog) addResult(m Message) {
	i := slices.IndexFunc(l.waiting, func(edit FileEdit) bool { return edit.CallID == m.CallID })
	if i < 0 {
		return
	}
	edit := l.waiting[i]
	l.waiting = slices.Delete(l.waiting, i, i+1)
	if m.Failed || m.Result.Unsuccessful || l.seen[edit.CallID] {
		return
	}
	l.seen[edit.CallID] = edit.CallID != ""
	edit.Created = m.Result.CreatedFile
	edit.ResultOffset = m.Offset
	edit.ResultEnd = m.End
	// A call may wait long for the user's consent, so the file changed at the time of the result.
	if !m.Time.IsZero() {
		edit.Time = m.Time
	}
	if edit.Transcript == "" {
		l.main = append(l.main, edit)
	} else {
		l.others = append(l.others, edit)
	}
}

// inOrder puts the subagents' edits among those of the main transcript, whose own order holds whatever its clock says.
func (l *editLog) inOrder() []FileEdit {
	slices.SortStableFunc(l.others, func(a, b FileEdit) int { return a.Time.Compare(b.Time) })
	merged := make([]FileEdit, 0, len(l.main)+len(l.others))
	others := l.others
	for _, edit := range l.main {
		for len(others) > 0 && others[0].Time.Before(edit.Time) {
			merged = append(merged, others[0])
			others = others[1:]
		}
		merged = append(merged, edit)
	}
	return append(merged, others...)
}
