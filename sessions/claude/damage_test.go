package claude_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"ccs/demo"
	. "ccs/internal/fixture"
	"ccs/sessions"
	"ccs/sessions/claude"
)

const (
	unwrittenUUID = "00000000-0000-0000-0000-000000000000"
	hookProgress  = `"data":{"type":"hook_progress"}`
)

// mendOnce finds the damage in a transcript, and returns it with the mended text.
func mendOnce(t *testing.T, transcript string) (claude.Damage, string) {
	t.Helper()
	f := strings.NewReader(transcript)
	damage, err := claude.FindDamage(stringFile{Reader: f})
	Must(t, err)
	var mended strings.Builder
	Must(t, sessions.Lines(f, 0, f.Size(), func(line sessions.Line) error { return damage.Mend(&mended, line) }))
	return damage, mended.String()
}

type stringFile struct{ *strings.Reader }

func (stringFile) Close() error { return nil }

// mend is mendOnce, and checks that no damage is left.
func mend(t *testing.T, s *demo.Transcript) (claude.Damage, string) {
	t.Helper()
	damage, mended := mendOnce(t, string(s.Bytes()))
	remaining, _ := mendOnce(t, mended)
	Equal(t, remaining.Found(), false)
	return damage, mended
}

func changedLines(s *demo.Transcript, mended string) (count int) {
	before := strings.Split(string(s.Bytes()), "\n")
	for i, line := range strings.Split(mended, "\n") {
		if line != before[i] {
			count++
		}
	}
	return count
}

func oneTurn(t *testing.T) *demo.Transcript {
	return New(t).Session("/code").Prompt("one").Reply("two")
}

func loseParent(s *demo.Transcript) *demo.Transcript {
	s.Now = s.Now.Add(time.Minute)
	return s.RewindTo(unwrittenUUID)
}

func bookmark(s *demo.Transcript, leaf string, explicit bool) *demo.Transcript {
	return s.Meta("last-prompt", fmt.Sprintf(`"leafUuid":%q,"explicit":%t`, leaf, explicit))
}

func TestABreakIsCountedAndMendedInOneLine(t *testing.T) {
	// Each case adds to a first turn, whose last record is first, and says how many of how many messages a resume lacks.
	cases := map[string]struct {
		add  func(s *demo.Transcript, first string)
		want string
	}{
		"a missing parent": {want: "2 of 4", add: func(s *demo.Transcript, _ string) { loseParent(s).Prompt("a").Reply("b") }},
		"a progress record's missing parent": {want: "2 of 3", add: func(s *demo.Transcript, _ string) {
			loseParent(s).Record("progress", hookProgress).Prompt("a")
		}},
		"a missing parent after the bookmark": {want: "1 of 3", add: func(s *demo.Transcript, first string) {
			loseParent(bookmark(s, first, false)).Prompt("a")
		}},
		"a missing parent after a compaction": {want: "2 of 3", add: func(s *demo.Transcript, _ string) {
			loseParent(s.Compact("summary").Reply("a")).Prompt("b")
		}},
		"a turn on a progress record": {want: "1 of 6", add: func(s *demo.Transcript, _ string) {
			id := s.Call("Bash", "{}")
			call := s.LastUUID()
			s.Result(id, "output", "{}", false).Reply("lost").RewindTo(call).Record("progress", hookProgress).Prompt("a")
		}},
		"a continuation on an earlier leaf": {want: "2 of 6", add: func(s *demo.Transcript, first string) {
			s.Prompt("a").Reply("b").RewindTo(first).User(`"Continue."`, `,"isMeta":true`).Reply("c")
		}},
		"the end of a turn on an earlier leaf": {want: "2 of 4", add: func(s *demo.Transcript, first string) {
			s.Prompt("a").Reply("b").RewindTo(first).Record("system", `"subtype":"turn_duration"`)
		}},
		"a stale bookmark": {want: "1 of 3", add: func(s *demo.Transcript, first string) {
			s.Prompt("given up")
			bookmark(s, s.LastUUID(), false).RewindTo(first).Prompt("a")
		}},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			s := oneTurn(t)
			c.add(s, s.LastUUID())
			damage, mended := mend(t, s)
			Equal(t, fmt.Sprint(damage.LeftOut, " of ", damage.Messages), c.want)
			Equal(t, changedLines(s, mended), 1)
		})
	}
}

