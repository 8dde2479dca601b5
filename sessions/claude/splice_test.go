package claude_test

import (
	"path/filepath"
	"strings"
	"testing"

	. "ccs/internal/fixture"
	"ccs/sessions/claude"
)

// spliced applies a splice to each line of a transcript.
func spliced(t testing.TB, splice claude.Splice, content string) string {
	var out strings.Builder
	splicer := claude.Splicer{Splice: splice}
	for line := range strings.Lines(content) {
		Must(t, splicer.Write(&out, line))
	}
	return out.String()
}

func TestSpliceChangesOnlyWhatItMust(t *testing.T) {
	move := claude.Splice{From: "/old", To: `/n"ew é`}
	const lookalikes = `,"message":{"cwd":"/old"},"t":"\"cwd\":\"/old\""}` + "\r\n"
	for before, after := range map[string]string{
		`{"z":"\u00e9", "cwd" : "/old/sub"` + lookalikes:     `{"z":"\u00e9", "cwd" : "/n\"ew é/sub"` + lookalikes,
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
	renamed := claude.Splice{From: "/old", To: "/new", Renamed: true}
	unrelated := claude.Splice{From: "/old", To: "/new"}
	Equal(t, spliced(t, renamed, line("src/a.go", oldParent)), line("src/a.go", newParent))
	Equal(t, spliced(t, renamed, line("src/a.go", "")), line("src/a.go", ""))
	Equal(t, spliced(t, renamed, line("/old/src/a.go", oldParent)), line("/new/src/a.go", newParent))
	Equal(t, spliced(t, unrelated, line("src/a.go", oldParent)), line("/old/src/a.go", oldParent))
	Equal(t, spliced(t, unrelated, line("src/a.go", "")), line("/old/src/a.go", ""))
	Equal(t, spliced(t, unrelated, line("/etc/hosts", "")), line("/etc/hosts", ""))
}

func TestOnlyASessionsOwnToolResultsAreRepointed(t *testing.T) {
	transcript := start().Persisted(claude.Home{Dir: filepath.Join(t.TempDir(), "Jo Doe", ".claude")}, "make", "log")
	content := string(transcript.Bytes())
	moved := spliced(t, claude.Splice{Owner: transcript.ID, Sidecar: "/d/projects/new/id"}, content)
	Equal(t, strings.Count(moved, "/d/projects/new/id/tool-results/b"), 2)
	Lacks(t, moved, "Jo Doe")
	Equal(t, spliced(t, claude.Splice{Owner: "another", Sidecar: "/d/projects/new/id"}, content), content)
}
