package stats_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"ccs/internal/catalog"
	. "ccs/internal/fixture"
	"ccs/internal/stats"
	"ccs/sessions"
)

func replyOn(at time.Time, id, model, dir, branch string) string {
	const record = `{"type":"assistant","cwd":%q,"gitBranch":%q,"timestamp":%q,"message":{"id":%q,"model":%q,` +
		`"usage":{"input_tokens":1000000}}}` + "\n"
	return fmt.Sprintf(record, dir, branch, at.Format(time.RFC3339), id, model)
}

func reportOn(t *testing.T, w *World) stats.Report {
	c := catalog.New(w.Home)
	defer c.Close()
	report, err := stats.Compute(t.Context(), c, catalog.Filter{}, nil)
	Must(t, err)
	return report
}

func TestEveryGroupingAddsUpToTheTotals(t *testing.T) {
	w := New(t)
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	for session := range 30 {
		dir := pick("/code/a", "/code/a/sub", "/code/b")
		var lines strings.Builder
		for range 8 {
			at := time.Date(2026, 12, 1+random.IntN(70), 12, 0, 0, 0, time.Local)
			sharedID := fmt.Sprint("m", random.IntN(200))
			lines.WriteString(replyOn(at, sharedID, pick("claude-haiku-4-5", "claude-opus-4-5", "mystery"), dir, pick("main", "fix", "")))
		}
		w.Write(fmt.Sprintf("projects/p/s%d.jsonl", session), lines.String())
	}
	w.Write("projects/p/lost/subagents/agent-a.jsonl", replyOn(time.Now(), "stray", "claude-opus-4-5", "/code/b", "main"))

	report := reportOn(t, w)
	for _, by := range stats.Groupings() {
		var tokens sessions.Tokens
		var cost sessions.Cost
		var active time.Duration
		count := 0
		for _, row := range report.By(by) {
			tokens = tokens.Plus(row.Tokens)
			cost = cost.Plus(row.Cost)
			active += row.Active
			count += row.Sessions
		}
		if tokens != report.Tokens || active != report.Active || math.Abs(cost.USD-report.USD) > 1e-6 {
			t.Errorf("by %s: %v, %v and %v do not make %+v", by, tokens, active, cost, report.Totals)
		}
		Equal(t, fmt.Sprint(cost.Unpriced), "[mystery]")
		if by.KeepsSessionsWhole() {
			Equal(t, count, 30)
		}
	}
}

func TestRowsAreNamedAndKeptApart(t *testing.T) {
	w := New(t)
	sunday := time.Date(2027, 1, 3, 23, 30, 0, 0, time.Local)
	const haiku = "claude-haiku-4-5"
	w.Write("projects/a/one.jsonl", replyOn(sunday.AddDate(0, 0, -3), "a", haiku, "/a", "main")+replyOn(sunday, "b", haiku, "/a", "main"))
	w.Write("projects/b/two.jsonl", replyOn(sunday.Add(time.Hour), "c", haiku, "/b", "main"))
	report := reportOn(t, w)
	for by, want := range map[stats.Grouping]string{
		stats.ByWeek:   "2026-12-28 $2.00 1; 2027-01-04 $1.00 1; ",
		stats.ByMonth:  "2026-12 $1.00 1; 2027-01 $2.00 2; ",
		stats.ByBranch: "main $2.00 1; main $1.00 1; ",
	} {
		got := ""
		for _, row := range report.By(by) {
			got += fmt.Sprintf("%s %s %d; ", row.Name, row.Cost, row.Sessions)
		}
		Equal(t, got, want)
	}
}
