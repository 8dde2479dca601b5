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

func (u *user) awaitTag(id, tag string) {
	u.t.Helper()
	u.eventually("the tag "+tag, func() bool {
		return slices.ContainsFunc(u.list(), func(s listedSession) bool { return s.ID == id && slices.Contains(s.Tags, tag) })
	})
}

// archivedText is the text of the archive's packs, as zstd alone gives it.
func (u *user) archivedText(id string) string {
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
	u.api.Override(helpfulModel)
	// ccs is not on the client's PATH.
	term := u.terminal(u.Dir("app"), "PATH=${PATH#*:} claude").ready().await("What are we working on?")
	term.enter("/sessions:title Airship $(touch ran) work").await("This session is now")
	u.eventually("the title", func() bool { return strings.Contains(u.ccs("list"), "Airship $(touch ran) work") })
	id := u.list()[0].ID

	term.say("first turn")
	u.eventually("a save", func() bool { return strings.Contains(u.archivedText(id), "Answer 0.") })
	term.enter("/compact").await("Compacted")
	u.awaitTag(id, "pre-compact")
	term.enter("/clear")
	u.awaitTag(id, "pre-clear")
	Contains(t, u.ccs("list"), "Airship", "#pre-compact", "#pre-clear")
	term.say("second session").exit()
	second := u.list()[0].ID
	u.eventually("a summary after the exit", func() bool { return u.summaryOf(second).Provider == "claude-cli" })
	Contains(t, u.archivedText(second), "second session")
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
			server := decode[struct{ PID int }](t, u.Read("ccs/ui.json"))
			Must(t, syscall.Kill(server.PID, syscall.SIGTERM))
		}
	})
	u.tmux("resize-window", "-t", term.pane, "-y", "200")
	for _, step := range []struct{ command, want string }{
		{command: "/sessions", want: "Last reply: The patch holds."},
		{command: "/sessions:list --limit 1 --page 2", want: "page 2 of 2"},
		{command: "/sessions:search airship \"patch holds\" -$(>ran)", want: "--resume " + earlier.ID},
		{command: "/sessions:search airship --since 'last week'", want: "--resume " + earlier.ID},
		{command: "/sessions:export 0", want: "Wrote ~/app/airship-repair"},
		{command: "/sessions:settings task_extraction off", want: "task_extraction = off"},
		{command: "/sessions:import", want: "Saved: "},
		{command: "/sessions:summarize --no-ai", want: "1 session · rules: 1"},
		{command: "/sessions:save", want: "Saved “"},
		{command: "/sessions:title 'A name'", want: "This session is now “A name”"},
		{command: "/sessions:resume Airship repair --print", want: "claude --resume " + earlier.ID},
		{command: "/sessions:list --wrong", want: "unknown flag: --wrong"},
		{command: "/sessions:ui --port 0 --no-open", want: "It runs in the background"},
		{command: "/sessions:ui --no-open", want: "It is running already"},
		{command: "/sessions:clear", want: "Now type /clear"},
	} {
		// The client puts this mark before each command's output.
		answers := func() []string { return strings.Split(term.screen(), "⎿") }
		before := len(answers())
		term.enter(step.command + " ")
		u.eventually(step.command, func() bool {
			shown := answers()
			return len(shown) > before && strings.Contains(shown[before], step.want)
		})
	}
	Lacks(t, term.screen(), "blocked by hook")
	Contains(t, term.screen(), "/sessions:ui --no-open")
	Equal(t, len(u.api.Requests()), 0)
	Equal(t, u.Has(dir+"/ran"), false)

	term.enter("/sessions:resume ").await("To reopen the original", "OK.")
	Contains(t, u.awaitRequest("The patch holds."), "Asked: Mend the airship")
	u.api.On("when did we mend it?", mockapi.Call("Skill", "skill", "sessions:session-search", "args", "mend airship 3 30"))
	term.enter("when did we mend it?")
	candidates := u.awaitRequest("ccs found 1 candidate in the last 30 days")
	Contains(t, candidates, "Score each candidate", "Resume: cd "+dir+" && claude --resume "+earlier.ID)
	term.enter("/sessions:session-search airship 5 ")
	u.awaitRequest("The user wants at most 5")
	for _, r := range u.api.Requests() {
		Lacks(t, r.Body, "Zq7w", "page 2 of 2", "task_extraction", "last week", "$(>ran)")
	}
	Contains(t, u.ccs("doctor"), "Nothing is wrong")
}

// installFromMarketplace has the client install the plugin from a copy of the repository's marketplace, and turns saving on.
func (u *user) installFromMarketplace(dir string) {
	u.t.Helper()
	market := u.Dir("market")
	for _, name := range []string{"plugin", ".claude-plugin"} {
		Must(u.t, os.CopyFS(filepath.Join(market, name), os.DirFS(filepath.Join(Repository(), name))))
	}
	u.run(dir, "claude", "plugin", "marketplace", "add", market)
	u.run(dir, "claude", "plugin", "install", "sessions@ccs")
	u.ccs("settings", "auto_save", "on")
}

func TestNothingFiresTwice(t *testing.T) {
	for _, ways := range []string{"hooks", "hooks plugin", "marketplace", "plugin marketplace"} {
		t.Run(ways, func(t *testing.T) {
			t.Parallel()
			u := newUser(t)
			dir := u.Dir("app")
			u.Full(dir, "The earlier one")
			for way := range strings.FieldsSeq(ways) {
				switch way {
				case "hooks":
					u.ccs("setup", "--hooks-only=true")
				case "plugin":
					u.ccs("setup", "--hooks-only=false")
				case "marketplace":
					u.installFromMarketplace(dir)
				}
			}
			u.ccs("settings", "start_context", "on")
			term := u.claude(dir).await("Last session here").say("hello there")
			Equal(t, strings.Count(term.screen(), "Last session here"), 1)
			Equal(t, strings.Count(u.awaitRequest("hello there"), "Last session here"), 1)
			u.eventually("a save", func() bool { return strings.Contains(u.archivedText(u.list()[0].ID), "hello there") })
			Contains(t, u.ccs("doctor"), "Nothing is wrong", "auto-save is on")
		})
	}
}
