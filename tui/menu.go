package tui

import (
	"strconv"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"
)

// choice is one line of a menu. Its key, if it has one, chooses it at once.
type choice struct {
	key   key.Binding
	label string
	do    func() effect
	// refused is set if it only says why it cannot be done. Its key does that, and a menu leaves it out.
	refused bool
}

// numberKey returns the key 1 for a menu's first choice, and so on to 9. Later choices get no key.
func numberKey(index int) key.Binding {
	if index >= 9 {
		return key.Binding{}
	}
	return bind(strconv.Itoa(index+1), "")
}

// menu is a dialog that offers choices, under an optional intro.
type menu struct {
	heading, intro string
	choices        []choice
	cursor         cursor
}

func (m *menu) title() string { return m.heading }

func (m *menu) hints() []key.Binding {
	return []key.Binding{bind("↑↓", "pick"), withHelp(keys.accept, "choose"), withHelp(keys.back, "cancel")}
}

// introLines returns the intro and a blank line. In a short window the intro is cut, so that a few choices still show.
func (m *menu) introLines(f frame) []string {
	const minVisibleChoices = 3
	maxLines := f.height - min(len(m.choices), minVisibleChoices) - 1
	if m.intro == "" || maxLines < 1 {
		return nil
	}
	lines := wrapped(m.intro, f.Plain, f.width)
	return append(lines[:min(len(lines), maxLines)], "")
}

func (m *menu) view(f frame) []string {
	lines := m.introLines(f)
	for i := range m.cursor.visibleRows(len(m.choices), f.height-len(lines)) {
		isCurrent := i == m.cursor.index
		label := m.choices[i].label
		if isCurrent {
			label = f.Strong.Render(label)
		}
		shortcut := " " + f.Muted.Render(m.choices[i].key.Help().Key) + " "
		lines = append(lines, listRow(spread(" "+label, shortcut, f.width-1), isCurrent, f))
	}
	return lines
}

func (m *menu) update(msg tea.Msg, f frame) effect {
	introHeight := len(m.introLines(f))
	if click, ok := msg.(tea.MouseClickMsg); ok {
		index := m.cursor.top + click.Y - introHeight
		if click.Y >= introHeight && click.Y < f.height && index < len(m.choices) {
			return m.choose(index)
		}
	}
	for i, c := range m.choices {
		if pressed(msg, c.key) {
			return m.choose(i)
		}
	}
	if pressed(msg, keys.accept) {
		return m.choose(m.cursor.index)
	}
	m.cursor.handleMovement(msg, len(m.choices), f.height-introHeight)
	return effect{close: pressed(msg, keys.back, keys.quit)}
}

// choose carries out a choice, and closes the menu.
func (m *menu) choose(index int) effect {
	e := m.choices[index].do()
	e.close = true
	return e
}

// confirmYes is the index of the choice that goes ahead, in a menu from confirmMenu.
const confirmYes = 1

// confirmMenu asks before doing something. The cursor starts on Cancel, so a stray enter does nothing.
func confirmMenu(heading, question, verb string, do func() effect) *menu {
	return &menu{heading: heading, intro: question, choices: []choice{
		{key: bind("n", ""), label: "Cancel", do: func() effect { return effect{} }},
		{key: bind("y", ""), label: verb, do: do},
	}}
}

// confirm returns the effect that opens a confirmMenu.
func confirm(heading, question, verb string, do func() effect) effect {
	return effect{open: confirmMenu(heading, question, verb, do)}
}
