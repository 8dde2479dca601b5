package tui

import (
	"slices"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"ccs/internal/app"
	"ccs/internal/changes"
	"ccs/internal/render"
	"ccs/internal/wording"
	"ccs/sessions"
)

// diffScreen shows what a session changed: a table of the files, and then each file's diff.
type diffScreen struct {
	env
	session *sessions.Session
	// set is nil until it has been loaded.
	set      *changes.Set
	scroller scroller
	// fileStarts has the line of each file's heading.
	fileStarts []int
}

type diffLoadedMsg struct {
	screen *diffScreen
	set    changes.Set
	err    error
}

func (d *diffScreen) hints() []key.Binding {
	if len(d.fileStarts) == 0 {
		return []key.Binding{keys.back}
	}
	return []key.Binding{
		bind("↑↓", "scroll"), bind("[ ]", "files"), withHelp(keys.copyCommand, "copy the patch"), withHelp(keys.back, "back"),
	}
}

func (d *diffScreen) load() tea.Msg {
	set, err := d.app.Diff(d.ctx, d.caller, app.DiffRequest{Session: d.session})
	return diffLoadedMsg{screen: d, set: set, err: err}
}

func (d *diffScreen) update(msg tea.Msg, f frame) effect {
	switch msg := msg.(type) {
	case openedMsg:
		return effect{cmd: d.load}
	case diffLoadedMsg:
		if msg.screen != d {
			return effect{}
		}
		if msg.err != nil {
			return effect{close: true, err: msg.err}
		}
		d.set = &msg.set
		d.layOut(f)
	case resizedMsg:
		d.layOut(f)
	}
	switch {
	case pressed(msg, keys.nextPrompt):
		if next, _ := slices.BinarySearch(d.fileStarts, d.scroller.top+1); next < len(d.fileStarts) {
			d.scroller.top = d.fileStarts[next]
		}
	case pressed(msg, keys.previousPrompt):
		earlier, _ := slices.BinarySearch(d.fileStarts, d.scroller.top)
		d.scroller.top = 0
		if earlier > 0 {
			d.scroller.top = d.fileStarts[earlier-1]
		}
	case pressed(msg, keys.toggle): // Space pages down, as in a pager.
		msg = tea.KeyPressMsg{Code: tea.KeyPgDown}
	case pressed(msg, keys.copyCommand, keys.yank) && len(d.fileStarts) > 0:
		copied := copyText(d.set.Patch())
		copied.notice = "Copied the patch: " + wording.DiffTotals(*d.set)
		return copied
	}
	d.scroller.handleMovement(msg, f.insideBorder().height)
	return effect{close: pressed(msg, keys.back, keys.quit, keys.diff)}
}

// layOut turns the changes into lines for the frame's width.
func (d *diffScreen) layOut(f frame) {
	if d.set == nil {
		return
	}
	width := max(f.insideBorder().width-2, 1) // This leaves a margin on each side.
	var lines []string
	add := func(line string) {
		if len(line) <= width || render.Width(line) <= width {
			lines = append(lines, line)
			return
		}
		lines = append(lines, render.Wrap(line, width)...)
	}
	if len(d.set.Files) > 0 {
		for _, line := range wording.DiffStat(*d.set, f.Theme, width) {
			add(line)
		}
	}
	for _, note := range wording.DiffNotes(*d.set) {
		lines = append(lines, wrapped(note, f.Muted, width)...)
	}
	d.fileStarts = nil
	for _, file := range d.set.Files {
		add("")
		d.fileStarts = append(d.fileStarts, len(lines))
		add(f.Heading.Render(render.Line(file.Path)) + "  " + f.Muted.Render(wording.DiffMarks(file)))
		for _, line := range file.Body() {
			add(wording.DiffLine(line, f.Theme))
		}
	}
	d.scroller.lines = render.Indent(lines, " ", " ")
}

func (d *diffScreen) view(f frame) []string {
	height := f.insideBorder().height
	border := box{title: "Diff of " + render.Line(d.session.Title), footer: d.scroller.percentage(height), focused: true}
	if d.set == nil {
		return border.draw(paragraph("\nReading the edits…", f.Muted, f.width), f)
	}
	return border.draw(d.scroller.visibleLines(height), f)
}