func TestWhatWasGivenUpOnPurposeIsNoDamage(t *testing.T) {
	for name, add := range map[string]func(s *demo.Transcript, first string){
		"a rewind":              func(s *demo.Transcript, first string) { s.Prompt("a").Reply("b").RewindTo(first).Prompt("c") },
		"a rewind to the start": func(s *demo.Transcript, _ string) { s.RewindTo("").Prompt("a") },
		"a rewind to a progress record": func(s *demo.Transcript, _ string) {
			progress := s.Record("progress", hookProgress).LastUUID()
			s.Prompt("a").Reply("b").RewindTo(progress).Prompt("c")
		},
		"a rewind, then a command": func(s *demo.Transcript, first string) {
			s.Prompt("a").Reply("b").RewindTo(first).User(`"Caveat"`, `,"isMeta":true`).Prompt("/model")
		},
		"a noted rewind": func(s *demo.Transcript, first string) { bookmark(s.Prompt("a").Reply("b"), first, true) },
		"a noted rewind, then a continuation": func(s *demo.Transcript, first string) {
			bookmark(s.Prompt("a").Reply("b"), first, true).RewindTo(first).User(`"Continue."`, `,"isMeta":true`).Reply("c")
		},
		"a retry": func(s *demo.Transcript, _ string) {
			progress := s.Prompt("a").Record("progress", hookProgress).LastUUID()
			s.Bash("first try", "output").RewindTo(progress).Reply("second try")
		},
		"parallel results": func(s *demo.Transcript, _ string) {
			firstID := s.Call("Bash", "{}")
			call := s.LastUUID()
			s.Result(s.Call("Bash", "{}"), "b", "{}", false).RewindTo(call).Record("progress", hookProgress)
			s.Result(firstID, "a", "{}", false).Reply("done")
		},
		"a break before a compaction": func(s *demo.Transcript, _ string) { loseParent(s).Prompt("a").Compact("summary").Prompt("b") },
		"an inline subagent": func(s *demo.Transcript, _ string) {
			s.Raw(`{"type":"user","uuid":"u","parentUuid":"gone","isSidechain":true,"message":{"content":"task"}}` + "\n")
		},
		"a gap that the client bridges": func(s *demo.Transcript, _ string) {
			at := s.Now.Add(4 * time.Second).UTC().Format(time.RFC3339Nano)
			s.Raw(`{"type":"user","uuid":"u","parentUuid":"gone","timestamp":"` + at + `","message":{"content":"a"}}` + "\n")
		},
		"parents in a circle": func(s *demo.Transcript, _ string) {
			s.Raw(`{"type":"user","uuid":"a","parentUuid":"b"}` + "\n" + `{"type":"user","uuid":"b","parentUuid":"a"}` + "\n")
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := oneTurn(t)
			add(s, s.LastUUID())
			damage, mended := mend(t, s)
			Equal(t, damage.Found(), false)
			Equal(t, changedLines(s, mended), 0)
		})
	}
}

func TestForeignToolIDsAreReplacedInCallAndResult(t *testing.T) {
	s := oneTurn(t).Assistant(`{"type":"tool_use","id":"run:7","name":"Bash","input":{}}`).Result("run:7", "output", "{}", false)
	s.Assistant(`{"type":"server_tool_use","id":"call_77"}`).Assistant(`{"type":"web_search_tool_result","tool_use_id":"call_77"}`)
	damage, mended := mend(t, s)
	Equal(t, damage.BadToolIDs, 2)
	Lacks(t, mended, "run:7", "call_77")
	Equal(t, strings.Count(mended, `"toolu_`), 2)
	Equal(t, strings.Count(mended, `"srvtoolu_`), 2)
}

func TestAHugeOutputKeepsItsEndsAndAMark(t *testing.T) {
	part := `{"type":"text","text":"start` + strings.Repeat("é", 1_100_000) + `end"}`
	damage, mended := mend(t, oneTurn(t).ResultBlocks(part+`,{"type":"text","text":""},`+part))
	Equal(t, damage.HugeOutputs, 1)
	Contains(t, mended, `[{"type":"text","text":"starté`, `é\n[ccs cut 4396018 bytes of this output here.]\né`, `éend"}]`)
}

func TestAFailedRequestShowsThatTheContextIsSmaller(t *testing.T) {
	s := oneTurn(t).Bash("cat log", strings.Repeat("a", 900_000))
	damage, _ := mend(t, s)
	Equal(t, damage.HugeOutputs, 0)
	s.Model = "<synthetic>"
	damage, _ = mend(t, s.Reply("Prompt is too long"))
	Equal(t, damage.HugeOutputs, 1)
}

func TestOnlyTheOldestImagesAreCut(t *testing.T) {
	s := oneTurn(t)
	for i := range 7 {
		s.Screenshot("see", fmt.Sprint("image", i, strings.Repeat("A", 5_000_000)))
	}
	damage, mended := mend(t, s)
	Equal(t, damage.ExcessImages, 2)
	Equal(t, strings.Count(mended, "An image was here"), 2)
	Equal(t, strings.Contains(mended, "image1A"), false)
	Equal(t, strings.Contains(mended, "image2A"), true)
}

func TestUnknownKindsAreCounted(t *testing.T) {
	s := oneTurn(t).Meta("novel", `"a":1`).Meta("novel", `"a":2`).Assistant(`{"type":"hologram"}`)
	s.Record("system", `"subtype":"omen"`).Record("attachment", `"attachment":{"type":"parcel"}`)
	damage, _ := mend(t, s)
	Equal(t, damage.Found(), false)
	Equal(t, fmt.Sprint(damage.UnknownKinds), "map[{attachment parcel}:1 {block hologram}:1 {record novel}:2 {system omen}:1]")
}
