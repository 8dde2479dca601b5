package app_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"ccs/demo"
	"ccs/internal/app"
	"ccs/internal/blame"
	"ccs/internal/catalog"
	"ccs/internal/config"
	"ccs/internal/disk"
	. "ccs/internal/fixture"
	"ccs/sessions"
)

// threeAgents is a home with one session of each agent.
type threeAgents struct {
	*World
	t        *testing.T
	claudeID string
	codex    *demo.Rollout
	gemini   *demo.GeminiChat
}

func newThreeAgents(t *testing.T) threeAgents {
	w := threeAgents{World: New(t), t: t}
	at := time.Now().Add(-time.Hour)
	w.claudeID = w.Add(w.Session("/code/api").Prompt("Fix the parser").Reply("Done.")).ID
	w.codex = demo.NewRollout(1, "/code/api", at).Prompt("Fix the retry").Edit("retry.go", "old", "new").Reply("Done.")
	w.gemini = demo.NewGeminiChat(1, "/code/web", at)
	w.gemini.Prompt("Fix the timeout")
	w.gemini.Reply("Done.")
	w.write()
	return w
}

func (w threeAgents) codexDir() string { return filepath.Join(w.Root, ".codex") }

func (w threeAgents) write() {
	Must(w.t, w.codex.Write(w.codexDir()))
	Must(w.t, w.gemini.Write(filepath.Join(w.Root, ".gemini")))
}

// showing opens ccs anew, as a command does. Without names, the setting decides.
func (w threeAgents) showing(names string) *app.App {
	a := app.New(w.Home)
	w.t.Cleanup(a.Close)
	if names != "" {
		Must(w.t, a.ShowAgents(names))
	}
	return a
}

func (w threeAgents) snapshot(names string) catalog.Snapshot {
	a := w.showing(names)
	defer a.Close()
	snapshot, err := a.ShownSessions(w.t.Context(), nil)
	Must(w.t, err)
	return snapshot
}

func agentsOf(list []*sessions.Session) string {
	var names []string
	for _, s := range list {
		names = append(names, s.Agent())
	}
	slices.Sort(names)
	return strings.Join(names, " ")
}

func TestTheSettingAndTheFlagSayWhoseSessionsAreShown(t *testing.T) {
	w := newThreeAgents(t)
	for _, c := range []struct{ setting, flag, want string }{
		{want: "claude"},
		{flag: "ALL", want: "claude codex gemini"},
		{flag: " Gemini, codex", want: "codex gemini"},
		{setting: `agents = "codex"`, want: "codex"},
		{setting: `agents = ["Claude", "gemini"]`, want: "claude gemini"},
		{setting: `agents = "all"`, flag: "claude", want: "claude"},
		{setting: `agents = "nobody"`, want: "claude"},
	} {
		w.Write(config.File, c.setting)
		Equal(t, agentsOf(w.snapshot(c.flag).Sessions), c.want)
	}
	Fails(t, w.showing("").ShowAgents("codex,cursor"), `"cursor" is not an agent`)
	Fails(t, w.showing("").ShowAgents(""), "no agent is named")
}

func TestAChangeKnowsClaudesSessionsWhileTheyAreHidden(t *testing.T) {
	snapshot, err := newThreeAgents(t).showing("codex").Sessions(t.Context(), nil)
	Must(t, err)
	Equal(t, agentsOf(snapshot.Sessions), "claude codex")
}

func TestOtherAgentsSessionsAreReadAlikeInPiecesAndWhole(t *testing.T) {
	w := newThreeAgents(t)
	describe := func() (text string) {
		for _, s := range w.snapshot("codex,gemini").Sessions {
			text += fmt.Sprintln(s.ID, s.Title, s.Tokens, s.Spend, s.Files, s.Messages(), s.Facts.Read)
		}
		return text
	}
	subagent := w.codex.Subagent("Look around").Reply("Nothing.")
	Must(t, subagent.Write(w.codexDir()))
	before := describe()
	w.codex.Prompt("Again").Reply("Done again.")
	Must(t, subagent.Reply("Still nothing.").Write(w.codexDir()))
	prompt := w.gemini.Prompt("Again")
	w.gemini.Reply("Done again.").RewindTo(prompt)
	w.write()
	inPieces := describe()
	Equal(t, inPieces == before, false)
	Equal(t, strings.Count(inPieces, "\n"), 2)
	Must(t, os.RemoveAll(w.Path("ccs")))
	Equal(t, inPieces, describe())
}

