package blame

import (
	"bytes"
	"fmt"
	"strings"
	"testing"
	"time"

	"ccs/demo"
	"ccs/internal/cache/cachetest"
	"ccs/internal/catalog"
	. "ccs/internal/fixture"
	"ccs/internal/rawjson"
)

const source = `func retryDelay(attempt int) time.Duration {
	// The delay doubles with each attempt, up to a ceiling of one minute.
	delay := scaleDelay("base", attempt, maximumDelay)
	return min(delay, time.Minute)
}
`

const sourcePath = "net/retry.go"

type world struct {
	*World
	root string
	// names has a letter for each session, by id.
	names map[string]string
}

func newWorld(t *testing.T) *world {
	w := New(t)
	return &world{World: w, root: w.Dir("shop"), names: map[string]string{}}
}

func (w *world) start() *demo.Transcript { return w.Session(w.root).Prompt("Add retries") }

func (w *world) add(name string, session *demo.Transcript) *demo.Transcript {
	w.names[session.ID] = name
	return w.Add(session)
}

func linesOf(content string) (lines []Line) {
	for line := range strings.Lines(content) {
		lines = append(lines, Line{Number: len(lines) + 1, Text: strings.TrimSuffix(line, "\n")})
	}
	return lines
}

func (w *world) ask(t *testing.T, file File, commit *Commit) Answer {
	t.Helper()
	listed := catalog.New(w.Home)
	defer listed.Close()
	snapshot, err := listed.Refresh(t.Context(), catalog.Options{})
	Must(t, err)
	answer, err := Ask(w.Home, Question{Root: w.root, Files: []File{file}, Commit: commit}).Answer(t.Context(), snapshot)
	Must(t, err)
	Equal(t, len(answer.Problems), 0)
	return answer
}

// authors gives the letter of each line's session, or a dot.
func (w *world) authors(answer Answer) (letters string) {
	for _, author := range answer.Authors[0] {
		if author.Session == nil {
			letters += "."
		} else {
			letters += w.names[author.Session.ID]
		}
	}
	return letters
}

func (w *world) whoWrote(t *testing.T, content string) string {
	t.Helper()
	return w.authors(w.ask(t, File{Path: sourcePath, Lines: linesOf(content)}, nil))
}

func TestTheCacheHasEveryField(t *testing.T) {
	Must(t, cachetest.RoundTrip((*sessionEdits).encodeOrDecode))
}

func TestLinesSurviveAFormatter(t *testing.T) {
	w := newWorld(t)
	w.add("a", w.start().Create(sourcePath, source))
	for _, c := range []struct{ name, from, to, want string }{
		{"as written", "", "", "aaaaa"},
		{"indentation", "\t", "    ", "aaaaa"},
		{"line ends", "\n", "\r\n", "aaaaa"},
		{"quotes", `"`, "'", "aaaaa"},
		{"split", `("base", attempt, maximumDelay)`, "(\n\"base\",\nattempt,\nmaximumDelay,\n)", "aaaaaaaaa"},
		{"joined", ")\n\treturn", "); return", "aaaa"},
		{"comment wrapped", "attempt, up", "attempt,\n// up", "aaaaaa"},
		{"changed by hand", "maximumDelay)", "maximumDelay) + jitter", "aa.aa"},
		{"commented out", "\tdelay :=", "\t// delay :=", "aa.aa"},
	} {
		if got := w.whoWrote(t, strings.ReplaceAll(source, c.from, c.to)); got != c.want {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
}

func TestWhatIsNoEvidence(t *testing.T) {
	const stock = "import os\n\t\"net/http\"\nif err != nil {\n\treturn nil, err\n}\n"
	w := newWorld(t)
	w.add("a", w.start().Create(sourcePath, stock).Read(sourcePath, source))

	failed := w.start()
	input := fmt.Sprintf(`{"file_path":%s,"content":%s}`, rawjson.Quote(w.root+"/"+sourcePath), rawjson.Quote(source))
	w.add("b", failed.Result(failed.Call("Write", input), "Permission denied", `"Error"`, true))

	rewound := w.start().Reply("How?")
	before := rewound.LastUUID()
	w.add("c", rewound.Prompt("Like this").Create(sourcePath, source).RewindTo(before).Prompt("Leave it").Reply("Fine."))

	answer := w.ask(t, File{Path: sourcePath, Lines: linesOf(stock + source)}, nil)
	Equal(t, w.authors(answer), "..........")
	Equal(t, len(answer.Matches), 0)
}

func TestLinesThatAnEditCarriedAlongStayWithTheirAuthor(t *testing.T) {
	changed := strings.Replace(source, "maximumDelay", "longestPause", 1)
	for name, change := range map[string]func(s *demo.Transcript){
		"context of a replacement": func(s *demo.Transcript) { s.Edit(sourcePath, source, source, changed) },
		"piece of a line": func(s *demo.Transcript) {
			s.Edit(sourcePath, source, "attempt, maximumDelay", "attempt, longestPause")
		},
		"whole file": func(s *demo.Transcript) {
			input := fmt.Sprintf(`{"file_path":%s,"content":%s}`, rawjson.Quote(s.Dir+"/"+sourcePath), rawjson.Quote(changed))
			s.Result(s.Call("Write", input), "Updated", `{"type":"update","originalFile":`+rawjson.Quote(source)+"}", false)
		},
		"here-document": func(s *demo.Transcript) { s.Bash("cat > "+sourcePath+" <<'EOF'\n"+changed+"EOF", "") },
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.add("a", w.start().Create(sourcePath, source))
			later := w.start()
			change(later)
			w.add("b", later)
			Equal(t, w.whoWrote(t, changed), "aabaa")
		})
	}
}

