package tui

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"

	"ccs/demo"
	. "ccs/internal/fixture"
)

func TestItOpensOnTheCurrentDirectorysProject(t *testing.T) {
	w := demoWorld(t)
	t.Chdir(w.Dir("code/storefront"))
	d := drive(t, w).sees("Sessions in ~/code/storefront", "2 by age", "✗ invoicing", "follows the system setting")
	Lacks(t, d.screen(), "pagination")
	d.press("left", "g", "j").sees("12 by age")
}

func TestEmptyAndContinuedSessionsShowOnRequest(t *testing.T) {
	w := New(t)
	old := w.Session("/code").Prompt("Plan the importer").Reply("A draft")
	w.Add(w.Session("/code").Meta("mode", `"mode":"normal"`))
	successor := w.Add(w.Session("/code").Prompt("Build it").Reply("Built"))
	w.Add(old.ContinuedIn(successor.ID))
	d := drive(t, w).sees("1 by age", "Build it")
	d.press(".").sees("3 by age", "(no messages)", "Plan the importer continued")
	d.press("G").sees("Went on as " + successor.ID[:8])
	d.press("enter").sees("Resume").press("enter").sees("It went on elsewhere", "Resume "+successor.ID[:8]).press("esc")
	d.press(".", ".").sees("1 by age")
}

func TestSortAndHide(t *testing.T) {
	d := drive(t, demoWorld(t)).sees("v2.4.0 sdk")
	d.press(".", ".").sees("11 by age").stopsSeeing("v2.4.0")
	Equal(t, d.press("s").sees("by size").currentTitle(), "Fix the flaky websocket reconnect test")
	d.press("s").sees("by tokens", "k tok")
}

func TestFilterMatchesTitleIDPathAndBranch(t *testing.T) {
	d := drive(t, demoWorld(t))
	for query, want := range map[string]string{
		"pgntion":                   "Fix the off-by-one in pagination",
		"d5b117":                    "Upgrade to Postgres 17",
		filepath.Join("code", "文档"): "翻译安装指南 📚",
		"PDF-EXP":                   "Export invoices as PDF",
		"api queue":                 "Choose a job queue",
	} {
		// The second enter is typed ahead of the matches, and must act on them.
		d.press("/", query, "enter", "enter").sees("Copy the resume command")
		Equal(t, d.currentTitle(), want)
		d.press("esc", "esc").sees("12 by age")
	}
	d.press("/", "zzzz").sees("Nothing matches")
}

func TestFullTextHitsOpenAtTheirMatch(t *testing.T) {
	d := drive(t, demoWorld(t)).press("/", "libpango").sees("1 by relevance", "match in tool output").fitsEverySize()
	Equal(t, d.currentTitle(), "Export invoices as PDF")
	d.press("enter", "v").sees("▌     OSError: cannot load library")
	d.press("esc", "esc")
	d.press("/", "queue for bakground jobs").sees("tried “background”")
	Equal(t, d.currentTitle(), "Choose a job queue")
}

func TestAHitInASavedOutputOpensThere(t *testing.T) {
	d := drive(t, demoWorld(t)).press("/", "abnormal closure").sees("match in tool output")
	d.press("enter", "v").sees("websocket: close 1006", "n/N").stopsSeeing("Projects")
}

func TestAProjectsOwnHitsAreNotCrowdedOut(t *testing.T) {
	w := New(t)
	for i := range maxHits + 1 {
		w.Add(demo.New(uint64(i+2), "/code/busy", time.Now()).Prompt("Hello").Reply("A needle.").Title("Busy"))
	}
	w.Add(demo.New(1, "/code/quiet", time.Now().Add(-time.Hour)).Prompt("Hello").Bash("ls", "a needle").Title("The old fix"))
	d := drive(t, w).press("/", "needle").sees("60+ by relevance", " 62 ", " 61 ", " 1 ")
	Lacks(t, d.screen(), " 0+ ")
	d.press("enter", "left", "G").sees("The old fix", "1 by relevance")
	d.press("up").sees("60+ by relevance").stopsSeeing("The old fix")
	// The index cannot confirm a phrase, so a project whose sessions were not read has no count.
	drive(t, w).press("/", `"a needle"`).sees("60+ by relevance", " 60+ ", " ? ")
}

func TestStatistics(t *testing.T) {
	d := drive(t, demoWorld(t)).press("S").sees("12 sessions", "Activity", "Repository").fitsEverySize()
	d.press("s", "s").sees("Week of")
	d.press("tab").sees("last 30 days")
	d.press("tab").sees("7 sessions")
}

