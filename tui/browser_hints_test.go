package tui

import (
	"strings"
	"testing"

	. "ccs/internal/fixture"
)

// footer is the status line, with no notice in the way.
func (d *driver) footer() string {
	d.model.notice = ""
	screen := d.screen()
	return strings.TrimSpace(screen[strings.LastIndex(screen, "\n"):])
}

func TestTheFooterHasTheKeysThatMatterNow(t *testing.T) {
	w := New(t)
	w.Add(w.Session(w.Dir("app")).Prompt("Clean the build").Reply("It is clean."))
	d := drive(t, w).resize(80, 24)
	Equal(t, d.footer(), "enter actions  o resume  v read  / search  tab pane  m move  ? help  q quit")
	Equal(t, d.press("tab").footer(), "↑↓ scroll  o resume  v read  enter actions  tab pane  / search  ? help  q quit")
	Equal(t, d.press("tab", "g").footer(), "enter sessions  S stats  / search  ? help  q quit")
	Equal(t, d.press("G").footer(), "enter sessions  m move  H hide  S stats  / search  ? help  q quit")
	Equal(t, d.press("enter", "space").footer(), "enter actions  space select  a all  esc deselect  d delete  ? help  q quit")

	Lacks(t, d.press("esc", "v").sees("It is clean.").footer(), "matches")
	Contains(t, d.press("/", "clean", "enter").footer(), "n/N matches")
	d.press("q", "b").sees("No backups")
	Equal(t, d.footer(), "esc back")

	d.press("esc", "/", "zebra", "enter").sees("Nothing matches")
	Equal(t, d.footer(), "/ search  esc clear  tab pane  ? help  q quit")
	d.press("esc").sees("Clean the build").press("d", "y").sees("Deleted").stopsSeeing("It is clean.")
	d.until("the key to undo", func() bool { return strings.Contains(d.footer(), "u undo") })
	Lacks(t, d.footer(), "resume")
}

func TestTheFooterOffersToMarkAnUnfinishedSession(t *testing.T) {
	w := New(t)
	w.Add(w.Session(w.Dir("app")).Prompt("Clean the build").Reply("Shall I remove the cache too?"))
	Contains(t, drive(t, w).resize(80, 24).footer(), "x done")
}

func TestTheHelpIsWholeAt80Columns(t *testing.T) {
	d := drive(t, New(t)).resize(80, 70).press("?")
	for _, group := range keyGroups() {
		for _, b := range group.bindings {
			Contains(t, d.screen(), b.Help().Desc)
		}
	}
}

func TestASessionWithTheWordComesBeforeATitleWithItsLetters(t *testing.T) {
	w := New(t)
	w.Add(w.Session(w.Dir("app")).Prompt("Why do the tests fail").Reply("Two writers race for the lock."))
	w.Add(w.Session(w.Dir("app")).Prompt("Read a config entry").Reply("Done."))
	d := drive(t, w).press("/", "race").sees("Two writers race", "Read a config entry")
	Equal(t, d.browser().list.rows[0].Title, "Why do the tests fail")
}
