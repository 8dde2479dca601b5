package app_test

import (
	"fmt"
	"strings"
	"testing"

	"ccs/demo"
	"ccs/internal/app"
	"ccs/internal/export"
	. "ccs/internal/fixture"
)

func TestWhatIsLeftOutStillGivesASecretAway(t *testing.T) {
	const password = "tulip47" + "harbor"
	const setting = "DB_PASSWORD=" + password
	places := map[string]func(m *machine, s *demo.Transcript){
		"output": func(_ *machine, s *demo.Transcript) { s.Bash("cat .env", setting) },
		"colours": func(_ *machine, s *demo.Transcript) {
			s.Bash("grep PASS .env", "DB_\x1b[01;31mPASS\x1b[m\x1b[KWORD="+password)
		},
		"thinking": func(_ *machine, s *demo.Transcript) { s.Think("It has " + setting) },
		"saved output": func(m *machine, s *demo.Transcript) {
			s.Persisted(m.App.Home, "env", strings.Repeat("A=b\n", 2000)+setting)
		},
		"subagent": func(_ *machine, s *demo.Transcript) {
			s.Agent("Look", "Done", func(agent *demo.Transcript) { agent.Bash("cat .env", setting) })
		},
	}
	for name, hide := range places {
		t.Run(name, func(t *testing.T) {
			m := newMachine(t)
			s := m.Session(m.project).Prompt("Connect to the warehouse")
			hide(m, s)
			m.Add(s.Reply("The warehouse took " + password + " at once").Title("Trying " + password))
			ctx, caller := t.Context(), app.Caller{Dir: m.project}
			check := func(result any, err error) {
				t.Helper()
				Must(t, err)
				Contains(t, fmt.Sprint(result), "took [REDACTED] at")
				Lacks(t, fmt.Sprint(result), password)
			}
			for _, format := range []export.Format{export.Markdown, export.JSON, export.HTML} {
				var written strings.Builder
				request := app.ExportRequest{Options: export.Options{Format: format}, Stream: &written}
				_, err := m.Export(ctx, caller, []string{s.ID}, request, app.ChangeOptions{})
				check(written.String(), err)
			}
			Lacks(t, app.ExportFileName(ctx, m.find(s.ID), export.HTML), password)
			recap, err := m.Recap(ctx, m.find(s.ID))
			check(recap.Primer, err)
			check(m.ReadForAgent(ctx, caller, app.ReadRequest{ID: s.ID, Room: 9000}))
			check(m.RecentForAgent(ctx, caller, app.LookupRequest{Limit: 5}))
			check(m.SearchForAgent(ctx, caller, "took once", app.LookupRequest{Limit: 5}))
			hits, err := m.Recall(ctx, caller, app.RecallRequest{Query: "took once", Wanted: 1, Days: 36500})
			Must(t, err)
			check(m.Excerpts(ctx, hits))
		})
	}
}

func TestAnAgentCanReadAnyPartOfAMessageOfMegabytes(t *testing.T) {
	m := newMachine(t)
	filler := strings.Repeat(strings.Repeat("-", 999)+"\n", 1200)
	s := m.Add(m.Session(m.project).Prompt("Go").Reply(filler + "A zeppelin has " + madeUpToken(1) + " on board\n" + filler + "End"))
	caller := app.Caller{Dir: m.project}
	found, err := m.SearchForAgent(t.Context(), caller, "zeppelin", app.LookupRequest{Limit: 1})
	Must(t, err)
	hit := *found.Sessions[0].Matches[0].Position
	reading, err := m.ReadForAgent(t.Context(), caller, app.ReadRequest{ID: s.ID, From: &hit, Room: 2000})
	Must(t, err)
	extract := reading.Extracts[0]
	Contains(t, extract.Text, "zeppelin has [REDACTED] on board")
	Equal(t, extract.Position, hit)
	Equal(t, reading.Next.Skip+extract.Remaining, 2*len(filler)+len("A zeppelin has [REDACTED] on board\nEnd"))
}
