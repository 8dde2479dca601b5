package tui

import (
	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"

	"ccs/internal/render"
)

// textField is one line of typed text.
type textField struct{ textinput.Model }

func newTextField(value, placeholder string) textField {
	t := textField{Model: textinput.New()}
	t.Prompt = ""
	t.Placeholder = placeholder
	t.CharLimit = 4096
	t.KeyMap.Paste.SetEnabled(false) // It would read the clipboard of the wrong machine over SSH.
	t.SetStyles(textinput.Styles{})
	t.set(value)
	t.Focus()
	return t
}

// set replaces the text, and puts the cursor at its end.
func (t *textField) set(value string) {
	t.SetValue(value)
	t.CursorEnd()
}

// edit applies a key or a paste, and reports whether that changed the text.
func (t *textField) edit(msg tea.Msg) bool {
	before := t.Value()
	switch msg.(type) {
	case tea.KeyPressMsg, tea.PasteMsg:
		t.Model, _ = t.Update(msg) // Its only command blinks the cursor.
	}
	return t.Value() != before
}

// view draws the text and the cursor. It scrolls by cells, since textinput scrolls by characters and overflows with wide ones.
func (t *textField) view(width int, f frame) string {
	runes := []rune(t.Value())
	before := render.Line(string(runes[:t.Position()]))
	underCursor, after := " ", ""
	if rest := runes[t.Position():]; len(rest) > 0 {
		underCursor = render.Line(string(rest[:1]))
		after = render.Line(string(rest[1:]))
	}
	if len(runes) == 0 {
		after = f.Muted.Render(t.Placeholder)
	}
	const cellsForCursor = 3
	return render.Cut(render.CutLeft(before, width-cellsForCursor)+f.Plain.Reverse(true).Render(underCursor)+after, width)
}
