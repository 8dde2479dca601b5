package search_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"ccs/demo"
	"ccs/internal/cache"
	"ccs/internal/catalog"
	. "ccs/internal/fixture"
	"ccs/internal/search"
)

// find opens the index anew, as a command does.
func find(t *testing.T, w *World, q search.Query) search.Results {
	t.Helper()
	index := search.New(catalog.New(w.Home))
	defer index.Close()
	q.Limit = max(q.Limit, 20)
	results, _, err := index.Search(t.Context(), q)
	Must(t, err)
	return results
}

func generated(t *testing.T, count int) *World {
	w := New(t)
	Must(t, demo.Generate(w.Home, demo.Options{Seed: 5, Now: time.Now(), Workspace: "/code", Sessions: count, Bytes: int64(count) * 60e3}))
	return w
}

// titles returns the titles of a query's hits, in order.
func titles(t *testing.T, w *World, query string) string {
	t.Helper()
	var found []string
	for _, hit := range find(t, w, search.Query{Text: query}).Hits {
		found = append(found, hit.Title)
	}
	return strings.Join(found, ", ")
}

func TestAWordIsFoundFirstWhereverItIs(t *testing.T) {
	w := generated(t, 40)
	for place, plant := range map[string]func(s *demo.Transcript, word string){
		"title": func(s *demo.Transcript, word string) { s.Rename("About " + word) },
		"project dir": func(s *demo.Transcript, word string) {
			s.Meta("relocated", `"relocatedCwd":"/code/`+word+`"`)
		},
		"project branch": func(s *demo.Transcript, word string) { s.Branch = "fix/" + word; s.Reply("x") },
		"project repo": func(s *demo.Transcript, word string) {
			w.Write(s.Dir+"/.git/config", "[remote \"origin\"]\n url = git@host:me/"+word+".git")
		},
		"prompt":      func(s *demo.Transcript, word string) { s.Prompt("say " + word) },
		"reply":       func(s *demo.Transcript, word string) { s.Reply("it is\n" + word) },
		"thinking":    func(s *demo.Transcript, word string) { s.Think(word) },
		"tool input":  func(s *demo.Transcript, word string) { s.Edit("a.go", "", "x", "func "+word+"()") },
		"tool output": func(s *demo.Transcript, word string) { s.Bash("ls", strings.Repeat("filler\n", 200e3)+word) },
		"tool output on disk": func(s *demo.Transcript, word string) {
			s.Persisted(w.Home, "make", strings.Repeat("filler\n", 900)+word)
		},
		"subagent": func(s *demo.Transcript, word string) {
			s.Agent("go", "done", func(a *demo.Transcript) { a.Bash("ls", word) })
		},
	} {
		word := "zq" + strings.ReplaceAll(place, " ", "") + "x"
		s := w.Session(w.Dir(fmt.Sprint(len(place), place[len(place)-3:]))).Prompt("tidy the importer")
		plant(s, word)
		w.Add(s)
		for _, q := range []search.Query{{Text: strings.ToUpper(word)}, {Text: "Z[q]" + word[2:], Regex: true}} {
			hit := find(t, w, q).Hits[0]
			snippet := hit.Snippets[0]
			Equal(t, hit.ID, s.ID)
			Contains(t, place, snippet.Field.String())
			Equal(t, snippet.Text[snippet.Matches[0][0]:snippet.Matches[0][1]], word)
		}
	}
}

