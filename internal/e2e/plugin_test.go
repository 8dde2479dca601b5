//go:build e2e

package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	. "ccs/internal/fixture"
	"ccs/internal/mockapi"
)

func (u *user) tagged(id, tag string) {
	u.t.Helper()
	u.eventually("the tag "+tag, func() bool {
		return slices.ContainsFunc(u.list(), func(s listed) bool { return s.ID == id && slices.Contains(s.Tags, tag) })
	})
}

// archived is the text of the archive's packs, as zstd alone gives it.
func (u *user) archived(id string) string {
	text, _ := u.try(u.Path("ccs/archive/packs"), "sh", "-c", "zstd -dc "+id+".*")
	return text
}

func TestThePluginValidates(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.ccs("setup")
	for _, dir := range []string{Repository(), Repository() + "/plugin", u.Path("skills/sessions")} {
		Contains(t, u.run(u.Root, "claude", "plugin", "validate", "--strict", dir), "Validation passed")
	}
}

func TestAutomaticSaving(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	settings := u.Read("settings.json")
	Contains(t, u.ccs("setup", "--ask-title"), "install the plugin")
	u.ccs("settings", "ai_summaries", "on")
	u.api.Override(model)
	// ccs is not on the client's PATH.
	term := u.terminal(u.Dir("app"), "PATH=${PATH#*:} claude").ready().await("What are we working on?")
	term.enter("/sessions:title Airship $(touch ran) work").await("This session is now")
	u.eventually("the title", func() bool { return strings.Contains(u.ccs("list"), "Airship $(touch ran) work") })
	id := u.list()[0].ID

	term.say("first turn")
	u.eventually("a save", func() bool { return strings.Contains(u.archived(id), "Answer 0.") })
	term.enter("/compact").await("Compacted")
	u.tagged(id, "pre-compact")
	term.enter("/clear")
	u.tagged(id, "pre-clear")
	Contains(t, u.ccs("list"), "Airship", "#pre-compact", "#pre-clear")
	term.say("second session").exit()
	second := u.list()[0].ID
	u.eventually("a summary after the exit", func() bool { return u.summaryOf(second).Provider == "claude-cli" })
	Contains(t, u.archived(second), "second session")
	Contains(t, u.ccs("doctor"), "Nothing is wrong", "auto-save is on")
	Equal(t, u.Has(u.Dir("app")+"/ran"), false)

	u.ccs("setup", "--remove")
	Equal(t, u.Read("settings.json"), settings)
	Equal(t, u.Has("skills"), false)
}

func TestEveryCommand(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	dir := u.Dir("app")
	earlier := u.Add(u.Session(dir).Prompt("Mend the airship with " + plantedKey).Reply("The patch holds.").Rename("Airship repair"))
	u.ccs("setup")
	term := u.claude(dir)
	t.Cleanup(func() {
		if u.Has("ccs/ui.json") {
			Must(t, syscall.Kill(decode[struct{ PID int }](t, u.Read("ccs/ui.json")).PID, syscall.SIGTERM))
		}
	})
	u.tmux("resize-window", "-t", term.pane, "-y", "200")
	for _, step := range [][]string{
		{"/sessions", "Last reply: The patch holds."},
		{"/sessions:list --limit 1 --page 2", "page 2 of 2"},
		{"/sessions:search airship \"patch holds\" -$(>ran)", "--resume " + earlier.ID},
		{"/sessions:search airship --since 'last week'", "--resume " + earlier.ID},
		{"/sessions:export 0", "Wrote ~/app/airship-repair"},
		{"/sessions:settings task_extraction off", "task_extraction = off"},
		{"/sessions:import", "Saved: "},
		{"/sessions:summarize --no-ai", "1 session · rules: 1"},
		{"/sessions:save", "Saved “"},
		{"/sessions:title 'A name'", "This session is now “A name”"},
		{"/sessions:resume Airship repair --print", "claude --resume " + earlier.ID},
		{"/sessions:list --wrong", "unknown flag: --wrong"},
		{"/sessions:ui --port 0 --no-open", "It runs in the background"},
		{"/sessions:ui --no-open", "It is running already"},
		{"/sessions:clear", "Now type /clear"},
	} {
		answers := func() []string { return strings.Split(term.screen(), "blocked by hook") }
		before := len(answers())
		term.enter(step[0] + " ")
		u.eventually(step[0], func() bool { return len(answers()) > before && strings.Contains(answers()[before], step[1]) })
	}
	Equal(t, len(u.api.Requests()), 0)
	Equal(t, u.Has(dir+"/ran"), false)

	term.enter("/sessions:resume ").await("To reopen the original", "OK.")
	Contains(t, u.sent("The patch holds."), "Asked: Mend the airship")
	u.api.On("when did we mend it?", mockapi.Call("Skill", "skill", "sessions:session-search", "args", "mend airship 3 30"))
	term.enter("when did we mend it?")
	Contains(t, u.sent("ccs found 1 candidate in the last 30 days"), "Score each candidate", "Resume: cd "+dir+" && claude --resume "+earlier.ID)
	term.enter("/sessions:session-search airship 5 ")
	u.sent("The user wants at most 5")
	for _, r := range u.api.Requests() {
		Lacks(t, r.Body, "Zq7w")
	}
	Contains(t, u.ccs("doctor"), "Nothing is wrong")
}

func TestNothingFiresTwice(t *testing.T) {
	for _, ways := range []string{"hooks", "hooks plugin", "marketplace", "plugin marketplace"} {
		t.Run(ways, func(t *testing.T) {
			t.Parallel()
			u := newUser(t)
			dir := u.Dir("app")
			u.Full(dir, "The earlier one")
			for way := range strings.FieldsSeq(ways) {
				if way != "marketplace" {
					u.ccs("setup", "--hooks-only="+map[string]string{"hooks": "true", "plugin": "false"}[way])
					continue
				}
				market := u.Dir("market")
				for _, name := range []string{"plugin", ".claude-plugin"} {
					Must(t, os.CopyFS(filepath.Join(market, name), os.DirFS(filepath.Join(Repository(), name))))
				}
				u.run(dir, "claude", "plugin", "marketplace", "add", market)
				u.run(dir, "claude", "plugin", "install", "sessions@ccs")
				u.ccs("settings", "auto_save", "on")
			}
			u.ccs("settings", "start_context", "on")
			term := u.claude(dir).await("Last session here").say("hello there")
			Equal(t, strings.Count(term.screen(), "Last session here"), 1)
			Equal(t, strings.Count(u.sent("hello there"), "Last session here"), 1)
			u.eventually("a save", func() bool { return strings.Contains(u.archived(u.list()[0].ID), "hello there") })
			Contains(t, u.ccs("doctor"), "Nothing is wrong", "auto-save is on")
		})
	}
}
