//go:build e2e

package e2e

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	. "ccs/internal/fixture"
	"ccs/internal/mockapi"
)

func (u *user) runningCount() int {
	return len(slices.DeleteFunc(u.list(), func(s listedSession) bool { return !s.Running }))
}

// awaitWindow waits for ccs to open a tmux window.
func (u *user) awaitWindow(name string) (window *terminal) {
	u.t.Helper()
	u.eventually("the tmux window "+name, func() bool {
		for line := range strings.Lines(u.tmux("list-panes", "-a", "-F", "#{pane_id} #{window_name}")) {
			if pane, windowName, _ := strings.Cut(strings.TrimSpace(line), " "); windowName == name {
				window = &terminal{user: u, pane: pane}
			}
		}
		return window != nil
	})
	return window
}

func TestASplitPaneTeammateIsRunning(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	lead := u.tmuxTerminal(u.Dir("app"), "CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS=1 claude --teammate-mode tmux").ready()
	u.api.On("form a team", mockapi.Call("Agent", "name", "scout", "description", "Scout", "prompt", "Look ahead"), mockapi.Say("Formed."))
	lead.enter("form a team")
	var mate string
	u.eventually("the teammate's transcript", func() bool {
		for _, s := range u.list() {
			if strings.Contains(u.Read(s.Path), `"agentName":"scout"`) {
				mate = s.ID
			}
		}
		return mate != ""
	})
	Equal(t, u.runningCount(), 2)
	_, err := u.try(u.Root, "ccs", "move", mate, "--to", u.Dir("other"))
	Fails(t, err, "exit status 3", "is running")

	u.tmux("kill-server")
	u.eventually("the team's end", func() bool { return u.runningCount() == 0 })
}

func TestABackgroundSessionIsAttachedTo(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	t.Cleanup(func() { _, _ = u.try(u.Root, "claude", "daemon", "stop", "--any") })
	u.api.On("make marmalade", mockapi.Say("It is setting."))
	u.run(u.Dir("app"), "claude", "--bg", "make marmalade")
	u.eventually("the session", func() bool { return u.runningCount() == 1 })
	id := u.list()[0].ID

	Contains(t, u.ccs("resume", id, "--print"), "claude attach "+id[:8])
	u.terminal(u.Root, "ccs resume "+id).await("It is setting.").enter("now label the jars")
	Contains(t, u.awaitRequest("now label the jars"), "make marmalade")
	Equal(t, len(u.list()), 1)
	u.run(u.Root, "claude", "stop", id[:8])
}

func TestAResumeFromInsideIsASessionOfItsOwn(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	id := u.ask(u.Dir("app"), "the first prompt")
	// A tmux server that was started inside Claude Code gives such variables to every pane.
	u.env = append(u.env, "CLAUDE_CODE_CHILD_SESSION=1")
	parent := u.tmuxTerminal(u.Dir("other"), "env -u CLAUDE_CODE_CHILD_SESSION claude").ready()
	parent.press("!").enter("ccs resume " + id)

	resumed := u.awaitWindow("the first prompt").ready().say("a kumquat to keep")
	Lacks(t, u.tmux("show-environment", "-t", resumed.pane), "CLAUDECODE", "SESSION_ID", "CHILD_", "MESSAGING_", "CLAUDE_PID")
	transcripts, err := filepath.Glob(u.Path("projects/*/" + id + ".jsonl"))
	Must(t, err)
	u.eventually("the prompt in the transcript and the history", func() bool {
		return u.Has("history.jsonl") && strings.Contains(u.Read("history.jsonl"), "kumquat") &&
			strings.Contains(u.Read(transcripts[0]), "kumquat")
	})
}

func TestThePrimerIsOnNoCommandLine(t *testing.T) {
	for _, way := range []string{"printed", "tmux", "old client"} {
		t.Run(way, func(t *testing.T) {
			t.Parallel()
			u := newUser(t)
			if way == "old client" {
				u.useOldClient()
			}
			s := u.Add(u.Session(u.Dir("app")).Prompt("Mend the gondola").Reply("The rivets hold."))
			var term *terminal
			if way == "tmux" {
				u.tmuxTerminal(u.Root, "ccs resume --context "+s.ID)
				term = u.awaitWindow("Mend the gondola")
			} else {
				term = u.terminal(u.Root, strings.TrimSpace(u.ccs("resume", "--context", "--print", s.ID)))
			}
			term.await("OK.").say("and the keys still work")
			Contains(t, u.awaitRequest("and the keys still work"), "The rivets hold.")
			_, err := u.try(u.Root, "pgrep", "-f", "The rivets hol[d]") // The brackets keep this from matching another test's pgrep.
			Fails(t, err, "exit status 1")
			Lacks(t, u.tmux("show-environment", "-t", term.pane), "rivets")
		})
	}
}
