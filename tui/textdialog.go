package tui

import (
	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"ccs/internal/render"
)

// textDialog is a dialog with text to read, such as an error or the help.
type textDialog struct {
	heading string
	// draw returns all the lines, for a given width.
	draw     func(frame) []string
	scroller scroller
	// overflows is set if some lines are out of view.
	overflows bool
}

func newMessage(heading, message string) *textDialog {
	return &textDialog{heading: heading, draw: func(f frame) []string { return wrapped(message, f.Plain, f.width) }}
}

func newHelp() *textDialog { return &textDialog{heading: "Keys", draw: helpLines} }

// helpLines lists the keys by group. If two columns fit, each group goes in the one that is shorter so far.
func helpLines(f frame) []string {
	const columnWidth = 36
	const footnote = "Click to pick, click twice for actions, and scroll with the wheel. ✗ marks a directory that is gone. " +
		"The percentage in a row is how full that session's context is."
	var left, right []string
	for _, group := range keyGroups() {
		if f.width >= 2*columnWidth && len(right) < len(left) {
			right = append(right, keyGroupLines(group, f)...)
		} else {
			left = append(left, keyGroupLines(group, f)...)
		}
	}
	lines := padLines(left, max(len(left), len(right)))
	for i := range right {
		lines[i] = render.Fit(lines[i], columnWidth) + right[i]
	}
	return append(lines, wrapped(footnote, f.Muted, f.width)...)
}

func keyGroupLines(group keyGroup, f frame) []string {
	const keyWidth = 8
	lines := []string{f.Heading.Render(group.name)}
	for _, b := range group.bindings {
		lines = append(lines, f.Strong.Render(render.Fit(b.Help().Key, keyWidth))+b.Help().Desc)
	}
	return append(lines, "")
}

func (d *textDialog) title() string { return d.heading }

func (d *textDialog) view(f frame) []string { return d.scroller.visibleLines(f.height) }

func (d *textDialog) hints() []key.Binding {
	return []key.Binding{onlyIf(d.overflows, bind("↑↓", "scroll")), withHelp(keys.back, "close")}
}

func (d *textDialog) update(msg tea.Msg, f frame) effect {
	switch msg.(type) {
	case openedMsg, resizedMsg:
		d.scroller.lines = d.draw(f)
		d.overflows = len(d.scroller.lines) > f.height
	}
	d.scroller.handleMovement(msg, f.height)
	return effect{close: pressed(msg, keys.back, keys.accept, keys.quit, keys.help)}
}
