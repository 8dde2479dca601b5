package claude

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"ccs/internal/disk"
	"ccs/internal/rawjson"
	"ccs/internal/text"
	"ccs/sessions"
)

// LostSession is what is left of a session whose transcript is gone. As a Source, it gives the side files as they are,
// and a made-up transcript that has the prompts and leads to each of those files.
type LostSession struct {
	Home  Home
	Place Place
	// Prompts is the session's lines in history.jsonl. It may be zero.
	Prompts HistoryRange
	// SideFiles is relative to the project folder.
	SideFiles []string
}

// timedRecords is some lines of a made-up transcript, and the time that decides where they go in it.
type timedRecords struct {
	at    time.Time
	lines string
}

// Open opens one of the side files, or else the made-up transcript.
func (s LostSession) Open(name string) (sessions.File, error) {
	inFolder := strings.TrimPrefix(name, path.Dir(s.Place.Transcript())+"/")
	if slices.Contains(s.SideFiles, inFolder) {
		return s.Home.Open(name)
	}
	return MadeUpSource(s.transcript).Open(name)
}

func (s LostSession) transcript() (string, error) {
	records, err := s.Home.recordsFromHistory(s.Place.ID, s.Prompts)
	if err != nil {
		return "", err
	}
	var tasks []string
	for i, name := range s.SideFiles {
		callID := fmt.Sprintf("side_file_%d", i)
		switch Format.Role(name) {
		case sessions.SubagentTranscript:
			if run := s.readSubagent(name); run.task != warmupTask {
				records = append(records, run.standIn(callID))
				tasks = append(tasks, sessions.TitleFor(run.task, ""))
			}
		case sessions.SavedOutput:
			records = append(records, s.savedOutputStandIn(callID, name))
		case sessions.OtherFile, sessions.SideTranscript:
		}
	}
	if len(s.SideFiles) > 0 {
		slices.SortStableFunc(records, func(a, b timedRecords) int { return a.at.Compare(b.at) })
	}
	var transcript strings.Builder
	for _, record := range records {
		transcript.WriteString(record.lines)
	}
	if len(records) > 0 && !s.Prompts.HasPrompt {
		title := cmp.Or(cmp.Or(tasks...), "(tool output)")
		transcript.WriteString(metadata("ai-title", s.Place.ID, `"aiTitle":`+rawjson.Quote(title)))
	}
	return transcript.String(), nil
}

// warmupTask is what older clients ask of a subagent at every start. Such a subagent is no part of anyone's work.
const warmupTask = "Warmup"

// subagentRun is how a subagent's conversation began and ended.
type subagentRun struct {
	id, task, report   string
	startedAt, endedAt time.Time
}

// readSubagent reads a subagent's first message and its last reply. What cannot be read is left empty,
// and whoever opens the subagent then gets the error.
func (s LostSession) readSubagent(name string) subagentRun {
	modified := disk.StampOf(s.Home.Path(s.Place.InFolder(name))).Modified()
	run := subagentRun{id: Format.SubagentID(name), startedAt: modified, endedAt: modified}
	f, err := s.Home.Open(s.Place.InFolder(name))
	if err != nil {
		return run
	}
	defer f.Close()
	conversation := sessions.Transcript{File: f, Format: Format}
	options := sessions.ReadOptions{OnlyDialogue: true, OnlyText: true}
	_ = conversation.Messages(0, f.Size(), options, func(m sessions.Message) error {
		run.task = strings.Clone(m.Text)
		run.startedAt = cmp.Or(m.Time, modified)
		run.endedAt = run.startedAt
		return sessions.ErrStop
	})
	const backwards = true
	isReply := func(m sessions.Message) bool { return m.Kind == sessions.Reply }
	lastReply, err := conversation.Seek(context.Background(), f.Size(), backwards, isReply)
	if err != nil || lastReply < 0 {
		return run
	}
	_ = conversation.Messages(lastReply, f.Size(), options, func(m sessions.Message) error {
		if isReply(m) {
			run.report = strings.Clone(m.Text)
			run.endedAt = cmp.Or(m.Time, modified)
		}
		return nil
	})
	return run
}

// standIn is the call that would have started the subagent, and its result.
func (r subagentRun) standIn(callID string) timedRecords {
	const longestDescription = 80
	input := `{"description":` + rawjson.Quote(text.OneLine(r.task, longestDescription)) + "}"
	detail := `{"agentId":` + rawjson.Quote(r.id) + "}"
	lines := callStandIn(callID, "Agent", input, r.startedAt) + resultStandIn(callID, r.report, detail, r.endedAt)
	return timedRecords{at: r.startedAt, lines: lines}
}

// savedOutputStandIn is a call whose result is in a file. Nothing says which tool wrote it.
func (s LostSession) savedOutputStandIn(callID, name string) timedRecords {
	file := s.Home.Path(s.Place.InFolder(name))
	at := disk.StampOf(file).Modified()
	input := `{"description":` + rawjson.Quote(path.Base(name)) + "}"
	notice := "<persisted-output>\nFull output saved to: " + file + "\n</persisted-output>"
	detail := `{"persistedOutputPath":` + rawjson.Quote(file) + "}"
	return timedRecords{at: at, lines: callStandIn(callID, "Output", input, at) + resultStandIn(callID, notice, detail, at)}
}

// callStandIn is a made-up record of a tool call. input is JSON.
func callStandIn(callID, tool, input string, at time.Time) string {
	const format = `{"type":"assistant","timestamp":%q,"message":{"content":[{"type":"tool_use","id":%q,"name":%q,"input":%s}]}}` + "\n"
	return fmt.Sprintf(format, at.UTC().Format(time.RFC3339Nano), callID, tool, input)
}

// resultStandIn is a made-up record of a tool's result. detail is JSON.
func resultStandIn(callID, output, detail string, at time.Time) string {
	const format = `{"type":"user","timestamp":%q,"message":{"content":[{"type":"tool_result","tool_use_id":%q,"content":%s}]},` +
		`"toolUseResult":%s}` + "\n"
	return fmt.Sprintf(format, at.UTC().Format(time.RFC3339Nano), callID, rawjson.Quote(output), detail)
}
