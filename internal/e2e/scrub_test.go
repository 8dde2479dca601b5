//go:build e2e

package e2e

import (
	"strings"
	"testing"

	"ccs/demo"
	. "ccs/internal/fixture"
	"ccs/internal/mockapi"
)

const leaked = "plum-otter-4471"

func signedThinking(thinking string) string {
	return `{"type":"thinking","thinking":"` + thinking + `","signature":"` + mockapi.Sign(thinking) + `"}`
}

// addLeakInThinking writes a session of the client's own model, since the client sends no other model's thinking.
func (u *user) addLeakInThinking() *demo.Transcript {
	s := u.Session(u.Dir("code"))
	u.ask(s.Dir, "Which model are you?")
	s.Model = u.api.Requests()[0].Model
	s.Prompt("Hello").Assistant(signedThinking("A greeting")).Reply("Hello")
	s.Prompt("Log in with "+leaked).Assistant(signedThinking("I will try "+leaked)).Bash("login "+leaked, "welcome").Reply("the last reply")
	return u.Add(s)
}

func (u *user) scrub(text string) {
	u.t.Helper()
	u.Write(u.Root+"/text", text+"\n")
	u.run(u.Root, "sh", "-c", "ccs scrub --stdin --yes <text")
}

// resumeRequests resumes a session, and returns the requests of that turn. There are several if the API refused one.
func (u *user) resumeRequests(s *demo.Transcript) []mockapi.Request {
	u.t.Helper()
	earlier := len(u.api.Requests())
	u.ccs("resume", s.ID, "--", "-p", "Go on")
	return u.api.Requests()[earlier:]
}

func TestAScrubbedSessionResumesAtTheFirstTry(t *testing.T) {
	for _, origin := range []string{"live", "archived"} {
		t.Run(origin, func(t *testing.T) {
			u := newUser(t)
			s := u.addLeakInThinking()
			if origin == "archived" {
				u.ccs("save", s.ID)
				u.Sweep(s.ID)
			}
			u.scrub(leaked)
			requests := u.resumeRequests(s)
			Equal(t, len(requests), 1)
			Equal(t, mockapi.Strict(requests[0]) == nil, true)
			Contains(t, requests[0].Body, "I will try [scrubbed", mockapi.Sign("A greeting"), "the last reply")
			Lacks(t, requests[0].Body, leaked, mockapi.Sign("I will try "+leaked))
		})
	}
}

// This is why a scrub turns thinking into text.
func TestTheClientSendsEditedThinkingWithItsOldSignature(t *testing.T) {
	u := newUser(t)
	s := u.addLeakInThinking()
	u.Write(s.Place().Transcript(), strings.ReplaceAll(u.Read(s.Place().Transcript()), leaked, "[marker]"))
	Equal(t, mockapi.Strict(u.resumeRequests(s)[0]) == nil, false)
}

func TestAScrubReachesAllThatTheClientWrote(t *testing.T) {
	u := newUser(t)
	dir := u.Dir("code")
	u.api.On("Log in", mockapi.Call("Bash", "command", "echo "+leaked+"; seq 30000"), mockapi.Say("It is "+leaked))
	id := u.ask(dir, "Log in with "+leaked)
	u.ask(dir, "And again", "--resume", id, "--fork-session")
	u.ccs("index")
	u.scrub(leaked)
	found, _ := u.try(u.Root, "grep", "-rl", leaked, u.Home.Dir, u.Dir("tmp"))
	Equal(t, found, "")
	Contains(t, u.resumedHistory(id), "Log in with [scrubbed", "It is [scrubbed")
}
