package app_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"ccs/demo"
	"ccs/internal/app"
	. "ccs/internal/fixture"
)

const (
	retryCode = "func retryUpload(attempts int) error {\n\tdelay := backoffFor(attempts, maxUploadDelay)\n" +
		"\treturn scheduleUpload(delay, attempts+1)\n}\n"
	jitterLine = "\tdelay += randomJitter(delay / jitterFraction)\n"
	handLine   = "var uploadsTypedByHand = countUploads(manualQueue)\n"
)

func blameIn(t *testing.T, w *World, dir string, request app.BlameRequest) (app.Blame, error) {
	application := app.New(w.Home)
	defer application.Close()
	return application.Blame(t.Context(), app.Caller{Dir: dir}, request)
}

func TestBlameTakesTargetsAsTheyAreTyped(t *testing.T) {
	w := New(t)
	r := NewGitRepository(t, w, "api")
	r.Write("src/up.go", retryCode)
	r.Write("src/odd:2", "one\n")
	r.Write("src/main", "one\n")
	r.Write("src/empty", "")
	r.Write("src/logo.png", "\x89PNG\x00")
	r.Write("src/docs/a.txt", "one\n")
	hash := r.Commit("Retry uploads")
	r.Git("branch", "docs")
	src := filepath.Join(r.Dir, "src")
	w.Write(filepath.Join(w.Dir("loose"), "note.txt"), "one\r\ntwo")

	for target, want := range map[string]string{
		"up.go": "src/up.go:1-4", "up.go:2": "src/up.go:2-2", "up.go:2-3\r\n": "src/up.go:2-3", "up.go:2,3": "src/up.go:2-3",
		"up.go:2:17:": "src/up.go:2-2", "up.go#L2-L4": "src/up.go:2-4", "../src/./up.go:4": "src/up.go:4-4",
		"~/api/src/up.go:1": "src/up.go:1-1", "odd:2": "src/odd:2:1-1", "odd:2:1": "src/odd:2:1-1", "./main": "src/main:1-1",
		"main:1": "src/main:1-1", "~/loose/note.txt:2": "note.txt:2-2", "empty": "",
		"main~0": hash, "docs": hash, hash[:7]: hash, ":/Retry": hash,
	} {
		result, err := blameIn(t, w, src, app.BlameRequest{Target: target})
		Must(t, err)
		Must(t, result.HistoryProblem)
		got := ""
		if result.Kind == app.BlameOfCommit {
			got = result.Question.Commit.Hash
		} else if stretches := result.Stretches(); len(stretches) == 1 {
			got = fmt.Sprintf("%s:%d-%d", stretches[0].Path, stretches[0].Range().From, stretches[0].Range().To)
		}
		Equal(t, target+" "+got, target+" "+want)
	}
	for target, cause := range map[string]string{
		" ": "give a commit", "main": "write ./main for the file, or main~0 for the commit", "abc1234": "no such commit",
		"main..docs": "give one commit", "../gone.go": "there is no file",
		"gone.go": "no such file", "gone.go:3": "there is no file", "..": "is a directory", "../src:3": "is a directory",
		"up.go:0": "no line 0", "up.go:3-2": "write 2-3", "up.go:5": "whose last line is 4", "up.go:2-99999999999999999999": "past the end",
		"empty:1": "which is empty", "up.go:-1": "not a line", "up.go:two": "not a line", "up.go:": "not a line", "logo.png": "binary",
	} {
		_, err := blameIn(t, w, src, app.BlameRequest{Target: target})
		Fails(t, err, cause)
	}
	_, err := blameIn(t, w, w.Dir("loose"), app.BlameRequest{Target: "HEAD"})
	Fails(t, err, "not in a git repository")
}