func TestTheCursorStaysOnItsSessionAsTheDiskChanges(t *testing.T) {
	d := drive(t, demoWorld(t)).press("j", "j")
	before := d.currentTitle()
	fresh := d.Add(demo.New(99, "/elsewhere", time.Now()).Prompt("A brand new one"))
	d.Register(fresh.ID, "")
	Equal(t, d.press("r").sees("A brand new one ● running busy").currentTitle(), before)
}

func TestMoveCompletesForecastsAndCanBeUndone(t *testing.T) {
	d := drive(t, demoWorld(t))
	before := d.Tree()
	d.press("m").sees("~/code/storefront")
	d.press("/nope").sees("nope does not exist")
	d.press("ctrl+u", "~/code/bil", "tab").sees("~/code/billing" + string(filepath.Separator))
	d.sees("Would move", "1 line of prompt history").fitsEverySize()
	d.press("enter").sees("Moved", "billing · main")
	Equal(t, d.currentTitle(), "Fix the off-by-one in pagination")
	d.press("u").sees("Undid")
	Equal(t, d.Tree().Diff(before), "")
	d.press("u").sees("nothing to undo")
}

func TestResumeOffersToMoveASessionWhoseDirectoryIsGone(t *testing.T) {
	d := drive(t, demoWorld(t)).press("enter", "enter").sees("claude is not on PATH")
	d.press("esc")
	for _, name := range []string{"claude", "claude.exe"} {
		Must(t, os.WriteFile(filepath.Join(d.Dir("bin"), name), nil, 0o700))
	}
	d.press("/", "pdf", "enter", "enter", "down", "enter").sees("no longer exists. Where is it now?")
	d.press("~/code/billing", "enter").until("the launch", func() bool { return d.model.chosen != nil })
	Equal(t, d.model.chosen.Dir, d.Dir("code/billing"))
	Equal(t, d.model.chosen.Args[3], "--dangerously-skip-permissions")
}

func TestTheMouse(t *testing.T) {
	d := drive(t, demoWorld(t))
	d.send(tea.MouseWheelMsg{X: 40, Y: 5, Button: tea.MouseWheelDown})
	Equal(t, d.currentTitle(), "Rate-limit the login endpoint")
	d.click("✗ invoicing").sees("invoicing (gone)")
	d.click("Fix one-cent")
	d.click("1 Fix one-cent") // The second click on a row opens its menu.
	// A cd to the missing directory would fail.
	d.click("Copy the resume").sees("Copied: ").sees(" ccs resume dfdb3ce9")
}

func TestEverySizeFitsWithHostileText(t *testing.T) {
	w := demoWorld(t)
	const hostile = "👨‍👩‍👧 ❤️ 👍🏽 1️⃣ 日本語\x1b[2J\x1b]52;c;eA==\a\r\u009b\t"
	s := demo.New(99, "/a\n"+hostile, time.Now())
	s.Branch = hostile
	s.Prompt(hostile + strings.Repeat("長", 90))
	s.Bash(hostile, hostile)
	s.Reply("# " + hostile + "\n```\n" + hostile + "\n```\n&#27;[2J")
	w.Add(s)
	d := drive(t, w).sees("Bash").fitsEverySize()
	Lacks(t, d.model.draw(), "\x1b[2J", "\x1b]52", "\r", "\u009b", "\t")
	for _, key := range []string{"tab", "tab", "tab", "enter", "esc", "?", "esc", "/", strings.Repeat("長", 40)} {
		d.press(key).fitsEverySize()
	}
}

func TestAnEmptyDataDirSaysWhatToDo(t *testing.T) {
	d := drive(t, New(t)).sees("No sessions in", "ccs demo")
	d.press("enter", "m", "j", "s", "G").fitsEverySize()
}

func BenchmarkKeyToFrame(b *testing.B) {
	w := New(b)
	Must(b, demo.Generate(w.Home, demo.Options{Seed: 1, Now: time.Now(), Workspace: "/code", Sessions: 20000, Bytes: 1}))
	d := drive(b, w).resize(200, 50)
	for _, keys := range [][]string{{"j"}, {"s"}, {"."}, {"/", "f", "esc"}} {
		b.Run(strings.Join(keys, ""), func(b *testing.B) {
			for b.Loop() {
				d.press(keys...).model.View()
			}
		})
	}
}
