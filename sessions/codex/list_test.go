package codex_test

import (
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"ccs/demo"
	. "ccs/internal/fixture"
	"ccs/sessions"
	"ccs/sessions/codex"
)

func TestSegmentsAndSubagentsAreOneSession(t *testing.T) {
	first := newRollout().Prompt("one").Reply("1")
	second := first.Segment()
	first.Prompt("two").Reply("2")
	second.Now = first.Now
	third := second.Segment()
	second.Prompt("two again").Reply("2b")
	_, restated, _ := strings.Cut(tokenCount(1000, 1000), " ")
	third.Line("event_msg", restated).Prompt("two at last").Reply("2c")
	agent := third.Subagent("review").Reply("fine")
	nested := agent.Subagent("look closer").Reply("still fine")
	dir := dataDirWith(t, first, second, third, agent, nested)
	write(t, dir, "session_index.jsonl", "\uFEFF"+`{"id":"`+first.ID+`","thread_name":"Old"}`+"\r\ntorn\n"+
		`{"id":"`+first.ID+`","thread_name":"New"}`+"\r\n")

	listed := list(t, dir)
	Equal(t, len(listed), 1)
	s := listed[first.ID]
	Equal(t, s.Title, "New")
	Equal(t, s.Folder, third.Path())
	Equal(t, s.Transcript.Stamp.Size, int64(first.Size()+second.Size()+third.Size()))
	Equal(t, len(s.Files), 2)
	Equal(t, codex.Agent.SubagentID(s.Files[0].Name), agent.ID)
	f := open(t, s)
	const rewind = "notice: [Turns taken back by user]\n"
	Contains(t, story(t, f), "reply: 2\n"+rewind+"prompt: two again (rewound)\nreply: 2b\n"+rewind+"prompt: two at last (rewound)\n")
	_, tokens := factsOf(t, f)
	Equal(t, tokens, 4*requestTokens)
	checkAnyStart(t, f)

	Must(t, os.Remove(filepath.Join(dir, first.Path())))
	Contains(t, list(t, dir)[first.ID].Problem, "earlier turns are missing")
}

func forked() (parent, fork *demo.Rollout) {
	parent = newRollout().Prompt("shared").Reply("1")
	fork = parent.Fork().Prompt("own").Reply("2")
	parent.Prompt("later").Reply("3")
	return parent, fork
}

func TestForkHasItsParentsTurnsButNotItsTokens(t *testing.T) {
	parent, fork := forked()
	archived := "archived_sessions/" + path.Base(parent.Path())
	packer, err := zstd.NewWriter(nil)
	Must(t, err)
	for name, content := range map[string]string{
		parent.Path():          parent.String(),
		archived:               "\uFEFF" + strings.ReplaceAll(parent.String(), "\n", "\r\n"),
		parent.Path() + ".zst": string(packer.EncodeAll([]byte(parent.String()), nil)),
	} {
		dir := dataDirWith(t, fork)
		write(t, dir, name, content)
		listed := list(t, dir)
		Equal(t, listed[fork.ID].Problem, "")
		Equal(t, story(t, open(t, listed[fork.ID])), "prompt: shared\nreply: 1\nprompt: own\nreply: 2")
		facts, tokens := factsOf(t, open(t, listed[fork.ID]))
		Equal(t, tokens, requestTokens)
		original, tokens := factsOf(t, open(t, listed[parent.ID]))
		Equal(t, tokens, 2*requestTokens)
		Equal(t, facts.Root, original.Root)
		Equal(t, facts.Damaged+original.Damaged, 0)
		Equal(t, codex.IsArchived(&sessions.Session{Folder: listed[parent.ID].Folder}), name == archived)
	}
}

func TestForkIsNotReadAgainWhenItsParentGrows(t *testing.T) {
	parent, fork := forked()
	dir := dataDirWith(t, parent, fork)
	before := list(t, dir)[fork.ID].Transcript
	write(t, dir, parent.Path(), parent.Prompt("more").String())
	Equal(t, list(t, dir)[fork.ID].Transcript, before)
}

func TestBrokenParentIsNamedAndHidesNothingElse(t *testing.T) {
	parent, fork := forked()
	circular := strings.Replace(parent.String(), `"source":"cli"`, `"history_base":{"thread_id":"`+fork.ID+`"}`, 1)
	for _, c := range []struct{ name, content, problem string }{
		{"other.txt", "", "the file of " + parent.ID + " is gone"},
		{parent.Path(), parent.String()[:100], "has been shortened"},
		{parent.Path(), circular, "point at each other"},
		{parent.Path() + ".zst", "not packed at all", "cannot be read to its end"},
	} {
		dir := dataDirWith(t, fork)
		write(t, dir, c.name, c.content)
		listed := list(t, dir)[fork.ID]
		Contains(t, listed.Problem, c.problem)
		Contains(t, story(t, open(t, listed)), "prompt: own\nreply: 2")
		_, tokens := factsOf(t, open(t, listed))
		Equal(t, tokens, requestTokens)
	}
}

func TestSubagentWithoutItsParentIsListed(t *testing.T) {
	agent := newRollout().Subagent("review")
	Equal(t, story(t, open(t, list(t, dataDirWith(t, agent))[agent.ID])), "prompt: review")
}

func TestDataDir(t *testing.T) {
	missing := filepath.Join(t.TempDir(), "none")
	t.Setenv("CODEX_HOME", missing)
	dir, err := codex.Agent.DataDir()
	Must(t, err)
	Equal(t, dir, missing)
	Equal(t, len(list(t, dir)), 0)
}

func TestGeneratedSessionsAreWhole(t *testing.T) {
	dir := t.TempDir()
	Must(t, demo.GenerateCodex(dir, demo.Options{Seed: 1, Now: start, Workspace: "/code", Sessions: 30, Bytes: 2 << 20}))
	listed := list(t, dir)
	Equal(t, len(listed), 30)
	for _, s := range listed {
		facts, _ := factsOf(t, open(t, s))
		Equal(t, s.Problem, "")
		Equal(t, facts.Damaged, 0)
		Equal(t, facts.Prompts > 0, true)
	}
}
