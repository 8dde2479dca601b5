package tui

import (
	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"ccs/internal/render"
)

// page is a dialog of text to read.
type page struct {
	name  string
	write func(frame) []string
	scroller
}

func newMessage(title, text string) *page {
	return &page{name: title, write: func(f frame) []string { return wrapped(text, f.Plain, f.width) }}
}

func newHelp() *page {
	return &page{name: "Keys", write: func(f frame) []string {
		const keyWidth, columnWidth = 8, 36
		var columns [2][]string
		for _, group := range keyGroups() {
			column := &columns[0]
			if f.width >= 2*columnWidth && len(columns[1]) < len(columns[0]) {
				column = &columns[1]
			}
			*column = append(*column, f.Heading.Render(group.name))
			for _, b := range group.bindings {
				*column = append(*column, f.Strong.Render(render.Fit(b.Help().Key, keyWidth))+b.Help().Desc)
			}
			*column = append(*column, "")
		}
		lines := padLines(columns[0], max(len(columns[0]), len(columns[1])))
		for i, right := range columns[1] {
			lines[i] = render.Fit(lines[i], columnWidth) + right
		}
		return append(lines, wrapped("Click to pick, click twice for actions, and scroll with the wheel. ✗ marks a directory that no longer exists.", f.Muted, f.width)...)
	}}
}

func (p *page) title() string         { return p.name }
func (p *page) view(f frame) []string { return p.scroller.view(f.height) }

func (p *page) hints() []key.Binding {
	return []key.Binding{bind("↑↓", "scroll"), as(keys.back, "close")}
}

func (p *page) update(msg tea.Msg, f frame) effect {
	switch msg.(type) {
	case openedMsg, resizedMsg:
		p.lines = p.write(f)
	}
	p.follow(msg, f.height)
	return effect{close: pressed(msg, keys.back, keys.accept, keys.quit, keys.help)}
}

// choice is one line of a menu. Its key picks it at once.
type choice struct {
	key   key.Binding
	label string
	do    func() effect
}

// menu is a dialog that offers choices, under some text.
type menu struct {
	name, text string
	choices    []choice
	cursor
}

func (m *menu) title() string { return m.name }

func (m *menu) hints() []key.Binding {
	return []key.Binding{bind("↑↓", "pick"), as(keys.accept, "choose"), as(keys.back, "cancel")}
}

// intro gives way to the choices in a short window.
func (m *menu) intro(f frame) []string {
	room := f.height - min(len(m.choices), 3) - 1
	if m.text == "" || room < 1 {
		return nil
	}
	lines := wrapped(m.text, f.Plain, f.width)
	return append(lines[:min(len(lines), room)], "")
}

func (m *menu) view(f frame) []string {
	lines := m.intro(f)
	for i := range m.visible(len(m.choices), f.height-len(lines)) {
		label := m.choices[i].label
		if i == m.at {
			label = f.Strong.Render(label)
		}
		lines = append(lines, cursorRow(spread(" "+label, " "+f.Muted.Render(m.choices[i].key.Help().Key)+" ", f.width-1), i == m.at, f))
	}
	return lines
}

func (m *menu) update(msg tea.Msg, f frame) effect {
	intro := len(m.intro(f))
	if click, ok := msg.(tea.MouseClickMsg); ok {
		if row := m.top + click.Y - intro; click.Y >= intro && click.Y < f.height && row < len(m.choices) {
			return m.choose(row)
		}
	}
	for i, c := range m.choices {
		if pressed(msg, c.key) {
			return m.choose(i)
		}
	}
	if pressed(msg, keys.accept) {
		return m.choose(m.at)
	}
	m.follow(msg, len(m.choices), f.height-intro)
	return effect{close: pressed(msg, keys.back, keys.quit)}
}

func (m *menu) choose(i int) effect {
	e := m.choices[i].do()
	e.close = true
	return e
}

// confirm asks before doing something. Cancel is first, so a stray enter does nothing.
func confirm(title, text, verb string, do func() effect) effect {
	return effect{open: &menu{name: title, text: text, choices: []choice{
		{bind("n", ""), "Cancel", func() effect { return effect{} }},
		{bind("y", ""), verb, do},
	}}}
}
