package tui

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"ccs/internal/app"
	. "ccs/internal/fixture"
)

func TestEveryPromptAndEveryCallReachesTheReader(t *testing.T) {
	w := New(t)
	s := w.AddTangled(2)
	d := drive(t, w).press("v").sees("Turn 1:")
	r := d.model.layers[len(d.model.layers)-1].(*reader)

	// Each page gets a window of its own, so that nothing but the page can bring a call and its result together.
	var shown strings.Builder
	for page := (app.Page{Size: 1}); page.To < page.Size; {
		var err error
		page, err = r.readPage(page.To, forward)
		Must(t, err)
		r.window = window{unfoldAll: true}
		r.window.addPage(page)
		r.window.layOut("/code", frame{Theme: d.model.screen.Theme, width: maxTextWidth})
		for _, line := range r.window.lines {
			shown.WriteString(strings.TrimPrefix(ansi.Strip(line), "  ") + "\n")
		}
	}
	s.Check(t, shown.String(), true)
}

func TestTheExportMenuHasTheOptionsOfTheCommand(t *testing.T) {
	w := New(t)
	w.Add(w.Session("/Users/ada").Title("Parts").Prompt("One").Reply("Yes").Prompt("Two").Bash("make", "").Reply("In /Users/ada/x"))
	output := filepath.Join(w.Dir("out"), "part.md")
	d := drive(t, w).resize(80, 24).press("e", "t", "two", "enter").sees("is not a range")
	d.press("2", "enter", "c", "r").sees("Turns: 2 to 2", "[x] Leave out", "[x] Keep")
	d.press("m", "ctrl+u", output, "enter").sees("Wrote")
	written := w.Read(output)
	Contains(t, written, "(turn 2)", "In /Users/ada/x")
	Lacks(t, written, "(turn 1)", "**Bash**")
}