func TestOtherCheckoutsAndNames(t *testing.T) {
	for _, dir := range []string{"/Users/kim/store", `C:\Users\Kim\shop`} {
		w := newWorld(t)
		w.add("a", w.Session(dir).Prompt("Add retries").Create(sourcePath, source))
		Equal(t, w.whoWrote(t, source), "aaaaa")
		renamed := w.ask(t, File{Path: "backoff.go", EarlierPaths: []string{sourcePath}, Lines: linesOf(source)}, nil)
		Equal(t, renamed.Matches[0].Evidence, Evidence{Written: 4, Lines: 4, EarlierPath: true})
	}
}

func TestMovedCodeIsFoundOnlyInItsOwnProject(t *testing.T) {
	w := newWorld(t)
	w.add("a", w.Session("/home/kim/blog").Prompt("Add retries").Create("draft.go", source))
	Equal(t, w.whoWrote(t, source), ".....")
	w.add("b", w.start().Create("draft.go", source))
	Equal(t, w.whoWrote(t, source), "bbbbb")
}

func TestASubagentsEditHasItsPlace(t *testing.T) {
	w := newWorld(t)
	w.add("a", w.start().Reply("Now?").Prompt("Yes").Agent("Write it", "Done", func(agent *demo.Transcript) {
		agent.Create(sourcePath, source)
	}))
	match := w.ask(t, File{Path: sourcePath, Lines: linesOf(source)}, nil).Matches[0]
	Equal(t, match.Turn, 2)
	Equal(t, match.Transcript, match.Session.Subagents()[0])
	Equal(t, match.Evidence.BySubagent, true)
	Equal(t, match.Sureness, Certain)
	Equal(t, fmt.Sprint(match.Ranges), "[{net/retry.go 1 5}]")
}

func TestAForkIsNotTheAuthor(t *testing.T) {
	for name, mark := range map[string]string{"branch": `"forkedFrom":{"sessionId":%q},`, "fork": `"session_id":%q,`, "unmarked": ""} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			original := w.start().Create(sourcePath, source)
			fork := w.Session(w.root)
			copied := string(bytes.ReplaceAll(original.Bytes(), []byte(original.ID), []byte(fork.ID)))
			if mark != "" {
				copied = strings.ReplaceAll(copied, `"parentUuid"`, fmt.Sprintf(mark, original.ID)+`"parentUuid"`)
				// The original went on after the fork had ended, so only the mark tells them apart.
				original.Now = fork.Now.Add(time.Hour)
				original.Prompt("Thanks")
			}
			w.add("f", fork.Raw(copied).Prompt("Try another way"))
			w.add("a", original)
			Equal(t, w.whoWrote(t, source), "aaaaa")
		})
	}
}

func TestTheTimeOfACommitDecides(t *testing.T) {
	w := newWorld(t)
	first := w.add("a", w.start().Create(sourcePath, source))
	second := w.add("b", w.start().Create(sourcePath, source))
	before := first.Now.Add(-time.Hour)
	between := first.Now.Add(time.Minute)
	after := second.Now.Add(time.Minute)
	ask := func(authored, committed time.Time) string {
		return w.authors(w.ask(t, File{Path: sourcePath, Lines: linesOf(source)}, &Commit{Authored: authored, Committed: committed}))
	}
	Equal(t, ask(before, before), ".....")
	Equal(t, ask(between, after), "aaaaa")
	Equal(t, ask(after, after), "bbbbb")
	// A squash keeps the date of its first commit.
	Equal(t, ask(before, between), "aaaaa")
}

