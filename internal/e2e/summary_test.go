//go:build e2e

package e2e

import (
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	. "ccs/internal/fixture"
	"ccs/internal/mockapi"
	"ccs/sessions"
)

// plantedKey looks like an API key. The tests put it in transcripts, and check that it reaches no model.
var plantedKey = "sk-ant-api03-" + strings.Repeat("Zq7w", 20)

func textAnswer(text string) *mockapi.Answer {
	return &mockapi.Answer{Blocks: mockapi.Blocks{mockapi.Say(text)}}
}

func fromClient(r mockapi.Request) bool { return strings.HasPrefix(r.Agent, "claude-cli") }

// helpfulModel answers each of ccs's questions well.
func helpfulModel(r mockapi.Request) *mockapi.Answer {
	switch {
	case strings.Contains(r.Body, "You summarise a coding session"):
		return textAnswer("```json\n" + `{"text":"A zeppelin was mended.","pending":["Paint it"],"nextSteps":["Fly"]}` + "\n```")
	case strings.Contains(r.Body, "single words"):
		return textAnswer(`{"words":["dirigible"]}`)
	case strings.Contains(r.Body, "Score every session"):
		return textAnswer(`{"scores":[{"session":1,"score":9,"reason":"It is about a dirigible."}]}`)
	}
	return nil
}

func (u *user) summaryOf(id string) sessions.Summary {
	return decode[struct{ Summary sessions.Summary }](u.t, u.ccs("show", id, "--json")).Summary
}

// withoutClient takes the client off the user's PATH.
func (u *user) withoutClient() {
	u.env = append(u.env, "PATH="+binDir)
}

func TestTheModelGetsOnlyAMaskedDigest(t *testing.T) {
	for _, provider := range []string{"claude-cli", "anthropic-api"} {
		t.Run(provider, func(t *testing.T) {
			t.Parallel()
			u := newUser(t)
			private := filepath.Join(u.Root, "private.txt")
			fired := filepath.Join(u.Root, "fired")
			u.Write(private, "the private content")
			u.Write("settings.json", `{"hooks":{"SessionStart":[{"hooks":[{"type":"command","command":"touch `+fired+`"}]}]}}`)
			prompt := "/clear the dirigible with " + plantedKey + ", see @" + private
			s := u.Add(u.Session(u.Dir("app")).Prompt(prompt).Reply("Done: @" + private))
			old := u.Path(s.Place().Transcript())
			Must(t, os.Chtimes(old, time.Time{}, time.Now().AddDate(0, 0, -90)))
			u.api.Override(helpfulModel)
			if provider == "anthropic-api" {
				u.withoutClient()
			}

			Contains(t, u.ccs("summarize"), "1 session · "+provider+": 1")
			Equal(t, u.summaryOf(s.ID).Text, "A zeppelin was mended.")
			Contains(t, u.ccs("summarize"), "0 sessions")
			Contains(t, u.ccs("search", "zeppelin"), s.ID)
			Contains(t, u.ccs("search", "airship", "--ai"), "9/10 It is about a dirigible.", "--resume "+s.ID)

			Equal(t, len(u.api.Requests()), 3)
			for _, r := range u.api.Requests() {
				Lacks(t, r.Body, "Zq7w", "the private content")
				Equal(t, len(r.Tools), 0)
			}
			left, _ := filepath.Glob(u.Path("projects/*/*"))
			Equal(t, strings.Join(left, " "), old)
			Equal(t, u.Has(fired), false)
		})
	}
}

func TestFailuresFallThrough(t *testing.T) {
	for cause, failure := range map[string]*mockapi.Answer{
		"no answer within": {Hang: true},
		"429":              {Status: http.StatusTooManyRequests, Blocks: mockapi.Blocks{mockapi.Say("Slow down")}},
		"malformed":        textAnswer("I would rather not."),
	} {
		t.Run(cause, func(t *testing.T) {
			t.Parallel()
			u := newUser(t)
			s := u.Full(u.Dir("app"), "Airship")
			if failure.Hang {
				u.ccs("settings", "ai_timeout", "4s")
			}
			u.api.Override(func(r mockapi.Request) *mockapi.Answer {
				if fromClient(r) {
					return failure
				}
				return helpfulModel(r)
			})
			Contains(t, u.ccs("summarize"), "anthropic-api: 1")

			u.api.Override(func(mockapi.Request) *mockapi.Answer { return failure })
			Contains(t, u.ccs("summarize", s.ID, "--json"), "claude-cli: ", "anthropic-api: ", cause)
			Equal(t, u.summaryOf(s.ID).Text, "A zeppelin was mended.")
			Contains(t, u.ccs("search", "airship", "--ai"), s.ID)
		})
	}
}

func TestInterruptKeepsFinishedSummaries(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	slow := u.Full(u.Dir("app"), "Tortoise")
	quick := u.Full(u.Dir("app"), "Hare")
	u.api.Override(func(r mockapi.Request) *mockapi.Answer {
		if strings.Contains(r.Body, "Tortoise") {
			return &mockapi.Answer{Hang: true}
		}
		return helpfulModel(r)
	})
	cmd := exec.Command(filepath.Join(binDir, "ccs"), "summarize", "--yes")
	cmd.Env = u.env
	Must(t, cmd.Start())
	u.eventually("a summary", func() bool { return u.summaryOf(quick.ID).Provider == "claude-cli" })
	Must(t, cmd.Process.Signal(syscall.SIGINT))
	Fails(t, cmd.Wait(), "exit status 1")
	Equal(t, u.summaryOf(quick.ID).Provider, "claude-cli")
	Equal(t, u.summaryOf(slow.ID).Provider, "rules")
}

func TestThePrimerIsInTheFirstRequest(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	s := u.Add(u.Session(u.Dir("app")).Prompt("Mend the airship with "+plantedKey).Todos(1, "Patch", "Paint").Reply("The patch holds."))
	u.terminal(u.Root, "ccs resume --context "+s.ID).await("OK.")
	requests := u.api.Requests()
	first := requests[slices.IndexFunc(requests, isTurn)]
	Contains(t, first.Conversation(), "Asked: Mend the airship", "[ ] Paint", "Its last message\n\nThe patch holds.")
	Lacks(t, first.Body, "Zq7w")
	Equal(t, len(u.list()), 2)
}
