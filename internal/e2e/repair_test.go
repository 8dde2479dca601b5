//go:build e2e

package e2e

import (
	"strings"
	"testing"
	"time"

	"ccs/demo"
	. "ccs/internal/fixture"
	"ccs/sessions/claude"
)

const lostReply = "the reply at stake"

func loseParent(s *demo.Transcript) {
	s.Prompt("ask").Reply(lostReply)
	s.Now = s.Now.Add(time.Minute)
	s.RewindTo("00000000-0000-0000-0000-000000000000").Prompt("ask again")
}

func TestRepairBringsBackLostHistory(t *testing.T) {
	for name, damage := range map[string]func(*demo.Transcript){
		"a missing parent": loseParent,
		"a turn on a progress record": func(s *demo.Transcript) {
			id := s.Prompt("ask").Call("Bash", "{}")
			call := s.LastUUID()
			s.Result(id, "output", "{}", false).Reply(lostReply)
			s.RewindTo(call).Record("progress", `"data":{"type":"hook_progress"}`).Prompt("ask again")
		},
		"a continuation on an earlier leaf": func(s *demo.Transcript) {
			leaf := s.LastUUID()
			s.Prompt("ask").Reply(lostReply).RewindTo(leaf).User(`"Continue from where you left off."`, `,"isMeta":true`)
		},
		"a stale bookmark": func(s *demo.Transcript) {
			leaf := s.LastUUID()
			s.Prompt("given up").Reply("so is this")
			s.Meta("last-prompt", `"leafUuid":"`+s.LastUUID()+`"`).RewindTo(leaf).Prompt("ask").Reply(lostReply).Prompt("ask again")
		},
		"40 MB of images": func(s *demo.Transcript) {
			s.Prompt("ask").Reply(lostReply)
			for i := range 10 {
				s.Screenshot("see", randomPNG(1770+i)).Reply("ok")
			}
			s.Prompt("ask again")
		},
	} {
		t.Run(name, func(t *testing.T) {
			u := newUser(t)
			s := u.addDamagedSession(damage)
			Lacks(t, u.acceptedHistory(s), lostReply)
			u.Add(s) // This puts the file back as it was before that turn.
			Contains(t, u.ccs("doctor"), "ccs doctor --repair")
			u.ccs("doctor", "--repair")
			Contains(t, u.acceptedHistory(s), "the first prompt", lostReply, "the last reply")
			Contains(t, u.ccs("doctor"), "Nothing is wrong")
		})
	}
}

// acceptedHistory resumes a session, and returns the history of the turn's last request, which comes after any that were refused.
func (u *user) acceptedHistory(s *demo.Transcript) string {
	u.t.Helper()
	u.ask(s.Dir, "Go on", "--resume", s.ID)
	requests := u.api.Requests()
	return requests[len(requests)-1].Conversation()
}

func TestRepairMendsWhatTheAPIRefuses(t *testing.T) {
	for name, damage := range map[string]func(*demo.Transcript){
		"a foreign tool id": func(s *demo.Transcript) {
			s.Prompt("ask").Assistant(`{"type":"tool_use","id":"run:7","name":"Bash","input":{}}`).Result("run:7", "output", "{}", false)
			s.Reply("the last reply")
		},
		"a foreign id of a server's tool": func(s *demo.Transcript) {
			s.Prompt("ask").Assistant(`{"type":"server_tool_use","id":"call_77","name":"web_search","input":{"query":"crates"}}`)
			s.Assistant(`{"type":"web_search_tool_result","tool_use_id":"call_77","content":[]}`).Reply("the last reply")
		},
		"a result larger than the context": func(s *demo.Transcript) {
			s.Prompt("ask").Reply("the last reply").Bash("cat log", strings.Repeat("a line of the log\n", 300_000))
		},
	} {
		t.Run(name, func(t *testing.T) {
			u := newUser(t)
			s := u.Session(u.Dir("code")).Prompt("the first prompt").Reply("answer")
			damage(s)
			u.Add(s)
			_, err := u.try(s.Dir, "claude", "-p", "Go on", "--resume", s.ID)
			Fails(t, err)
			u.Add(s) // This puts the file back as it was before the failed turn.
			Contains(t, u.ccs("doctor"), "fails to resume")
			u.ccs("doctor", "--repair")
			Contains(t, u.acceptedHistory(s), "the first prompt", "the last reply")
		})
	}
}

func TestResumeOffersTheRepair(t *testing.T) {
	u := newUser(t)
	s := u.addDamagedSession(loseParent)
	Contains(t, u.run(u.Root, "sh", "-c", "ccs resume --print "+s.ID+" 2>&1 >/dev/null"), "without 4 of its 6 messages")
	u.terminal(s.Dir, "ccs resume --here "+s.ID).await("Repair it first?").enter("y").await("accept edits").say("Go on").exit()
	Contains(t, u.awaitRequest("Go on"), lostReply)
}

func TestASlimForkSendsAsMuchAsItSays(t *testing.T) {
	u := newUser(t)
	s := u.addDamagedSession(func(s *demo.Transcript) {
		s.Screenshot("old", randomPNG(300)).Bash("cat log", strings.Repeat("a line of the log\n", 1500)).Screenshot("new", randomPNG(200))
	})
	fork := decode[struct {
		Sessions []listedSession
		Slim     claude.Slimming
	}](t, u.ccs("fork", s.ID, "--slim", "--json"))
	requestSize := func(id string) int64 {
		u.ask(s.Dir, "Go on", "--resume", id)
		requests := u.api.Requests()
		return int64(len(requests[len(requests)-1].Body))
	}
	saved := requestSize(s.ID) - requestSize(fork.Sessions[0].ID)
	claimed := fork.Slim.Before.Bytes - fork.Slim.After.Bytes
	if saved < claimed*99/100 || saved > claimed*101/100 {
		t.Errorf("the request is %d bytes smaller, but ccs said %d", saved, claimed)
	}
	Contains(t, u.awaitRequest("Go on"), "the first prompt", "An image was here", "ccs cut 23000 bytes", "the last reply")
}