func TestACommitThatOnlyDeletes(t *testing.T) {
	w := newWorld(t)
	w.add("a", w.start().Create(sourcePath, source))
	remover := w.add("b", w.start().Edit(sourcePath, source, source, ""))
	answer := w.ask(t, File{Path: sourcePath, Removed: linesOf(source)}, &Commit{Authored: remover.Now})
	Equal(t, len(answer.Matches), 1)
	Equal(t, answer.Matches[0].Session.ID, remover.ID)
	Equal(t, answer.Matches[0].Evidence, Evidence{Removed: 4, RemovedLines: 4, SamePath: true})
}

func TestACommitIsKnownByItsHashOrByItsSubjectAndTime(t *testing.T) {
	w := newWorld(t)
	made := w.add("a", w.start().Bash(`git commit -m "Fix tests"`, "[main 1a2b3c4] Fix tests\n 1 file changed"))
	ask := func(hash string, at time.Time) []Match {
		return w.ask(t, File{Path: sourcePath}, &Commit{Hash: hash, Subject: "Fix tests", Authored: at, Committed: at}).Matches
	}
	same := ask("1a2b3c4d5e", made.Now)[0]
	Equal(t, same.Evidence, Evidence{CommitHash: true, CommitSubject: true})
	Equal(t, same.Turn, 1)
	Equal(t, ask("ffffffffff", made.Now)[0].Evidence, Evidence{CommitSubject: true})
	Equal(t, len(ask("ffffffffff", made.Now.Add(time.Hour))), 0)
}

func TestTheIndexFollowsTheFiles(t *testing.T) {
	w := newWorld(t)
	session := w.add("a", w.start())
	Equal(t, w.whoWrote(t, source), ".....")
	w.Add(session.Create(sourcePath, source))
	Equal(t, w.whoWrote(t, source), "aaaaa")
	Lacks(t, w.Read(cacheFile), "scaleDelay")

	w.Write(cacheFile, "damaged")
	Equal(t, w.whoWrote(t, source), "aaaaa")
	Contains(t, w.Read(cacheFile), sourcePath)

	w.Sweep(session.ID)
	Equal(t, w.whoWrote(t, source), ".....")
	Lacks(t, w.Read(cacheFile), sourcePath)
}

func TestAQuestionLeavesTheIndexWholeForTheNext(t *testing.T) {
	w := newWorld(t)
	w.add("a", w.start().Create(sourcePath, source))
	askAboutAnotherFile := func() {
		Equal(t, len(w.ask(t, File{Path: "other.go", Lines: linesOf("var unrelated = computeTotal()\n")}, nil).Matches), 0)
	}
	askAboutAnotherFile()
	w.add("b", w.start())
	askAboutAnotherFile()
	Equal(t, w.whoWrote(t, source), "aaaaa")
}

func TestHeredocs(t *testing.T) {
	for command, want := range map[string]string{
		"cat > a.go <<'EOF'\none\nEOF":                       "[{a.go one false}]",
		"cat <<-END >> \"my notes\"\none\n\tEND":             "[{my notes one true}]",
		"tee -a x <<A\none\nA\nmkdir b && cat>b/y <<B\n2\nB": "[{x one true} {b/y 2 false}]",
		"python3 - <<EOF > out\ncat > z <<X\nX\nEOF":         "[]",
		"git commit -m \"$(cat <<'EOF'\nSubject\nEOF\n)\"":   "[]",
	} {
		Equal(t, fmt.Sprint(heredocsIn(command)), want)
	}
}

func TestADraftCountsForACommitUnlessItIsAQuotation(t *testing.T) {
	w := newWorld(t)
	task := "Like this:\n```go\n" + source + "```"
	lostSubagent := func(s *demo.Transcript) *demo.Transcript {
		return s.Result(s.Call("Agent", `{"prompt":`+rawjson.Quote(task)+"}"), "Done", "{}", false)
	}
	ask := func() Answer {
		return w.ask(t, File{Path: sourcePath, Lines: linesOf(source)}, &Commit{Authored: w.Start.Add(time.Hour)})
	}
	w.add("r", lostSubagent(w.start().Read(sourcePath, source)))
	Equal(t, w.authors(ask()), ".....")

	w.add("d", lostSubagent(w.start()))
	match := ask().Matches[0]
	Equal(t, match.Evidence, Evidence{Written: 4, Lines: 4, Drafted: true})
	Equal(t, match.Sureness, Possible)
	Equal(t, w.whoWrote(t, source), ".....")
}