func TestBlameTellsWhatWasAskedAndSaid(t *testing.T) {
	w := New(t)
	r := NewGitRepository(t, w, "api")
	withJitter := strings.Replace(retryCode, "\treturn", jitterLine+"\treturn", 1)
	first := w.Add(w.Session(r.Dir).
		Prompt("Uploads fail whenever the network blinks, so what can we do?").Reply("I could retry them.").
		Prompt("Yes, go ahead").Reply("I will back off between attempts.").
		Bash("go test ./...", strings.Repeat("a long output\n", 20_000)).Create("up.go", retryCode).Reply("Done."))
	second := w.Add(w.Session(r.Dir).Prompt("Hello").Reply("Hello.").
		Prompt("All clients retry at the same moment, please spread them out").
		Agent("Add jitter", "Added.", func(agent *demo.Transcript) {
			agent.Edit("up.go", retryCode, "\treturn", jitterLine+"\treturn").Reply("Each delay is now a little random.")
		}).Reply("Spread.").Prompt("Thanks, and now for something completely different").Reply("Yes?"))
	r.Write("up.go", withJitter+handLine)

	result, err := blameIn(t, w, r.Dir, app.BlameRequest{Target: "up.go"})
	Must(t, err)
	Equal(t, len(result.Sessions), 2)
	Equal(t, result.Sessions[0].Session.ID, first.ID)
	Equal(t, result.Sessions[0].Exchange, app.Exchange{
		EarlierPrompt: "Uploads fail whenever the network blinks, so what can we do?",
		Prompt:        "Yes, go ahead",
		Said:          "I will back off between attempts.",
	})
	Equal(t, result.Sessions[1].Session.ID, second.ID)
	Equal(t, result.Sessions[1].Exchange, app.Exchange{
		Prompt: "All clients retry at the same moment, please spread them out",
		Said:   "Each delay is now a little random.",
	})
	Equal(t, len(result.Sessions[0].OtherTurns), 0)
	rowsOfLines := func(result app.Blame) (rows string) {
		for _, stretch := range result.Stretches() {
			for _, line := range stretch.Lines {
				if line.Text != "}" {
					rows += fmt.Sprint(stretch.Row, " ")
				}
			}
		}
		return rows
	}
	Equal(t, rowsOfLines(result), "0 0 1 0 -1 ")

	result, err = blameIn(t, w, r.Dir, app.BlameRequest{Target: "up.go", Filter: app.FilterRequest{Pinned: true}})
	Must(t, err)
	Equal(t, len(result.FilteredOut), 2)
	Equal(t, rowsOfLines(result), "-1 -1 -1 -1 -1 ")
}

func TestBlameOfAFileHasEachTurnsPrompt(t *testing.T) {
	w := New(t)
	dir := w.Dir("api")
	const jitterPrompt = "All clients retry at the same moment, please spread them out"
	w.Add(w.Session(dir).Prompt("Retry the uploads").Create("up.go", retryCode).Reply("Done.").
		Prompt(jitterPrompt).Edit("up.go", retryCode, "\treturn", jitterLine+"\treturn").Reply("Spread."))
	w.Write(filepath.Join(dir, "up.go"), strings.Replace(retryCode, "\treturn", jitterLine+"\treturn", 1))
	result, err := blameIn(t, w, dir, app.BlameRequest{Target: "up.go"})
	Must(t, err)
	found := result.Sessions[0]
	Equal(t, found.Exchange, app.Exchange{Prompt: "Retry the uploads", Said: "Done."})
	Equal(t, len(found.OtherTurns), 1)
	Equal(t, found.OtherTurns[0].Exchange, app.Exchange{Prompt: jitterPrompt, Said: "Spread."})
	Equal(t, fmt.Sprint(found.OtherTurns[0].Turn, found.OtherTurns[0].Ranges), "2 [{up.go 3 3}]")
}

func TestBlameQuotesTheSessionWhereItsSubagentSaidNothing(t *testing.T) {
	w := New(t)
	dir := w.Dir("api")
	w.Add(w.Session(dir).Prompt("Retry the uploads").Reply("I will hand that over.").
		Agent("Retry", "", func(agent *demo.Transcript) { agent.Create("up.go", retryCode) }).Reply("Done."))
	w.Write(filepath.Join(dir, "up.go"), retryCode)
	result, err := blameIn(t, w, dir, app.BlameRequest{Target: "up.go:2"})
	Must(t, err)
	Equal(t, result.Sessions[0].Exchange, app.Exchange{Prompt: "Retry the uploads", Said: "I will hand that over."})
}