func TestAnyTextIsAQuery(t *testing.T) {
	w := New(t)
	for title, text := range map[string]string{
		"A": "We don't use C++ here, see #4711 and cmd/serve.go",
		"B": "plain C and a serve cmd; don and t; parseHTTPResponse(max_retry_count) => TS2345",
		"D": "Le café de Zoë, Straße",
		"E": "请整理会议记录。ログインのバグを直す",
		"F": "panic: boom\n\tat main.go:12 -rf \"x\nexit status 2",
	} {
		w.Add(w.Session("/x").Prompt(text).Title(title))
	}
	w.Add(w.Session("/x").Prompt("hi<system-reminder>boiler</system-reminder>").
		Record("attachment", `"attachment":{"type":"skill_listing","content":"boiler"}`).
		Todos(0, "task").Screenshot("look", "Ym9pbGVy").
		Bash("cat", "QmFzZTY0IGVuY29kZWQgYnl0ZXMgdGhhdCBnbyBvbiBhbmQgb24gYW5kIG9uIGFuZCBvbg==").Title("G"))
	for query, want := range map[string]string{
		"don't": "A", "C++": "A", "#4711": "A", "cmd/serve.go": "A", `"serve cmd"`: "B", `"cmd serve`: "*",
		`serve -"serve cmd"`: "A", "serve -plain": "A",
		"http": "B", "HttpResp": "B", "retry": "B", "max_retry": "B", "2345": "B", "=>": "B",
		"CAFE zoe": "D", "cafe\u0301": "D", "strasse": "D", "会议": "E", "整理会议记录": "E", "录": "E", "バグ": "E",
		"会记":                                   "",
		"panic: boom\n\tat main.go:12 -rf \"x": "F", "boiler": "", "Ym9pbGVy": "", "QmFzZTY0": "",
		`"" ( * NEAR(`: "", "\x00\xff": "",
	} {
		if got := titles(t, w, query); want == "*" {
			Equal(t, len(got), len("A, B"))
		} else if got != want {
			t.Errorf("%q finds %q, want %q", query, got, want)
		}
	}
}

func TestRanking(t *testing.T) {
	w := New(t)
	start := func(title string) *demo.Transcript { return w.Session("/x").Prompt("hi").Title(title) }
	w.Add(start("needle"))
	older := w.Add(start("older prompt").Prompt("needle"))
	w.Add(start("newer prompt").Prompt("needle"))
	w.Add(start("reply").Reply("needle"))
	w.Add(start("tool").Bash("needle", "needle needle"))
	w.Write(older.Place().InFolder("z-fork.jsonl"), strings.ReplaceAll(string(older.Bytes()), "older prompt", "fork"))
	Equal(t, titles(t, w, "needle"), "needle, newer prompt, older prompt, reply, tool, fork")
}

func TestQuestionsAndSlips(t *testing.T) {
	w := generated(t, 10)
	w.Add(w.Session("/x").Prompt("The zeppelin reconnects are unreliable").Reply("Fixed the hangar").Title("Wanted"))
	for query, note := range map[string]string{
		"when did we fix that reconnecting zeppelin thing": "", "zeppelin absentword": "No session has all",
		"zepplein": "tried “zeppelin”", "zappelin": "tried “zeppelin”", "zeppelin hangar": "",
	} {
		results := find(t, w, search.Query{Text: query})
		Equal(t, results.Hits[0].Title, "Wanted")
		Contains(t, results.Note, note)
		Equal(t, results.Note == "", note == "")
	}
}

func TestFileFindsSessionsThatEditedIt(t *testing.T) {
	w := New(t)
	w.Add(w.Session("/code").Edit("cmd/serve.go", "", "a", "b").Title("edited"))
	w.Add(w.Session("/code").Read("cmd/serve.go", "a").Edit("cmd/observe.go", "", "a", "b").Title("read"))
	refused := w.Session("/code")
	w.Add(refused.Result(refused.Call("Write", `{"file_path":"/code/cmd/serve.go"}`), "no", "{}", true))
	for _, query := range []string{"file:serve.go", "FILE:./cmd/Serve.go", `file:"/code/cmd/serve.go" edit`} {
		Equal(t, titles(t, w, query), "edited")
	}
}

func TestTheIndexIsNeverStale(t *testing.T) {
	w := generated(t, 20)
	s := w.Full("/code", "Mine")
	name, agent := s.Place().Transcript(), s.Place().Sidecar()+"/subagents/agent-late.jsonl"
	ctx, cancel := context.WithCancel(t.Context())
	index := search.New(catalog.New(w.Home))
	_, _, err := index.Search(ctx, search.Query{Text: "x", Limit: 1, Progress: func(int64, int64) { cancel() }})
	index.Close()
	Fails(t, err, "canceled")

	w.Append(name, string(w.Session("/code").Reply("zzfirst").Bytes()))
	Equal(t, titles(t, w, "zzfirst"), "Mine")
	w.Write(agent, string(w.Session("/code").Reply("zzsecond").Bytes()))
	Equal(t, titles(t, w, "zzfirst zzsecond"), "Mine")
	w.Append(agent, string(w.Session("/code").Reply("zzthird").Bytes()))
	Equal(t, titles(t, w, "zzthird"), "Mine")
	w.Write(name, strings.ReplaceAll(w.Read(name), "zzfirst", "zzreplaced"))
	Equal(t, titles(t, w, "zzfirst")+"/"+titles(t, w, "zzreplaced"), "/Mine")

	w.Write(cache.Dir+"/search.db", strings.Repeat("junk", 9000))
	var searchers sync.WaitGroup
	for range 3 {
		searchers.Go(func() {
			if got := titles(t, w, "zzthird"); got != "Mine" {
				t.Errorf("found %q", got)
			}
		})
	}
	searchers.Wait()
	Must(t, os.Remove(w.Path(name)))
	Equal(t, titles(t, w, "zzreplaced"), "")
	Equal(t, titles(t, w, "zzthird"), "Mine") // The subagent outlives the transcript.
	Must(t, os.Remove(w.Path(agent)))
	Equal(t, titles(t, w, "zzthird"), "")
}

