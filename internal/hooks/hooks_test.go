package hooks

import (
	"fmt"
	"io"
	"os"
	"strings"
	"testing"
	"time"

	"ccs/demo"
	"ccs/internal/app"
	"ccs/internal/config"
	. "ccs/internal/fixture"
	"ccs/internal/setup"
	"ccs/sessions"
)

// TestMain ends at once when a hook has started this binary as its worker. The tests run workers in their own process.
func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == "hook" {
		_, _ = io.Copy(io.Discard, os.Stdin)
		return
	}
	m.Run()
}

func fire(t *testing.T, w *World, role Role, s *demo.Transcript, members string) string {
	t.Chdir(w.Root)
	a := app.New(w.Home)
	defer a.Close()
	var out strings.Builder
	payload := fmt.Sprintf(`{"session_id":%q,"transcript_path":%q,"cwd":%q,%s}`, s.ID, w.Path(s.Place().Transcript()), s.Dir, members)
	Handler{App: a, Role: role}.Handle(t.Context(), strings.NewReader(payload), &out)
	return out.String()
}

func find(t *testing.T, w *World, id string) *sessions.Session {
	a := app.New(w.Home)
	defer a.Close()
	s, err := a.Find(t.Context(), app.Caller{}, id)
	Must(t, err)
	return s
}

func TestSplit(t *testing.T) {
	for text, want := range map[string]string{
		`don't $(touch x) C:\a\b`:                        `["don't" "$(touch" "x)" "C:\\a\\b"]`,
		`"a b" --since "last week" --project='my app' "`: `["\"a" "b\"" "--since" "last week" "--project=my app" "\""]`,
		`--limit= 'open`:                                 `["--limit=" "'open"]`,
	} {
		Equal(t, fmt.Sprintf("%q", split(text, true)), want)
	}
	Equal(t, fmt.Sprintf("%q", split(` "a b"  c `, false)), `["a b" "c"]`)
}

func TestBadInputIsLoggedAndSilent(t *testing.T) {
	w := New(t)
	inputs := []string{"", "junk", "[]", `{"session_id":"../x","hook_event_name":"Stop"}`, `{"session_id":7}`}
	for _, input := range inputs {
		var out strings.Builder
		Handler{App: app.New(w.Home), Role: FromPlugin}.Handle(t.Context(), strings.NewReader(input), &out)
		Equal(t, out.String(), "")
	}
	Equal(t, strings.Count(w.Read(setup.LogFile), "\n"), len(inputs))
}

func TestTheWorkerSavesAReplyThatComesLate(t *testing.T) {
	w := New(t)
	w.Write(config.File, "auto_save = true\n")
	w.Write(w.Dir("app/.git")+"/HEAD", "ref: refs/heads/zebra\n")
	s := w.Add(w.Session(w.Dir("app")).Prompt("Question"))
	asked := len(s.Bytes())
	go func() {
		for !w.Has("ccs/archive/sessions/" + s.ID + ".json") {
			time.Sleep(10 * time.Millisecond)
		}
		w.Append(s.Place().Transcript(), string(s.Reply("Late").Bytes()[asked:]))
	}()
	fire(t, w, Worker, s, `"hook_event_name":"SessionEnd","reason":"clear"`)
	Equal(t, find(t, w, s.ID).Saved, true)
	w.Sweep(s.ID)
	kept := find(t, w, s.ID)
	Equal(t, fmt.Sprintln(kept.Facts.Replies, kept.Repo, kept.Tags[0]), "1 app pre-clear\n")
	Contains(t, w.Read("ccs/notes/"+s.ID+".json"), "zebra")
}

func TestNothingIsSavedWithAutoSaveOff(t *testing.T) {
	w := New(t)
	s := w.Full(w.Dir("app"), "One")
	fire(t, w, Worker, s, `"hook_event_name":"Stop"`)
	Equal(t, w.Has("ccs/archive") || w.Has(setup.LogFile), false)
}

func TestGreeting(t *testing.T) {
	w := New(t)
	w.Full(w.Dir("app"), "The last one")
	fresh, start := w.Session(w.Dir("app")), `"hook_event_name":"SessionStart","source":"startup"`
	Equal(t, fire(t, w, FromPlugin, fresh, start), "")
	w.Write(config.File, "ask_title = true\nstart_context = true\n")
	Contains(t, fire(t, w, FromPlugin, fresh, start), "What are we working on?", "The last one", "Second answer", "additionalContext")

	w.Write("settings.json", `{"hooks":{"SessionStart":[{"hooks":[{"type":"command","command":"ccs hook"}]}]}}`)
	Equal(t, fire(t, w, FromPlugin, fresh, start), "")
	Contains(t, fire(t, w, FromSettings, fresh, start), "What are we working on?")
	t.Setenv("CLAUDE_CODE_ENTRYPOINT", "sdk-cli")
	Equal(t, fire(t, w, FromSettings, fresh, start), "")
}

func TestTheSkillIsSmallMaskedAndLeavesOutTheCaller(t *testing.T) {
	w := New(t)
	var caller *demo.Transcript
	for range 40 {
		prompt := "Fix error 404 with sk-ant-api03-" + strings.Repeat("Zq7w", 20)
		caller = w.Add(w.Session(w.Dir("app")).Prompt(prompt).Reply(strings.Repeat("An error. ", 500)))
	}
	skill := func(args string) string {
		members := fmt.Sprintf(`"hook_event_name":"PostToolUse","tool_input":{"skill":"sessions:session-search","args":%q}`, args)
		return fire(t, w, FromPlugin, caller, members)
	}
	out := skill("error 404")
	Contains(t, out, "last 90 days", "at most 10.", "--resume ")
	Lacks(t, out, caller.ID, "Zq7w")
	Equal(t, len(out) < 10000, true)
	Contains(t, skill("error 404 2 30"), "4 candidates in the last 30 days", "at most 2.")
	Contains(t, skill("error 5 1"), "0 candidates")
	Contains(t, skill(""), "no query")
}
