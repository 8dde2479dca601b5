package codex_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"ccs/demo"
	. "ccs/internal/fixture"
	"ccs/sessions"
	"ccs/sessions/codex"
)

var start = time.Date(2026, 3, 1, 9, 0, 0, 0, time.UTC)

// requestTokens is what each made-up request uses.
const requestTokens = 1100

func newRollout() *demo.Rollout { return demo.NewRollout(1, "/code/api", start) }

func dataDirWith(t *testing.T, rollouts ...*demo.Rollout) string {
	dir := t.TempDir()
	for _, r := range rollouts {
		Must(t, r.Write(dir))
	}
	return dir
}

func write(t *testing.T, dir, name, content string) {
	Must(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
	Must(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
}

func list(t *testing.T, dir string) map[string]sessions.Listed {
	listing := codex.Agent.List(sessions.ListRequest{DataDir: dir, Memo: sessions.NoMemo{}})
	Equal(t, len(listing.Problems), 0)
	byID := map[string]sessions.Listed{}
	for _, listed := range listing.Sessions {
		byID[listed.ID] = listed
	}
	Equal(t, len(byID), len(listing.Sessions))
	return byID
}

func open(t *testing.T, listed sessions.Listed) sessions.File {
	f, err := listed.Source.Open(listed.Folder)
	Must(t, err)
	t.Cleanup(func() { Must(t, f.Close()) })
	return f
}

func factsOf(t *testing.T, f sessions.File) (facts sessions.Facts, tokens int64) {
	details, err := codex.Agent.ReadFacts(&facts, f)
	Must(t, err)
	for _, usage := range details.Usage {
		tokens += usage.Tokens.Total()
	}
	return facts, tokens
}

// story is the conversation, one message to a line.
func story(t *testing.T, f sessions.File) string {
	var lines []string
	var rewinds sessions.Rewinds
	Must(t, codex.Agent.Messages(f, 0, f.Size(), sessions.ReadOptions{}, func(m sessions.Message) error {
		line := fmt.Sprintf("%s: %s", m.Kind, strings.TrimSpace(m.Text+m.Call.Argument))
		if rewinds.At(m) {
			line += " (rewound)"
		}
		if m.Failed {
			line += " (failed)"
		}
		lines = append(lines, line)
		return nil
	}))
	return strings.Join(lines, "\n")
}

// checkAnyStart checks that a line has the same messages whether it is read alone, picked by a filter, or with all the others.
func checkAnyStart(t *testing.T, f sessions.File) {
	var whole, alone, picked strings.Builder
	into := func(b *strings.Builder) func(sessions.Message) error {
		return func(m sessions.Message) error {
			fmt.Fprintln(b, m.Kind, m.Offset, m.Follows, m.TakesBack, m.CallID, m.Text, m.Call.Argument, m.Call.Edits)
			return nil
		}
	}
	Must(t, codex.Agent.Messages(f, 0, f.Size(), sessions.ReadOptions{}, into(&whole)))
	Must(t, sessions.Lines(f, 0, f.Size(), func(line sessions.Line) error {
		return codex.Agent.Messages(f, line.Offset, line.End(), sessions.ReadOptions{}, into(&alone))
	}))
	skipsMarks := func(line string) bool {
		return !strings.Contains(line, "session_meta") && !strings.Contains(line, "rolled_back")
	}
	Must(t, codex.Agent.Messages(f, 0, f.Size(), sessions.ReadOptions{Lines: skipsMarks}, into(&picked)))
	Equal(t, alone.String(), whole.String())
	marks := regexp.MustCompile(`(?m)^notice .*taken back.*\n`)
	Equal(t, picked.String(), marks.ReplaceAllString(whole.String(), ""))
}

// legacy makes a rollout with no ordinals from lines that are "TYPE PAYLOAD".
func legacy(lines ...string) string {
	var rollout strings.Builder
	for _, line := range lines {
		kind, payload, _ := strings.Cut(line, " ")
		fmt.Fprintf(&rollout, `{"timestamp":"2026-03-01T09:00:00.000Z","type":%q,"payload":%s}`+"\n", kind, payload)
	}
	return rollout.String()
}

func tokenCount(total, last int) string {
	return fmt.Sprintf(`event_msg {"type":"token_count","info":{"total_token_usage":{"input_tokens":%d},`+
		`"last_token_usage":{"input_tokens":%d,"cached_input_tokens":5,"output_tokens":0}}}`, total, last)
}
