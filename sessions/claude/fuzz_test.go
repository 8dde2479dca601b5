package claude_test

import (
	"encoding/json"
	"strings"
	"testing"

	. "ccs/internal/fixture"
	"ccs/internal/text"
	"ccs/sessions"
	"ccs/sessions/claude"
)

// addSeeds gives a fuzzer a line of each kind, both whole and after a torn copy of itself.
func addSeeds(f *testing.F) {
	transcript := start().Prompt("<command-name>/x</command-name>").Checkpoint("a/b.go", "x").Think("t").Edit("a.go", "x", "x", "y").
		Persisted(claude.Home{Dir: "/d"}, "make", "log").Todos(1, "a", "b").Screenshot("see", "AAAA").Compact("s").Rename("n").
		Meta("relocated", `"relocatedCwd":"/code/api"`)
	for line := range strings.Lines(string(transcript.Bytes())) {
		f.Add(line)
		f.Add(line[:len(line)/2] + line)
	}
}

// FuzzReader checks the reader against encoding/json, and that nothing it is given reaches a terminal raw.
func FuzzReader(f *testing.F) {
	addSeeds(f)
	f.Fuzz(func(t *testing.T, content string) {
		facts, _ := factsOf(t, content+"\n")
		if title := facts.Title("", ""); strings.ContainsAny(title, "\x1b\n\r\x00\u009b") {
			t.Fatalf("the title %q has a control character", title)
		}
		file := sessions.InMemory(content)
		Must(t, claude.Format.Messages(file, 0, file.Size(), sessions.ReadOptions{}, func(m sessions.Message) error {
			// Neither clipping a message nor rewriting its input may panic.
			m.Clone(20).Call.Input.JSON(func(_, value string) string { return value })
			return nil
		}))
		var object map[string]json.RawMessage
		err := json.Unmarshal([]byte(content), &object)
		if err == nil && object != nil && !strings.Contains(content, "\n") {
			Equal(t, facts.Records, 1)
			Equal(t, facts.Damaged, 0)
		}
	})
}

// FuzzSplicer checks that a splice keeps lines and records whole, and that it can be reversed.
func FuzzSplicer(f *testing.F) {
	addSeeds(f)
	f.Fuzz(func(t *testing.T, content string) {
		Equal(t, spliced(t, claude.Splice{}, content), content)
		for _, renamed := range []bool{true, false} {
			after := spliced(t, claude.Splice{From: "/code/api", To: `/n"ew\`, Renamed: renamed, NewID: "id", Sidecar: `/s"`}, content)
			Equal(t, strings.Count(after, "\n"), strings.Count(content, "\n"))
			if json.Valid([]byte(content)) {
				Equal(t, json.Valid([]byte(after)), true)
			}
		}
		if isReversible(content) {
			there := spliced(t, claude.Splice{From: "/code/api", To: "/elsewhere"}, content)
			Equal(t, spliced(t, claude.Splice{From: "/elsewhere", To: "/code/api"}, there), content)
		}
	})
}

// isReversible reports whether a move to /elsewhere and back must give the same bytes.
// A move respells the paths that it changes, and pins checkpoints for good.
func isReversible(content string) bool {
	for _, part := range []string{"/elsewhere", `\`, `/"`, "//", "\t", "file-history"} {
		if strings.Contains(content, part) {
			return false
		}
	}
	return text.Printable(content) == content
}