// randomWord returns one of 60 words, none of which is the start of another.
func randomWord(random *rand.Rand) string {
	return "q" + string("abc"[random.IntN(3)]) + string("defg"[random.IntN(4)]) + string("hijkl"[random.IntN(5)]) + "1"
}

// sayRandomWords adds a message of a random kind to a transcript, and returns its text.
func sayRandomWords(random *rand.Rand, s *demo.Transcript) string {
	separators := []string{" ", "\n", "_", ". ", "\t\""}
	text := randomWord(random)
	for range random.IntN(7) {
		text += separators[random.IntN(len(separators))] + randomWord(random)
	}
	switch random.IntN(4) {
	case 0:
		s.Prompt(text)
	case 1:
		s.Reply(text)
	case 2:
		s.Think(text)
	default:
		s.Bash("-", text)
	}
	return text
}

// scannedQuery is a query's text, and the same question as regular expressions.
type scannedQuery struct{ text, wanted, alsoWanted, unwanted string }

func randomQuery(random *rand.Rand) scannedQuery {
	a := randomWord(random)
	b := randomWord(random)
	prefix := randomWord(random)[:3]
	phrase, phrasePattern := `"`+a+" "+b+`"`, a+`[\W_]+`+b
	queries := []scannedQuery{
		{text: prefix, wanted: prefix},
		{text: a + " " + b, wanted: a, alsoWanted: b},
		{text: prefix + " -" + b, wanted: prefix, unwanted: b},
		{text: phrase, wanted: phrasePattern},
		{text: prefix + " -" + phrase, wanted: prefix, unwanted: phrasePattern},
	}
	return queries[random.IntN(len(queries))]
}

func (q scannedQuery) hasOnlyOne(texts []string) bool {
	all := strings.Join(texts, " ")
	return strings.Contains(all, q.wanted) != strings.Contains(all, q.alsoWanted)
}

// scan returns the sorted ids of the sessions that match, given all that each has said.
func (q scannedQuery) scan(said map[string][]string) (ids []string) {
	for id, texts := range said {
		has := func(pattern string) bool { return slices.ContainsFunc(texts, regexp.MustCompile(pattern).MatchString) }
		if has(q.wanted) && has(q.alsoWanted) && (q.unwanted == "" || !has(q.unwanted)) {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	return ids
}

// The scan shares no code with the search: it knows what was written, and uses regular expressions.
func TestSearchAgreesWithAPlainScan(t *testing.T) {
	w := New(t)
	random := rand.New(rand.NewPCG(4, 4))
	said := map[string][]string{}
	var all []*demo.Transcript
	for range 25 {
		all = append(all, w.Session("/x").Title("t"))
	}
	for range 6 {
		for _, s := range all[random.IntN(10):] {
			said[s.ID] = append(said[s.ID], sayRandomWords(random, s))
			w.Add(s)
		}
		for range 40 {
			query := randomQuery(random)
			results := find(t, w, search.Query{Text: query.text, Limit: 100})
			var got []string
			for _, hit := range results.Hits {
				// A session with only one of two words may be a hit too.
				if query.alsoWanted == "" || !query.hasOnlyOne(said[hit.ID]) {
					got = append(got, hit.ID)
				}
			}
			slices.Sort(got)
			Equal(t, fmt.Sprint(query.text, got), fmt.Sprint(query.text, query.scan(said)))
		}
	}
}
