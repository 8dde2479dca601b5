package demo

import (
	"bytes"
	"fmt"
	"path/filepath"

	"ccs/sessions/claude"
)

// fate is what became of a made-up session.
type fate int

const (
	ordinary fate = iota
	// An empty session was closed before anything was asked.
	empty
	// A lost session has left only its side files and its prompts.
	lost
	// A continued session went on as the next one.
	continued
	successor
)

// fateOf gives the sessions their fates by position, so that a few dozen have one of each, and the first few are ordinary.
func fateOf(index, count int) fate {
	const period, continuedAt, lostAt = 48, 20, 30
	const emptyPeriod = 12
	switch {
	case index%period == continuedAt && index+1 < count:
		return continued
	case index%period == continuedAt+1:
		return successor
	case index%period == lostAt:
		return lost
	case index%emptyPeriod == emptyPeriod-1:
		return empty
	}
	return ordinary
}

// hasBulk reports whether a session of this fate takes a share of the bytes.
func (f fate) hasBulk() bool { return f == ordinary || f == successor }

func inventEmptySession(t *Transcript) {
	if t.random.IntN(2) == 0 {
		t.BuiltInCommand("model", "The model stays as it is")
	}
	t.BuiltInCommand("exit", "Bye")
}

func inventLostSession(home claude.Home, t *Transcript) {
	fake := newFaker(t.random)
	t.PromptWithPaste(fake.output(2000), fake.title())
	t.Agent(fake.prose(300), fake.prose(600), func(agent *Transcript) { addToolStep(agent, fake) })
	t.Persisted(home, "make "+fake.term(), fake.output(20000))
	t.lost = true
}

// inventFirstTurn adds all that a continued session has of its own.
func inventFirstTurn(t *Transcript) *Transcript {
	fake := newFaker(t.random)
	return t.Prompt(fake.title() + ". " + fake.prose(120)).Reply(fake.prose(300))
}

// continueFrom starts t with a copy of an earlier session's records.
func (t *Transcript) continueFrom(earlier *Transcript) {
	t.lines = bytes.ReplaceAll(earlier.lines, []byte(earlier.ID), []byte(t.ID))
	t.parentUUID = earlier.parentUUID
	if t.Now.Before(earlier.Now) {
		t.Now = earlier.Now
	}
}

// addOpening adds a session's first prompt. Many real sessions do not open with their task in plain words.
func addOpening(t *Transcript, fake *faker, title string) {
	task := title + ". " + fake.prose(120)
	switch percentile := t.random.IntN(100); {
	case t.Entrypoint == "sdk-cli":
		t.Prompt(task)
	case percentile < 16:
		plan := "# " + title + "\n\n## Context\n\n" + fake.prose(900) + "\n\n## Steps\n\n" + fake.prose(900)
		t.Prompt("Implement the following plan:\n\n" + plan)
	case percentile < 23:
		t.CustomCommand(pick(t.random, "audit", "triage", "ship"), pick(t.random, "", "181", fake.term()), task)
	case percentile < 28:
		t.BuiltInCommand("model", "The model is now "+t.Model).Prompt(task)
	case percentile < 33:
		t.Prompt(pick(t.random, "hi", "hello", "are you there?")).Reply("Hello. What shall we work on?").Prompt(task)
	case percentile < 37:
		t.PromptFromIDE(fake.filePath(), task)
	case percentile < 42 && !t.isFromOldClient():
		t.PromptWithPaste(fake.output(2000), task)
	default:
		t.Prompt(task)
	}
}

// addNextPrompt starts a later turn, which is not always a person's doing.
func addNextPrompt(t *Transcript, fake *faker) {
	switch percentile := t.random.IntN(100); {
	case percentile < 20:
		t.Prompt(pick(t.random, "yes", "1", "go on", "ship it", "commit that"))
	case percentile < 26:
		// The person thought better of a prompt, and rewound to type another.
		before := t.LastUUID()
		t.Prompt(fake.prose(150)).Reply(fake.prose(200)).RewindTo(before).Prompt(fake.prose(150))
	case percentile < 32:
		t.TaskNotification("The "+fake.term()+" check has ended", fake.prose(500))
	case percentile < 35 && !t.isFromOldClient():
		t.TeammateMessage(fake.term(), fake.title(), fake.prose(200))
	case percentile < 38:
		t.PromptWithDocument(fake.term()+".txt", fake.prose(1500), fake.prose(80))
	default:
		t.Prompt(fake.prose(150))
	}
}

// maybeInterject sometimes adds what newer clients put between two tool steps.
func maybeInterject(t *Transcript, fake *faker) {
	if t.isFromOldClient() {
		return
	}
	switch t.random.IntN(150) {
	case 0, 1:
		t.PromptDuringTurn(fake.prose(60))
	case 2:
		t.PeerMessage(fake.prose(150))
	case 3:
		t.WebSearch(fake.term()+" "+fake.term(), fake.title(), "https://example.com/"+fake.term())
	case 4:
		t.Advice(fake.prose(400))
	}
}

// addEnding adds the records that follow a session's last reply.
func addEnding(t *Transcript, fake *faker, title string) {
	if t.isFromOldClient() {
		t.Raw(fmt.Sprintf(`{"type":"summary","summary":%s,"leafUuid":%q}`+"\n", quote(title), t.parentUUID))
		return
	}
	if fake.oneIn(16) {
		t.PullRequest("example/"+filepath.Base(t.Dir), 1+t.random.IntN(900))
	}
	if t.Entrypoint == "cli" && fake.oneIn(6) {
		t.Recap(fake.prose(80) + " Next: " + fake.title() + ".")
	}
}
