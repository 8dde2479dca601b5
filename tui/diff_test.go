package tui

import (
	"strings"
	"testing"

	. "ccs/internal/fixture"
)

func TestChangesAreShownAndTheReaderStepsThroughThem(t *testing.T) {
	w := New(t)
	filler := strings.Repeat("More words.\n\n", 60)
	w.Add(w.Session(w.Dir("code/shop")).Prompt("Raise the limit").Reply(filler).
		Edit("limits.go", "limit = 1\n", "1", "2\x1b[2J").Reply(filler).
		Bash("git commit -m 'Raise it'", "[main 1a2b3c4] Raise it\n 1 file changed").Reply(filler))
	d := drive(t, w).press("D").sees("Diff of", "1 file changed", "-limit = 1", "+limit = 2")
	d.fitsEverySize()
	d.press("esc", "v").sees("More words").press("}").sees("limits.go").press("}").sees("No more edits")
	d.press(")").sees("git commit").press(")").sees("No more commits").press("{").sees("limits.go")
	d.press("D").sees("+limit = 2")
}
