package catalog_test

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
	"ccs/internal/catalog"
	"ccs/internal/config"
	. "ccs/internal/fixture"
	"ccs/sessions"
)

func search(t *testing.T, w *World, q catalog.Query) catalog.Results {
	t.Helper()
	c := catalog.New(w.Home)
	defer c.Close()
	q.Limit = max(q.Limit, 20)
	results, _, err := c.Search(t.Context(), q)
	Must(t, err)
	return results
}

func titles(t *testing.T, w *World, query string) string {
	t.Helper()
	var found []string
	for _, hit := range search(t, w, catalog.Query{Text: query}).Hits {
		found = append(found, hit.Title)
	}
	return strings.Join(found, ", ")
}

func TestAWordIsFoundFirstWhereverItIs(t *testing.T) {
	w := generated(t, 40)
	for place, plant := range map[string]func(s *demo.Transcript, word string){
		"title":          func(s *demo.Transcript, word string) { s.Rename("About " + word) },
		"project dir":    func(s *demo.Transcript, word string) { s.Meta("relocated", `"relocatedCwd":"/code/`+word+`"`) },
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
		s := w.Session(w.Dir(fmt.Sprint(len(place), place[len(place)-3:]))).Prompt("hello")
		plant(s, word)
		w.Add(s)
		for _, q := range []catalog.Query{{Text: strings.ToUpper(word)}, {Text: "Z[q]" + word[2:], Regex: true}} {
			hit := search(t, w, q).Hits[0]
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
		"A": "We don't use C++ here, see #4711 and cmd/serve.go", "B": "plain C and a serve cmd; don and t; parseHTTPResponse(max_retry_count) => TS2345",
		"D": "Le café de Zoë, Straße", "E": "请整理会议记录。ログインのバグを直す", "F": "panic: boom\n\tat main.go:12 -rf \"x\nexit status 2",
	} {
		w.Add(w.Session("/x").Prompt(text).Title(title))
	}
	w.Add(w.Session("/x").Prompt("hi<system-reminder>boiler</system-reminder>").Record("attachment", `"attachment":{"content":"boiler"}`).
		Todos(0, "task").Screenshot("look", "Ym9pbGVy").Bash("cat", "QmFzZTY0IGVuY29kZWQgYnl0ZXMgdGhhdCBnbyBvbiBhbmQgb24gYW5kIG9uIGFuZCBvbg==").Title("G"))
	for query, want := range map[string]string{
		"don't": "A", "C++": "A", "#4711": "A", "cmd/serve.go": "A", `"serve cmd"`: "B", `"cmd serve`: "*", `serve -"serve cmd"`: "A", "serve -plain": "A",
		"http": "B", "HttpResp": "B", "retry": "B", "max_retry": "B", "2345": "B", "=>": "B",
		"CAFE zoe": "D", "cafe\u0301": "D", "strasse": "D", "会议": "E", "整理会议记录": "E", "录": "E", "バグ": "E", "会记": "",
		"panic: boom\n\tat main.go:12 -rf \"x": "F", "boiler": "", "Ym9pbGVy": "", "QmFzZTY0": "", `"" ( * NEAR(`: "", "\x00\xff": "",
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
		"when did we fix that reconnecting zeppelin thing": "telling words", "zeppelin absentword": "No session has all",
		"zepplein": "tried “zeppelin”", "zappelin": "tried “zeppelin”", "zeppelin hangar": "",
	} {
		results := search(t, w, catalog.Query{Text: query})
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
	c := catalog.New(w.Home)
	_, _, err := c.Search(ctx, catalog.Query{Text: "x", Limit: 1, Progress: func(int64, int64) { cancel() }})
	c.Close()
	Fails(t, err, "canceled")

	w.Append(name, string(w.Session("/code").Reply("zzfirst").Bytes()))
	Equal(t, titles(t, w, "zzfirst"), "Mine")
	w.Write(agent, string(w.Session("/code").Reply("zzsecond").Bytes()))
	Equal(t, titles(t, w, "zzfirst zzsecond"), "Mine")
	w.Append(agent, string(w.Session("/code").Reply("zzthird").Bytes()))
	Equal(t, titles(t, w, "zzthird"), "Mine")
	w.Write(name, strings.ReplaceAll(w.Read(name), "zzfirst", "zzreplaced"))
	Equal(t, titles(t, w, "zzfirst")+"/"+titles(t, w, "zzreplaced"), "/Mine")

	w.Write(catalog.CacheDir+"/search.db", strings.Repeat("junk", 9000))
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
	Equal(t, titles(t, w, "zzthird"), "")
}

// The scan shares no code with the search: it knows what was written, and uses regular expressions.
func TestSearchAgreesWithAPlainScan(t *testing.T) {
	w, random := New(t), rand.New(rand.NewPCG(4, 4))
	word := func() string {
		return "q" + string("abc"[random.IntN(3)]) + string("defg"[random.IntN(4)]) + string("hijkl"[random.IntN(5)]) + "1"
	}
	said, all := map[string][]string{}, []*demo.Transcript{}
	for range 25 {
		all = append(all, w.Session("/x").Title("t"))
	}
	for range 6 {
		for _, s := range all[random.IntN(10):] {
			text := word()
			for range random.IntN(7) {
				text += []string{" ", "\n", "_", ". ", "\t\""}[random.IntN(5)] + word()
			}
			said[s.ID] = append(said[s.ID], text)
			w.Add([]func(string) *demo.Transcript{s.Prompt, s.Reply, s.Think, func(text string) *demo.Transcript { return s.Bash("-", text) }}[random.IntN(4)](text))
		}
		for range 40 {
			a, b, prefix := word(), word(), word()[:3]
			query := []struct{ text, wanted, second, unwanted string }{
				{prefix, prefix, "", ""}, {a + " " + b, a, b, ""}, {prefix + " -" + b, prefix, "", b},
				{`"` + a + " " + b + `"`, a + `[\W_]+` + b, "", ""}, {prefix + ` -"` + a + " " + b + `"`, prefix, "", a + `[\W_]+` + b},
			}[random.IntN(5)]
			var want, got []string
			for id, texts := range said {
				has := func(pattern string) bool { return slices.ContainsFunc(texts, regexp.MustCompile(pattern).MatchString) }
				if has(query.wanted) && has(query.second) && (query.unwanted == "" || !has(query.unwanted)) {
					want = append(want, id)
				}
			}
			results := search(t, w, catalog.Query{Text: query.text, Limit: 100})
			for _, hit := range results.Hits {
				if results.Note == "" {
					got = append(got, hit.ID)
				}
			}
			Equal(t, fmt.Sprint(query.text, slices.Sorted(slices.Values(got))), fmt.Sprint(query.text, slices.Sorted(slices.Values(want))))
		}
	}
}

func TestStatsCountEachMessageOnceAndNeverCallAModelFree(t *testing.T) {
	w := New(t)
	line := func(id, model, day string, output int) string {
		return fmt.Sprintf(`{"type":"assistant","cwd":"/code","sessionId":"lost","timestamp":"2027-01-%sT12:00:00Z","message":{"id":%q,"model":%q,`+
			`"usage":{"input_tokens":1000000,"cache_creation_input_tokens":2000000,"cache_creation":{"ephemeral_1h_input_tokens":1000000},"output_tokens":%d}}}`+"\n", day, id, model, output)
	}
	const sonnet = "us.anthropic.claude-sonnet-4-5-20250929-v1:0"
	w.Write("projects/p/original.jsonl", line("a", sonnet, "01", 5)+line("b", "mystery", "02", 7)+line("a", sonnet, "01", 1000000))
	w.Write("projects/p/cut-fork.jsonl", line("a", sonnet, "01", 5))
	w.Write("projects/p/agent-stray.jsonl", line("c", "mystery", "02", 9))
	c := catalog.New(w.Home)
	defer c.Close()
	stats, err := c.Stats(t.Context(), catalog.Filter{}, nil)
	Must(t, err)
	Equal(t, stats.Tokens, sessions.Tokens{Input: 3e6, Output: 1000016, CacheWrite: 6e6})
	Equal(t, fmt.Sprint(stats.Sessions, len(stats.Days), stats.Cost, stats.Models[1].Cost), "2 2 $27.75+ unpriced")
	stats, err = c.Stats(t.Context(), catalog.Filter{Since: time.Date(2027, 1, 2, 0, 0, 0, 0, time.UTC)}, config.Prices{"mystery": {Input: 1}})
	Must(t, err)
	Equal(t, stats.Cost.String(), "$8.50")
}
