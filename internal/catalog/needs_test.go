package catalog_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"ccs/demo"
	"ccs/internal/catalog"
	. "ccs/internal/fixture"
	"ccs/sessions"
)

const (
	questionInput = `{"questions":[{"question":"Which database?","options":[{"label":"SQLite"},{"label":"Postgres"}]}]}`
	refusal       = "The user doesn't want to proceed with this tool use."
	interruption  = "[Request interrupted by user for tool use]"
)

func notice(s *demo.Transcript, text string) {
	s.Record("assistant", fmt.Sprintf(`"message":{"model":"<synthetic>","content":[{"type":"text","text":%q}]}`, text))
}

// writeLineByLine adds a session one line at a time, so that its ending comes of many short reads.
func writeLineByLine(t *testing.T, w *World, s *demo.Transcript) *sessions.Session {
	c := catalog.InMemory(w.Home)
	defer c.Close()
	w.Write(s.Place().Transcript(), "")
	var snapshot catalog.Snapshot
	for line := range strings.Lines(string(s.Bytes())) {
		w.Append(s.Place().Transcript(), line)
		var err error
		snapshot, err = c.Refresh(t.Context(), catalog.Options{})
		Must(t, err)
	}
	return snapshot.Sessions[0]
}

func TestWhyASessionIsUnfinished(t *testing.T) {
	type script = *demo.Transcript
	tests := []struct {
		name string
		goOn func(script)
		want string
	}{
		{"a reply", func(s script) { s.Reply("Why did it fail? The port was taken.") }, ": "},
		{"an offer of more", func(s script) { s.Reply("Fixed. Is there anything else?") }, ": "},
		{"a question", func(s script) { s.Reply("Fixed. Shall I commit?") }, "question: Shall I commit?"},
		{"a question and /exit", func(s script) { s.Reply("Commit?").BuiltInCommand("/exit", "Bye") }, "question: Commit?"},
		{"an answered question", func(s script) { s.Reply("Commit?").Prompt("Yes").Reply("Done.") }, ": "},
		{"a question by tool", func(s script) {
			s.Call("AskUserQuestion", questionInput)
		}, "question: Which database? (1) SQLite (2) Postgres"},
		{"no reply", func(script) {}, "cutOff: The last prompt has no reply."},
		{"mid-work", func(s script) { s.Bash("make", "ok").Think("Next") }, "cutOff: The last turn stopped in the middle of its work."},
		{"interrupted", func(s script) { s.Reply("Looking.").Prompt(interruption) }, "cutOff: The last turn was interrupted."},
		{"an error", func(s script) { notice(s, "API Error: 500") }, "cutOff: The last turn ended with an error. API Error: 500"},
		{"a limit", func(s script) { notice(s, "You've hit your limit") }, "limit: You've hit your limit"},
		{"past a limit", func(s script) {
			notice(s, "Prompt is too long")
			s.Prompt("Go on").Reply("Done.")
		}, ": "},
		{"a plan carried on elsewhere", func(s script) {
			s.Result(s.Call("ExitPlanMode", `{"plan":"# Use a queue"}`), refusal, "{}", true).Prompt(interruption)
		}, ": "},
		{"open tasks", func(s script) { s.Todos(1, "Write", "Test").Reply("Written.") }, "openTasks: Test"},
		{"ticked tasks", func(s script) { s.Todos(1, "Write", "Test").Todos(2, "Write", "Test").Reply("Tested.") }, ": "},
		{"a list left behind", func(s script) { s.Todos(1, "Write", "Test").Reply("Ok.").Prompt("Rename it").Reply("Renamed.") }, ": "},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			w := New(t)
			s := w.Session(w.Dir("app")).Prompt("Fix the build")
			test.goOn(s)
			for _, got := range []*sessions.Session{writeLineByLine(t, w, s), refresh(t, w)[0], refresh(t, w)[0]} {
				Equal(t, got.Unfinished.String()+": "+got.UnfinishedDetail, test.want)
			}
			w.Register(s.ID, "")
			Equal(t, refresh(t, w)[0].Unfinished, sessions.Finished)
		})
	}
}

func TestOnlyWhatWasLeftLatelyNeedsMe(t *testing.T) {
	w := New(t)
	for i, daysAgo := range []int{30, 35, 40} {
		w.Add(demo.New(uint64(i+1), w.Dir("app"), time.Now().AddDate(0, 0, -daysAgo)).Prompt("Fix it").Reply("Shall I commit?"))
	}
	list := refresh(t, w)
	Equal(t, len(catalog.Filter{Unfinished: true}.Apply(list)), 3)
	Equal(t, len(sessions.NeedingMe(list)), 2)
}

