package tui

import (
	"path/filepath"
	"testing"
	"time"

	"ccs/demo"
	. "ccs/internal/fixture"
)

func TestTheAppOffersOtherAgentsAndThenFollowsThem(t *testing.T) {
	w := New(t)
	dataDir := filepath.Join(w.Root, ".codex")
	rollout := demo.NewRollout(1, "/code/api", time.Now()).Prompt("Mend the retry").Reply("Done.")
	Must(t, rollout.Write(dataDir))
	d := drive(t, w).sees("Show other agents' sessions too?").press("y").sees("Mend the retry", "codex")
	Must(t, demo.NewRollout(2, "/code/api", time.Now()).Prompt("Raise the cap").Reply("Done.").Write(dataDir))
	d.sees("Raise the cap")
}
