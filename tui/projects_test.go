package tui

import (
	"path/filepath"
	"testing"
	"time"

	. "ccs/internal/fixture"
)

func repositoryWorld(t *testing.T) *World {
	w := New(t)
	api := w.Checkout("code/api", "main", "")
	w.Add(w.Session(w.Dir("code/shop")).Prompt("Stock the shelves").Reply("Done."))
	w.Add(w.Session(filepath.Join(api, ".worktrees", "topic")).Prompt("Paginate the orders").Reply("Done."))
	w.Add(w.Session(api).Prompt("Rotate the logs").Reply("Done."))
	return w
}

func TestWorktreesUnfoldBelowTheirRepository(t *testing.T) {
	d := drive(t, repositoryWorld(t)).sees("Stock the shelves")
	d.press("left", "j").sees("Sessions in ~/code/api", "2 by age", "api ▸")
	d.press("space").sees("api ▾", "(main)", "✗ topic")
	d.press("j", "j").sees("1 by age", "Paginate the orders")
	d.press("space").sees("api ▸", "2 by age")
}

func TestAHiddenProjectIsFoundAndShownAgain(t *testing.T) {
	d := drive(t, repositoryWorld(t)).sees("Stock the shelves")
	d.press("left", "G", "H").sees("Hid ~/code/shop", "2 by age")
	Lacks(t, d.screen(), "Stock the shelves")
	d.press("/", "s", "h", "e", "l", "v", "e", "s").sees("Stock the shelves")
	Lacks(t, d.screen(), "api ▸")
	d.press("esc", "left", "G", "space", "j").sees("Sessions in ~/code/shop")
	d.press("H").sees("Showing ~/code/shop again", "3 by age")
}

func TestASearchWithManyHitsShowsOnlyTheirProjects(t *testing.T) {
	w := repositoryWorld(t)
	for range maxHits + 1 {
		w.Add(w.Session("/code/zoo").Prompt("Feed the animals").Reply("The zebra has eaten."))
	}
	d := drive(t, w).sees("shop")
	d.press("/", "z", "e", "b", "r", "a").sees("60+")
	Lacks(t, d.screen(), "shop", " api ")
}

func TestNeedsMeHasTheWaitingSessionFirst(t *testing.T) {
	w := repositoryWorld(t)
	waiting := w.Add(w.Session("/code/old").Prompt("Drop the table").Reply("Checking."))
	w.Add(w.Session("/code/new").Prompt("Name the module").Reply("Which name do you prefer?"))
	w.RegisterWaiting(waiting.ID, "permission prompt", time.Now())
	d := drive(t, w).sees("5 by age")
	d.press("left", "g").sees("Sessions that need me", "2 by age", "0 Drop the table")
}