func TestHidingAnAgentKeepsWhatIsCachedOfIt(t *testing.T) {
	w := newThreeAgents(t)
	index := func(names string) int {
		a := w.showing(names)
		defer a.Close()
		read, err := a.Index(t.Context(), w.snapshot(names), nil)
		Must(t, err)
		return read
	}
	Equal(t, index("all"), 3)
	Equal(t, index("claude"), 0)
	Equal(t, index("codex"), 0)
	Equal(t, index("all"), 0)

	edits := func(names string) disk.Stamp {
		_, err := blame.Ask(w.Home, blame.Question{}).Answer(t.Context(), w.snapshot(names))
		Must(t, err)
		files, _ := filepath.Glob(w.Path(blame.CacheDir + "/*"))
		Equal(t, len(files), 1)
		return disk.StampOf(files[0])
	}
	written := edits("all")
	Equal(t, edits("claude"), written)
	Equal(t, edits("all"), written)
}

func TestShortIDsDifferAndAreRefs(t *testing.T) {
	w := newThreeAgents(t)
	at := time.Now().Add(-time.Minute)
	for seed := range uint64(20) {
		Must(t, demo.NewRollout(seed+2, "/code/api", at).Prompt("At the same instant").Write(w.codexDir()))
	}
	list := w.snapshot("all").Sessions
	Equal(t, len(list), 23)
	a := w.showing("all")
	for _, s := range list {
		for _, ref := range []string{s.ShortID(), strings.ToUpper(s.ShortID()), a.Ref(s)} {
			found, err := a.Find(t.Context(), app.Caller{}, ref)
			Must(t, err)
			Equal(t, found.ID, s.ID)
		}
	}
}

func TestTheIDOfAHiddenAgentsSessionGetsAdvice(t *testing.T) {
	w := newThreeAgents(t)
	_, err := w.showing("").Find(t.Context(), app.Caller{}, w.codex.ID)
	Fails(t, err, "--agent codex", "ccs settings agents claude,codex")
	_, err = w.showing("gemini").Find(t.Context(), app.Caller{}, w.claudeID)
	Fails(t, err, "--agent claude")

	// A list shows a short id and a row number, and the next command is often typed without --agent.
	caller := app.Caller{Terminal: "one"}
	listed := w.snapshot("gemini").Sessions
	w.showing("gemini").RememberRows(caller, 0, listed)
	for _, ref := range []string{listed[0].ShortID(), "0"} {
		_, err = w.showing("").Find(t.Context(), caller, ref)
		Fails(t, err, "--agent gemini")
	}
}

func TestTheClientsVariablesAreHonouredAndABrokenDataDirHidesNothingElse(t *testing.T) {
	w := newThreeAgents(t)
	moved := filepath.Join(w.Dir("elsewhere"), "codex")
	Must(t, os.Rename(w.codexDir(), moved))
	t.Setenv("CODEX_HOME", moved)
	Equal(t, agentsOf(w.snapshot("all").Sessions), "claude codex gemini")

	Must(t, os.RemoveAll(filepath.Join(moved, "sessions")))
	Symlink(t, "sessions", filepath.Join(moved, "sessions"))
	snapshot := w.snapshot("all")
	Equal(t, agentsOf(snapshot.Sessions), "claude gemini")
	Contains(t, fmt.Sprint(snapshot.Problems), "Codex: ", moved)
}

func TestARolloutWithNothingReadableIsListedAsDamaged(t *testing.T) {
	w := newThreeAgents(t)
	Must(t, os.WriteFile(filepath.Join(w.codexDir(), w.codex.Path()), []byte("junk\n"), 0o600))
	listing, err := w.showing("codex").List(t.Context(), app.ListRequest{})
	Must(t, err)
	Equal(t, len(listing.Sessions), 1)
	Contains(t, listing.Sessions[0].Problem, "is damaged")
}

func TestOtherAgentsAreOfferedOnceEvenWithoutClaudeCode(t *testing.T) {
	w := newThreeAgents(t)
	Must(t, os.RemoveAll(w.Home.Dir))
	w.Home.Implicit = true
	a := w.showing("")
	Contains(t, a.WhyEmpty(), "--agent all")
	offer, _ := a.OfferAgents()
	Equal(t, offer.Agents.String(), "codex,gemini")
	Equal(t, disk.Exists(w.Home.Dir), false)

	Must(t, a.AcceptOffer(t.Context(), offer))
	Must(t, a.MarkOffered(offer))
	Equal(t, agentsOf(w.snapshot("").Sessions), "codex gemini")
	_, err := a.Set(t.Context(), app.SettingRequest{Key: "agents", Value: "claude"}, app.ChangeOptions{})
	Must(t, err)
	_, again := a.OfferAgents()
	Equal(t, again, false)
}
