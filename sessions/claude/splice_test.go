package claude_test

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	. "ccs/internal/fixture"
	"ccs/internal/text"
	"ccs/sessions"
	"ccs/sessions/claude"
)

func spliced(t testing.TB, splice claude.Splice, text string) string {
	var out strings.Builder
	splicer := claude.Splicer{Splice: splice}
	for line := range strings.Lines(text) {
		Must(t, splicer.Write(&out, line))
	}
	return out.String()
}

func TestSpliceChangesOnlyWhatItMust(t *testing.T) {
	move := claude.Splice{From: "/old", To: `/n"ew é`}
	for before, after := range map[string]string{
		`{"z":"\u00e9", "cwd" : "/old/sub","message":{"cwd":"/old"},"t":"\"cwd\":\"/old\""}` + "\r\n": `{"z":"\u00e9", "cwd" : "/n\"ew é/sub","message":{"cwd":"/old"},"t":"\"cwd\":\"/old\""}` + "\r\n",
		`{"cwd":"\/old"}{"cwd":"/old"}`:                      `{"cwd":"/n\"ew é"}{"cwd":"/n\"ew é"}`,
		`{"cwd":"/ol{"type":"user","uuid":"u","cwd":"/old"}`: `{"cwd":"/ol{"type":"user","uuid":"u","cwd":"/n\"ew é"}`,
		`{"cwd":"/older"}`:                                   `{"cwd":"/older"}`,
		`{"cwd":"/old","torn`:                                `{"cwd":"/old","torn`,
		"\xff junk /old\n":                                   "\xff junk /old\n",
	} {
		Equal(t, spliced(t, move, before), after)
	}
}

func TestCheckpointsFollowARenameAndAreOtherwisePinned(t *testing.T) {
	line := func(path, parent string) string {
		backup := `{"version":1` + parent + "}"
		return `{"type":"file-history-snapshot","snapshot":{"trackedFileBackups":{"` + path + `":` + backup + "}}}\n" +
			`{"type":"file-history-delta","trackingPath":"` + path + `","backup":` + backup + "}\n"
	}
	const oldParent, newParent = `,"realParentDir":"/old/src"`, `,"realParentDir":"/new/src"`
	renamed, unrelated := claude.Splice{From: "/old", To: "/new", Renamed: true}, claude.Splice{From: "/old", To: "/new"}
	Equal(t, spliced(t, renamed, line("src/a.go", oldParent)), line("src/a.go", newParent))
	Equal(t, spliced(t, renamed, line("src/a.go", "")), line("src/a.go", ""))
	Equal(t, spliced(t, renamed, line("/old/src/a.go", oldParent)), line("/new/src/a.go", newParent))
	Equal(t, spliced(t, unrelated, line("src/a.go", oldParent)), line("/old/src/a.go", oldParent))
	Equal(t, spliced(t, unrelated, line("src/a.go", "")), line("/old/src/a.go", ""))
	Equal(t, spliced(t, unrelated, line("/etc/hosts", "")), line("/etc/hosts", ""))
}

func TestOnlyASessionsOwnToolResultsAreRepointed(t *testing.T) {
	transcript := start().Persisted(claude.Home{Dir: filepath.Join(t.TempDir(), "Jo Doe", ".claude")}, "make", "log")
	text := string(transcript.Bytes())
	moved := spliced(t, claude.Splice{Owner: transcript.ID, Sidecar: "/d/projects/new/id"}, text)
	Equal(t, strings.Count(moved, "/d/projects/new/id/tool-results/b"), 2)
	Lacks(t, moved, "Jo Doe")
	Equal(t, spliced(t, claude.Splice{Owner: "another", Sidecar: "/d/projects/new/id"}, text), text)
}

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
	f.Fuzz(func(t *testing.T, text string) {
		facts, _ := factsOf(t, text+"\n")
		if title := facts.Title("", ""); strings.ContainsAny(title, "\x1b\n\r\x00\u009b") {
			t.Fatalf("the title %q has a control character", title)
		}
		Must(t, claude.Format.Messages(fileOf(text), 0, int64(len(text)), sessions.ReadOptions{}, func(e sessions.Message) error {
			e = e.Keep(20)
			_, _, _ = e.Call.Argument, e.Call.Edits, e.Result.SavedFile
			e.Call.Input.JSON(func(_, text string) string { return text })
			return nil
		}))
		var object map[string]json.RawMessage
		if !strings.Contains(text, "\n") && json.Unmarshal([]byte(text), &object) == nil && object != nil {
			Equal(t, [2]int64{facts.Entries, facts.Damaged}, [2]int64{1, 0})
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
		if !strings.Contains(content, "/elsewhere") && !strings.ContainsAny(content, `\`) && !strings.Contains(content, `/"`) && !strings.Contains(content, "//") &&
			text.Printable(content) == content && !strings.Contains(content, "\t") && !strings.Contains(content, "file-history") {
			there := spliced(t, claude.Splice{From: "/code/api", To: "/elsewhere"}, content)
			Equal(t, spliced(t, claude.Splice{From: "/elsewhere", To: "/code/api"}, there), content)
		}
	})
}
