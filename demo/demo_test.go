package demo_test

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"ccs/demo"
	"ccs/internal/app"
	. "ccs/internal/fixture"
	"ccs/sessions"
)

const sessionCount = 96

func generate(t *testing.T) (w *World, transcripts []string) {
	w = New(t)
	options := demo.Options{Seed: 6, Now: time.Now(), Workspace: "/code", Sessions: sessionCount, Bytes: 15e6}
	Must(t, demo.Generate(w.Home, options))
	paths, err := filepath.Glob(w.Path("projects/*/*.jsonl"))
	Must(t, err)
	for _, path := range paths {
		transcripts = append(transcripts, w.Read(path))
	}
	return w, transcripts
}

func TestGeneratedSessionsHaveTheShapesOfRealOnes(t *testing.T) {
	w, transcripts := generate(t)
	all := strings.Join(transcripts, "")
	for _, shape := range []string{
		"Implement the following plan", "<command-message>", "<local-command-stdout>", "<ide_opened_file>", "<pasted_content",
		"<task-notification>", "<teammate-message", `"kind":"human"`, `"kind":"peer"`, `"away_summary"`, `"pr-link"`,
		`"web_search_tool_result"`, `"advisor_tool_result"`, `"type":"document"`, `"type":"progress"`,
	} {
		if !strings.Contains(all, shape) {
			t.Errorf("no session has %s", shape)
		}
	}

	a := app.New(w.Home)
	defer a.Close()
	snapshot, err := a.Sessions(t.Context(), nil)
	Must(t, err)
	var empty, continued, lost int
	for _, s := range snapshot.Sessions {
		switch {
		case s.Origin == sessions.SideFilesOnly:
			lost++
		case s.Superseded:
			continued++
		case s.Empty():
			empty++
		}
	}
	Equal(t, len(snapshot.Sessions), sessionCount)
	Equal(t, [3]int{empty, continued, lost}, [3]int{8, 2, 2})
}

func TestEveryGeneratedRecordFollowsAnEarlierMessage(t *testing.T) {
	_, transcripts := generate(t)
	for _, transcript := range transcripts {
		canBeParent := map[string]bool{}
		for line := range strings.Lines(transcript) {
			var record struct{ Type, UUID, ParentUUID string }
			Must(t, json.Unmarshal([]byte(line), &record))
			if record.UUID == "" {
				continue
			}
			isFirst := len(canBeParent) == 0
			if !isFirst && !canBeParent[record.ParentUUID] {
				t.Fatalf("record %s follows %q, where a resume would stop", record.UUID, record.ParentUUID)
			}
			canBeParent[record.UUID] = record.Type != "progress"
		}
	}
}