func TestWhatASessionWaitsFor(t *testing.T) {
	type script = *demo.Transcript
	tests := []struct {
		reason string
		goOn   func(script)
		want   string
	}{
		{"permission prompt", func(s script) {
			s.Bash("ls", "a").Call("Bash", `{"command":"rm -r\nbuild"}`)
			s.Call("Bash", `{"command":"make"}`)
		}, "permission: rm -r build"},
		{"permission prompt", func(s script) { s.Call("Write", `{"file_path":"/etc/hosts"}`) }, "permission: Write /etc/hosts"},
		{"permission prompt", func(s script) { s.Reply("# Use a queue\nSteps").Call("ExitPlanMode", `{}`) }, "plan approval: Use a queue"},
		{"permission prompt", func(s script) {
			s.Agent("Look", "Started", func(agent script) { agent.Call("Bash", `{"command":"make"}`) })
		}, "permission: make"},
		{"permission prompt", func(s script) {
			s.Call("Bash", `{"command":"from before a crash"}`)
			s.Prompt("Go on")
		}, "permission: "},
		{"input needed", func(s script) { s.Call("AskUserQuestion", questionInput) }, "answer: Which database?"},
		{"dialog open", func(s script) { s.Call("Bash", `{"command":"make"}`) }, "dialog: "},
		{"something new", func(script) {}, "something new: "},
	}
	for _, test := range tests {
		w := New(t)
		s := w.Session(w.Dir("app")).Prompt("Fix the build")
		test.goOn(s)
		w.RegisterWaiting(w.Add(s).ID, test.reason, time.Now())
		wait := catalog.Filter{Waiting: true}.Apply(refresh(t, w))[0].Running.Wait
		Equal(t, wait.For+": "+wait.Request, test.want)
	}
}

func TestHowFullTheContextIs(t *testing.T) {
	w := New(t)
	s := w.Session(w.Dir("app")).Prompt("Fix the build")
	reply := func(model string, tokens int) {
		const members = `"message":{"id":"m%d","model":%q,"content":[],"usage":{"cache_read_input_tokens":%[1]d,"output_tokens":1000}}`
		s.Record("assistant", fmt.Sprintf(members, tokens, model))
	}
	check := func(tokens, window int64) {
		t.Helper()
		w.Add(s)
		Equal(t, refresh(t, w)[0].Context, sessions.ContextUse{Tokens: tokens, Window: window})
	}
	reply("claude-opus-4-6", 99_000)
	check(100_000, 200_000)
	reply("claude-opus-4-6", 299_000)
	check(300_000, 1_000_000)
	s.Record("system", `"subtype":"compact_boundary","compactMetadata":{"postTokens":4000}`)
	check(4000, 1_000_000)
	s.Record("system", `"subtype":"compact_boundary"`)
	check(0, 1_000_000)
	reply("claude-haiku-4-5-20251001", 9000)
	check(10_000, 200_000)
	s.Record("attachment", `"attachment":{"type":"model","identity":{"modelId":"claude-sonnet-4-5[1m]"}}`)
	reply("claude-sonnet-4-5-20250929", 19_000)
	check(20_000, 1_000_000)
	reply("claude-opus-5", 29_000)
	check(30_000, 1_000_000)
}

func TestTheWatcherFollowsStatesAndFiles(t *testing.T) {
	w := New(t)
	s := w.Add(w.Session(w.Dir("app")).Prompt("Fix the build").Reply("Done."))
	c := catalog.InMemory(w.Home)
	defer c.Close()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	// Each step waits for what the one before has done.
	steps := []struct {
		isSeen func([]*sessions.Session) bool
		next   func()
	}{
		{func(list []*sessions.Session) bool { return len(list) == 1 }, func() {
			w.RegisterWaiting(s.ID, "permission prompt", time.Now())
		}},
		{func(list []*sessions.Session) bool { return list[0].IsWaiting() }, func() {
			s.Call("Bash", `{"command":"make"}`)
			w.Add(s)
		}},
		{func(list []*sessions.Session) bool { return list[0].Running.Wait.Request == "make" }, func() {
			Must(t, os.Remove(w.Path(s.Place().Transcript())))
		}},
		{func(list []*sessions.Session) bool { return len(list) == 0 }, cancel},
	}
	c.Watcher().Run(ctx, func(snapshot catalog.Snapshot, err error) {
		if err == nil && len(steps) > 0 && steps[0].isSeen(snapshot.Sessions) {
			steps[0].next()
			steps = steps[1:]
		}
	})
	Equal(t, len(steps), 0)
}

// A session that left the list while it was read again would take the app's cursor off it.
func TestTheWatcherKeepsSessionsListedWhileItReadsThemAgain(t *testing.T) {
	const count = 300
	w := New(t)
	var last *demo.Transcript
	for range count {
		last = w.Add(w.Session("/code/api").Prompt("Fix the build").Reply("Done."))
	}
	folder := filepath.Dir(w.Path(last.Place().Transcript()))
	c := catalog.InMemory(w.Home)
	defer c.Close()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()

	watcher := c.Watcher()
	wholeLists := 0
	watcher.Run(ctx, func(snapshot catalog.Snapshot, err error) {
		Must(t, err)
		if wholeLists > 0 {
			Equal(t, len(snapshot.Sessions), count)
		}
		if snapshot.Unread > 0 {
			return
		}
		wholeLists++
		if wholeLists > 1 {
			Equal(t, snapshot.Sessions[0].Folder, "-code-billing")
			cancel()
			return
		}
		Must(t, os.Rename(folder, filepath.Join(filepath.Dir(folder), "-code-billing")))
		watcher.Wake()
	})
	Equal(t, wholeLists, 2)
}
