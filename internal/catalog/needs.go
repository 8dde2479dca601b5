package catalog

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"ccs/internal/summary"
	"ccs/internal/text"
	"ccs/sessions"
)

const (
	// An unfinished session is stale once the user has gone on with others for this long.
	staleAfter = 7 * 24 * time.Hour
	// A call that waits for the user is in the last bytes of a transcript, and of one of the subagents that wrote last.
	openCallWindow   = 256 << 10
	subagentsToCheck = 8
)

// readEnding works out how the entry's conversation ends, unless it has not gone on since the base.
func (s *scan) readEnding(session *sessions.Session) {
	e := s.entry
	if s.base != nil && s.base.facts.Read == e.facts.Read {
		return
	}
	e.ending = sessions.Ending{}
	if e.facts.Prompts+e.facts.Replies == 0 {
		return
	}
	f, err := session.Open()
	if err != nil {
		return
	}
	defer f.Close()
	e.ending, _ = summary.Ending(f, &e.facts) // Reading the facts has reported whatever is wrong with the file.
}

// addNeeds says of each session whether it needs the user, and why. The two lists are in step.
// It returns a hash of the states of the running sessions.
func addNeeds(list []sessions.Session, entries []*entry, notes map[string]*notesFile) (version uint64) {
	staleBefore := latestActivity(list).Add(-staleAfter)
	for i := range list {
		s, e := &list[i], entries[i]
		if s.IsWaiting() {
			s.Running = withRequest(s, e)
		}
		if s.Running != nil {
			version += text.Hash(s.ID + s.Running.Fingerprint())
		}
		if file := notes[s.ID]; file != nil {
			s.DealtWith = file.info.marksDealtWith(s)
		}
		if s.Running == nil && s.HasTranscript() && s.ContinuedIn == "" && !s.DealtWith {
			s.Unfinished = e.ending.Reason
			s.UnfinishedDetail = e.ending.Detail
			s.Stale = s.LastActiveAt.Before(staleBefore)
		}
	}
	return version
}

// latestActivity is when the user last worked. Going by that and not by the clock, a holiday makes nothing stale.
func latestActivity(list []sessions.Session) (latest time.Time) {
	now := time.Now()
	for i := range list {
		if at := list[i].LastActiveAt; at.After(latest) && at.Before(now) && !list[i].Facts.SDK {
			latest = at
		}
	}
	return latest
}

// withRequest returns a copy of a waiting session's process, with the command or question that the client shows.
func withRequest(s *sessions.Session, e *entry) *sessions.Process {
	wait := *s.Running.Wait
	if wait.For != sessions.WaitsForPermission && wait.For != sessions.WaitsForAnswer {
		return s.Running
	}
	// The call that started a subagent is open too, but is older than the subagent's own.
	var latest sessions.Message
	for _, name := range append([]string{""}, latestSubagents(s, e)...) {
		if call, found := firstOpenCall(s, name); found && !call.Time.Before(latest.Time) {
			latest = call
		}
	}
	if latest.Kind != sessions.ToolCall {
		return s.Running
	}
	wait.Request = summary.Request(latest)
	switch latest.Call.Action {
	case sessions.AsksUser:
		wait.For = sessions.WaitsForAnswer
	case sessions.ProposesPlan:
		wait.For = sessions.WaitsForPlanApproval
	}
	process := *s.Running
	process.Wait = &wait
	return &process
}

// latestSubagents names the transcripts of the subagents that wrote last.
func latestSubagents(s *sessions.Session, e *entry) []string {
	names := s.Subagents()
	marks := e.marks()
	slices.SortFunc(names, func(a, b string) int {
		return cmp.Compare(marks[b].Version.Stamp.ModTime, marks[a].Version.Stamp.ModTime)
	})
	return names[:min(len(names), subagentsToCheck)]
}

// firstOpenCall finds the first call without a result in the last turn of one of a session's files.
// The client asks about calls in their order.
func firstOpenCall(s *sessions.Session, name string) (call sessions.Message, found bool) {
	const longestText = 8 << 10
	f, err := s.OpenFile(name)
	if err != nil {
		return call, false
	}
	defer f.Close()
	from, err := sessions.LineStart(f, 0, f.Size()-openCallWindow)
	if err != nil {
		return call, false
	}
	var open []sessions.Message
	reply := ""
	// What was read before an error is better than nothing.
	_ = f.Messages(from, f.Size(), sessions.ReadOptions{OnlyText: true}, func(m sessions.Message) error {
		switch {
		case m.StartsTurn || m.Stop != sessions.NotStopped:
			open = nil
			reply = ""
		case m.Kind == sessions.Reply:
			reply = strings.Clone(text.Heading(m.Text))
		case m.Kind == sessions.ToolCall:
			m = m.Clone(longestText)
			if m.Call.Action == sessions.ProposesPlan { // Newer clients take the plan from the reply before the call.
				m.Call.Plan = cmp.Or(m.Call.Plan, reply)
			}
			open = append(open, m)
		case m.Kind == sessions.ToolResult:
			open = slices.DeleteFunc(open, func(call sessions.Message) bool { return call.CallID == m.CallID })
		}
		return nil
	})
	if len(open) == 0 {
		return call, false
	}
	return open[0], true
}
