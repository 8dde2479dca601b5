package export_test

import (
	"encoding/json"
	"fmt"
	"html"
	"regexp"
	"strings"
	"testing"

	"ccs/demo"
	"ccs/internal/app"
	"ccs/internal/export"
	. "ccs/internal/fixture"
	"ccs/sessions"
)

func tryExport(t *testing.T, w *World, id string, request app.ExportRequest) (string, error) {
	var out strings.Builder
	request.Stream = &out
	a := app.New(w.Home)
	defer a.Close()
	_, err := a.Export(t.Context(), app.Caller{}, []string{id}, request, app.ChangeOptions{})
	return out.String(), err
}

// readExport exports a session, and returns the text that someone sees who opens it.
func readExport(t *testing.T, w *World, id string, options export.Options) string {
	written, err := tryExport(t, w, id, app.ExportRequest{Options: options})
	Must(t, err)
	switch options.Format {
	case export.JSON:
		var document struct {
			Messages []struct{ Tool, Outcome, Text, Command, Task string }
		}
		Must(t, json.Unmarshal([]byte(written), &document))
		return fmt.Sprint(document.Messages)
	case export.HTML:
		_, written, _ = strings.Cut(written, "</style>")
	default:
		written = asHTML(t, written)
	}
	return html.UnescapeString(regexp.MustCompile("<[^>]*>").ReplaceAllString(written, ""))
}

var formats = []export.Format{export.Markdown, export.JSON, export.HTML}

func TestEveryPromptAndEveryCallReachesEachFormat(t *testing.T) {
	for seed := range uint64(4) {
		w := New(t)
		s := w.AddTangled(seed)
		for _, format := range formats {
			for _, full := range []bool{false, true} {
				s.Check(t, readExport(t, w, s.ID, export.Options{Format: format, Full: full}), full)
			}
		}
	}
}

func inOrder(t *testing.T, shown string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		Contains(t, shown, part)
		_, shown, _ = strings.Cut(shown, part)
	}
}

func TestAResultAndItsImageFollowTheCallHoweverMuchLiesBetween(t *testing.T) {
	for _, lines := range []int{1, 400_000} {
		w := New(t)
		s := w.Session("/code").Prompt("Look")
		slow := s.Call("Slow", `{}`)
		s.Call("Unanswered", `{}`)
		shot := s.Call("Shot", `{}`)
		image := `{"type":"image","source":{"type":"base64","media_type":"image/png","data":"AAAA"}}`
		content := `[{"type":"text","text":"taken"},` + image + `]`
		s.User(`[{"type":"tool_result","tool_use_id":"`+shot+`","content":`+content+`}]`, `,"toolUseResult":{}`)
		s.Think(strings.Repeat("pondering it\n", lines)).Result(slow, "at last", "{}", false).Reply("Seen")
		written, err := tryExport(t, w, w.Add(s).ID, app.ExportRequest{Options: export.Options{Full: true}, KeepSecrets: true})
		Must(t, err)
		inOrder(t, written, "**Slow** `(no input)`", "at last", "**Unanswered**", "**Shot**", "taken", "image/png", "pondering", "Seen")
		Equal(t, strings.Count(written, "at last")+strings.Count(written, "taken")+strings.Count(written, "image/png"), 3)
	}
}

func TestACallSaysWhatItDoes(t *testing.T) {
	w := New(t)
	s := w.Session("/code").Prompt("Go").Todos(1, "Sow", "Reap").Bash(strings.Repeat("true && ", 60)+"\necho finished", "")
	s.Call("mcp__db__get", `{"limit":25,"dry":true,"auth":{"password":"hunter2Xq9z"}}`)
	s.Agent("Count the sheep", "Twelve", func(agent *demo.Transcript) { agent.Reply("counting now") }).Reply("Then on")
	w.Add(s)
	for _, format := range formats {
		short := readExport(t, w, s.ID, export.Options{Format: format})
		Contains(t, short, "[x] Sow · [ ] Reap", "echo finished", "limit: 25 · dry: true · auth.password: [REDACTED]")
		full := readExport(t, w, s.ID, export.Options{Format: format, Full: true})
		inOrder(t, full, "limit: 25", "Count the sheep", "Twelve", "Count the sheep", "counting now", "Then on")
		Lacks(t, short+full, "hunter2", "agent-")
	}
}

func TestAPartOfASession(t *testing.T) {
	const password = "hunter2Xq9z"
	w := New(t)
	s := w.Session("/code").Title("Parts").Prompt("One").Reply("Yes").
		Prompt("Two").Reply("Try "+password).Bash("make second", "made").
		Prompt("Three").Bash("export DB_PASSWORD="+password, "").Reply("Last")
	w.Add(s)
	conversation := func(options export.Options) string {
		options.Format = export.JSON
		return readExport(t, w, s.ID, options)
	}
	second := conversation(export.Options{Turns: sessions.TurnRange{First: 2, Last: 2}})
	Contains(t, second, "Two", "Try [REDACTED]", "make second")
	Lacks(t, second, "One", "Three")
	talk := conversation(export.Options{NoTools: true, Full: true})
	Contains(t, talk, "One", "Try [REDACTED]", "Last")
	Lacks(t, talk, "Bash", "made")

	for reason, options := range map[string]export.Options{
		"there is no turn 4": {Turns: sessions.TurnRange{First: 4}},
		"always whole":       {Format: export.Bundle, NoTools: true},
		"no conversation":    {OnlySummary: true, Turns: sessions.TurnRange{Last: 1}},
	} {
		_, err := tryExport(t, w, s.ID, app.ExportRequest{Options: options})
		Fails(t, err, reason)
	}
}

func TestOnlyAWholeHomeIsShortened(t *testing.T) {
	homes := export.HomesOf("/home/al", `C:\Users\Ada L\code`)
	for typed, want := range map[string]string{
		"/home/al":                         "~",
		"cd /home/al/x:/home/al. Done":     "cd ~/x:~. Done",
		`"/home/al" file:///home/al/a`:     `"~" file://~/a`,
		`C:\Users\Ada L\a C:/Users/Ada L/`: `~\a ~/`,
		"/home/alice /home/al.old":         "/home/alice /home/al.old",
		"/mnt/home/al ../home/al":          "/mnt/home/al ../home/al",
	} {
		Equal(t, homes.Shorten(typed), want)
	}
	Equal(t, export.HomesOf("/", "/code").Shorten("/ and /code"), "/ and /code")
}

func TestTheHomeOfAnotherMachineIsShortenedInEveryFormat(t *testing.T) {
	w := New(t)
	s := w.Add(w.Session("/Users/ada/code").Prompt("Read /Users/ada/notes").Bash("ls /Users/ada", "/Users/ada/a").
		Edit("a.go", "", "/Users/ada/old", "new").Reply("In /Users/ada/code"))
	for _, format := range formats {
		request := app.ExportRequest{Options: export.Options{Format: format, Full: true}}
		written, err := tryExport(t, w, s.ID, request)
		Must(t, err)
		Contains(t, written, "Read ~/notes")
		Lacks(t, written, "/Users/ada")
		request.KeepSecrets = true
		written, err = tryExport(t, w, s.ID, request)
		Must(t, err)
		Contains(t, written, "Read /Users/ada/notes")
	}
}
