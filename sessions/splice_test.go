package sessions_test

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	. "ccs/internal/fixture"
	"ccs/sessions"
)

func spliced(t testing.TB, splice sessions.Splice, text string) string {
	var out strings.Builder
	splicer := sessions.Splicer{Splice: splice}
	for line := range strings.Lines(text) {
		Must(t, splicer.Write(&out, line))
	}
	return out.String()
}

func TestSpliceChangesOnlyWhatItMust(t *testing.T) {
	move := sessions.Splice{From: "/old", To: `/n"ew é`}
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
	renamed, unrelated := sessions.Splice{From: "/old", To: "/new", Renamed: true}, sessions.Splice{From: "/old", To: "/new"}
	Equal(t, spliced(t, renamed, line("src/a.go", oldParent)), line("src/a.go", newParent))
	Equal(t, spliced(t, renamed, line("src/a.go", "")), line("src/a.go", ""))
	Equal(t, spliced(t, renamed, line("/old/src/a.go", oldParent)), line("/new/src/a.go", newParent))
	Equal(t, spliced(t, unrelated, line("src/a.go", oldParent)), line("/old/src/a.go", oldParent))
	Equal(t, spliced(t, unrelated, line("src/a.go", "")), line("/old/src/a.go", ""))
	Equal(t, spliced(t, unrelated, line("/etc/hosts", "")), line("/etc/hosts", ""))
}

func TestOnlyASessionsOwnToolResultsAreRepointed(t *testing.T) {
	transcript := start().Persisted(sessions.Home{Dir: filepath.Join(t.TempDir(), "Jo Doe", ".claude")}, "make", "log")
	text := string(transcript.Bytes())
	moved := spliced(t, sessions.Splice{Owner: transcript.ID, Sidecar: "/d/projects/new/id"}, text)
	Equal(t, strings.Count(moved, "/d/projects/new/id/tool-results/b"), 2)
	Lacks(t, moved, "Jo Doe")
	Equal(t, spliced(t, sessions.Splice{Owner: "another", Sidecar: "/d/projects/new/id"}, text), text)
}

func addSeeds(f *testing.F) {
	transcript := start().Prompt("<command-name>/x</command-name>").Checkpoint("a/b.go", "x").Think("t").Edit("a.go", "x", "x", "y").
		Persisted(sessions.Home{Dir: "/d"}, "make", "log").Todos(1, "a", "b").Screenshot("see", "AAAA").Compact("s").Rename("n").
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
		Must(t, sessions.Entries(fileOf(text), 0, int64(len(text)), func(e sessions.Entry) error {
			e = e.Keep(20)
			_, _, _ = e.Argument(), e.Edits(), e.PersistedPath()
			e.MapInput(func(_, text string) string { return text })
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
	f.Fuzz(func(t *testing.T, text string) {
		Equal(t, spliced(t, sessions.Splice{}, text), text)
		for _, renamed := range []bool{true, false} {
			after := spliced(t, sessions.Splice{From: "/code/api", To: `/n"ew\`, Renamed: renamed, NewID: "id", Sidecar: `/s"`}, text)
			Equal(t, strings.Count(after, "\n"), strings.Count(text, "\n"))
			if json.Valid([]byte(text)) {
				Equal(t, json.Valid([]byte(after)), true)
			}
		}
		if !strings.Contains(text, "/elsewhere") && !strings.ContainsAny(text, `\`) && !strings.Contains(text, `/"`) && !strings.Contains(text, "//") &&
			sessions.Printable(text) == text && !strings.Contains(text, "\t") && !strings.Contains(text, "file-history") {
			there := spliced(t, sessions.Splice{From: "/code/api", To: "/elsewhere"}, text)
			Equal(t, spliced(t, sessions.Splice{From: "/elsewhere", To: "/code/api"}, there), text)
		}
	})
}
