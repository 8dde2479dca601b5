package stats_test

import (
	"fmt"
	"testing"
	"time"

	"ccs/internal/catalog"
	"ccs/internal/config"
	. "ccs/internal/fixture"
	"ccs/internal/stats"
	"ccs/sessions"
)

func TestStatsCountEachMessageOnceAndNeverCallAModelFree(t *testing.T) {
	w := New(t)
	line := func(id, model, day string, output int) string {
		const record = `{"type":"assistant","cwd":"/code","sessionId":"lost","timestamp":"2027-01-%sT12:00:00Z",` +
			`"message":{"id":%q,"model":%q,"usage":{"input_tokens":1000000,"cache_creation_input_tokens":2000000,` +
			`"cache_creation":{"ephemeral_1h_input_tokens":1000000},"output_tokens":%d}}}` + "\n"
		return fmt.Sprintf(record, day, id, model, output)
	}
	const sonnet = "us.anthropic.claude-sonnet-4-5-20250929-v1:0"
	w.Write("projects/p/original.jsonl", line("a", sonnet, "01", 5)+line("b", "mystery", "02", 7)+line("a", sonnet, "01", 1000000))
	w.Write("projects/p/cut-fork.jsonl", line("a", sonnet, "01", 5))
	w.Write("projects/p/agent-stray.jsonl", line("c", "mystery", "02", 9))
	c := catalog.New(w.Home)
	defer c.Close()
	report, err := stats.Compute(t.Context(), c, catalog.Filter{}, nil)
	Must(t, err)
	Equal(t, report.Tokens, sessions.Tokens{Input: 3e6, Output: 1000016, CacheWrite: 6e6})
	Equal(t, fmt.Sprint(report.Sessions, len(report.Days), report.Cost, report.Models[1].Cost), "2 2 $27.75+ unpriced")
	secondDay := time.Date(2027, 1, 2, 0, 0, 0, 0, time.UTC)
	report, err = stats.Compute(t.Context(), c, catalog.Filter{Since: secondDay}, config.Prices{"mystery": {Input: 1}})
	Must(t, err)
	Equal(t, report.Cost.String(), "$8.50")
}
