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
	d.press("left", "g").sees("12 by age")
}

func TestSortAndHide(t *testing.T) {
	d := drive(t, demoWorld(t)).sees("v2.4.0 sdk")
	d.press(".").sees("11 by age").loses("v2.4.0")
	Equal(t, d.press("s").sees("by size").current(), "Fix the flaky websocket reconnect test")
	d.press("s").sees("by tokens", "k tok")
}

func TestFilterMatchesTitleIDPathAndBranch(t *testing.T) {
	d := drive(t, demoWorld(t))
	for query, want := range map[string]string{
		"pgntion": "Fix the off-by-one in pagination", "d5b117": "Upgrade to Postgres 17", filepath.Join("code", "文档"): "翻译安装指南 📚",
		"PDF-EXP": "Export invoices as PDF", "api queue": "Choose a job queue",
	} {
		// The second enter is typed ahead of the matches, and must act on them.
		d.press("/", query, "enter", "enter").sees("Copy the resume command")
		Equal(t, d.current(), want)
		d.press("esc", "esc").sees("12 by age")
	}
	d.press("/", "zzzz").sees("Nothing matches")
}

func TestFullTextHitsOpenAtTheirMatch(t *testing.T) {
	d := drive(t, demoWorld(t)).press("/", "libpango").sees("1 by relevance", "match in tool output").fits()
	Equal(t, d.current(), "Export invoices as PDF")
	d.press("enter", "v").sees("▌     OSError: cannot load library").press("esc", "esc")
	d.press("/", "queue for bakground jobs").sees("tried “background”")
	Equal(t, d.current(), "Choose a job queue")
}

func TestAHitInASavedOutputOpensThere(t *testing.T) {
	drive(t, demoWorld(t)).press("/", "abnormal closure").sees("match in tool output").press("enter", "v").sees("websocket: close 1006", "n/N").loses("Projects")
}

func TestAProjectsOwnHitsAreNotCrowdedOut(t *testing.T) {
	w := New(t)
	for i := range mostHits + 1 {
		w.Add(demo.New(uint64(i+2), "/code/busy", time.Now()).Prompt("Hello").Reply("A needle.").Title("Busy"))
	}
	w.Add(demo.New(1, "/code/quiet", time.Now().Add(-time.Hour)).Prompt("Hello").Bash("ls", "needle").Title("The old fix"))
	d := drive(t, w).press("/", "needle").sees("60+ by relevance", " 0+ ").press("enter", "left", "G").sees("The old fix", "1 by relevance")
	d.press("up").sees("60+ by relevance").loses("The old fix")
}

func TestStatistics(t *testing.T) {
	d := drive(t, demoWorld(t)).press("S").sees("12 sessions", "Activity", "~/code/api").fits()
	d.press("tab").sees("last 30 days").press("tab").sees("7 sessions")
}

func TestTheCursorStaysOnItsSessionAsTheDiskChanges(t *testing.T) {
	d := drive(t, demoWorld(t)).press("j", "j")
	before := d.current()
	fresh := d.Add(demo.New(99, "/elsewhere", time.Now()).Prompt("A brand new one"))
	d.Register(fresh.ID, "")
	Equal(t, d.press("r").sees("A brand new one ● running busy").current(), before)
}

func TestMoveCompletesForecastsAndCanBeUndone(t *testing.T) {
	d := drive(t, demoWorld(t))
	before := d.Tree()
	d.press("m").sees("~/code/storefront").press("/nope").sees("nope does not exist")
	d.press("ctrl+u", "~/code/bil", "tab").sees("~/code/billing"+string(filepath.Separator), "Would move", "1 line of prompt history").fits()
	d.press("enter").sees("Moved", "billing · main")
	Equal(t, d.current(), "Fix the off-by-one in pagination")
	d.press("u").sees("Undid")
	Equal(t, d.Tree().Diff(before), "")
	d.press("u").sees("nothing to undo")
}

func TestResumeOffersToMoveASessionWhoseDirectoryIsGone(t *testing.T) {
	d := drive(t, demoWorld(t)).press("enter", "enter").sees("claude is not on PATH").press("esc")
	for _, name := range []string{"claude", "claude.exe"} {
		Must(t, os.WriteFile(filepath.Join(d.Dir("bin"), name), nil, 0o700))
	}
	d.press("/", "pdf", "enter", "enter", "down", "enter").sees("no longer exists. Where is it now?")
	d.press("~/code/billing", "enter").until("the launch", func() bool { return d.m.chosen != nil })
	Equal(t, d.m.chosen.Dir, d.Dir("code/billing"))
	Equal(t, d.m.chosen.Args[3], "--dangerously-skip-permissions")
}

func TestTheMouse(t *testing.T) {
	d := drive(t, demoWorld(t))
	click := func(text string) *driver {
		for y, line := range strings.Split(d.screen(), "\n") {
			if before, _, found := strings.Cut(line, text); found {
				return d.send(tea.MouseClickMsg{X: len([]rune(before)), Y: y, Button: tea.MouseLeft})
			}
		}
		t.Fatalf("%q is not on the screen", text)
		return nil
	}
	d.send(tea.MouseWheelMsg{X: 40, Y: 5, Button: tea.MouseWheelDown})
	Equal(t, d.current(), "Rate-limit the login endpoint")
	click("✗ invoicing").sees("invoicing (gone)")
	click("Fix one-cent")
	click("1 Fix one-cent")
	click("Copy the resume").sees("Copied: cd ")
}

func TestEverySizeFitsWithHostileText(t *testing.T) {
	w := demoWorld(t)
	const hostile = "👨‍👩‍👧 ❤️ 👍🏽 1️⃣ 日本語\x1b[2J\x1b]52;c;eA==\a\r\u009b\t"
	s := demo.New(99, "/a\n"+hostile, time.Now())
	s.Branch = hostile
	w.Add(s.Prompt(hostile+strings.Repeat("長", 90)).Bash(hostile, hostile).Reply("# " + hostile + "\n```\n" + hostile + "\n```\n&#27;[2J"))
	d := drive(t, w).sees("Bash").fits()
	Lacks(t, d.m.draw(), "\x1b[2J", "\x1b]52", "\r", "\u009b", "\t")
	for _, key := range []string{"tab", "tab", "tab", "enter", "esc", "?", "esc", "/", strings.Repeat("長", 40)} {
		d.press(key).fits()
	}
}

func TestAnEmptyDataDirSaysWhatToDo(t *testing.T) {
	drive(t, New(t)).sees("No sessions in", "ccs demo").press("enter", "m", "j", "s", "G").fits()
}

func BenchmarkKeyToFrame(b *testing.B) {
	w := New(b)
	Must(b, demo.Generate(w.Home, demo.Options{Seed: 1, Now: time.Now(), Workspace: "/code", Sessions: 20000, Bytes: 1}))
	d := drive(b, w).resize(200, 50)
	for _, keys := range [][]string{{"j"}, {"s"}, {"."}, {"/", "f", "esc"}} {
		b.Run(strings.Join(keys, ""), func(b *testing.B) {
			for b.Loop() {
				d.press(keys...).m.View()
			}
		})
	}
}
