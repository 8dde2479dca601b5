package tui

import (
	"strings"

	"charm.land/bubbles/v2/key"

	"ccs/internal/render"
)

// bind takes the keys as shown, what they do, and the keys as the terminal reports them.
func bind(shown, does string, reported ...string) key.Binding {
	if reported == nil {
		reported = []string{shown}
	}
	return key.NewBinding(key.WithKeys(reported...), key.WithHelp(shown, does))
}

// keys drives dispatch, the status line, the help and the README's table.
var keys = struct {
	up, down, pageUp, pageDown, first, last                         key.Binding
	nextPane, previousPane                                          key.Binding
	accept, back, filter, sort, hide                                key.Binding
	resume, resumeUnchecked, move, copyCommand                      key.Binding
	undo, rescan, help, quit                                        key.Binding
	read, fork, rename, export, remove                              key.Binding
	toggle, toggleAll, relink, backups, stats                       key.Binding
	nextMatch, previousMatch, nextPrompt, previousPrompt            key.Binding
	unfold, unfoldAll, subagents                                    key.Binding
	save, saveExpiring, tag, pin, settings, summarize, resumeAfresh key.Binding
	interrupt, suspend, complete                                    key.Binding
}{
	up:              bind("↑/k", "up", "up", "k", "ctrl+p"),
	down:            bind("↓/j", "down", "down", "j", "ctrl+n"),
	pageUp:          bind("pgup", "page up", "pgup", "ctrl+b", "ctrl+u"),
	pageDown:        bind("pgdn", "page down", "pgdown", "ctrl+f", "ctrl+d"),
	first:           bind("g", "first", "g", "home"),
	last:            bind("G", "last", "G", "end"),
	nextPane:        bind("tab/→", "next pane", "tab", "right", "l"),
	previousPane:    bind("←", "previous pane", "shift+tab", "left", "h"),
	accept:          bind("enter", "actions"),
	back:            bind("esc", "back"),
	filter:          bind("/", "search"),
	sort:            bind("s", "sort by age, size or tokens"),
	hide:            bind(".", "hide sdk and empty sessions"),
	resume:          bind("o", "resume"),
	resumeUnchecked: bind("!", "resume, skipping permissions"),
	move:            bind("m", "move"),
	copyCommand:     bind("c", "copy the resume command"),
	read:            bind("v", "read"),
	fork:            bind("f", "fork"),
	rename:          bind("R", "rename"),
	export:          bind("e", "export"),
	remove:          bind("d", "delete", "d", "delete"),
	toggle:          bind("space", "select"),
	toggleAll:       bind("a", "select all", "a", "ctrl+a"),
	relink:          bind("L", "relink missing directories"),
	backups:         bind("b", "backups"),
	stats:           bind("S", "statistics"),
	save:            bind("w", "save, or restore"),
	saveExpiring:    bind("W", "save all that would expire"),
	tag:             bind("t", "tag"),
	pin:             bind("p", "pin"),
	settings:        bind(",", "settings"),
	summarize:       bind("A", "summarise with a model"),
	resumeAfresh:    bind("O", "start afresh from the summary"),
	nextMatch:       bind("n", "next match"),
	previousMatch:   bind("N", "previous match"),
	nextPrompt:      bind("]", "next prompt"),
	previousPrompt:  bind("[", "previous prompt"),
	unfold:          bind("enter", "unfold, or open a subagent"),
	unfoldAll:       bind("t", "unfold all"),
	subagents:       bind("a", "subagents"),
	undo:            bind("u", "undo"),
	rescan:          bind("r", "rescan"),
	help:            bind("?", "help"),
	quit:            bind("q", "quit"),
	interrupt:       bind("ctrl+c", "cancel"),
	suspend:         bind("ctrl+z", "suspend"),
	complete:        bind("tab", "complete"),
}

type keyGroup struct {
	name     string
	bindings []key.Binding
}

func keyGroups() []keyGroup {
	return []keyGroup{
		{"Get around", []key.Binding{keys.up, keys.down, keys.pageUp, keys.pageDown, keys.first, keys.last, keys.nextPane, keys.previousPane}},
		{"Find", []key.Binding{keys.filter, keys.sort, keys.hide, keys.rescan}},
		{"Act", []key.Binding{keys.accept, keys.resume, keys.resumeAfresh, keys.read, keys.toggle, keys.toggleAll, keys.move, keys.fork, keys.rename, keys.export, keys.copyCommand, keys.remove, keys.undo}},
		{"Look after", []key.Binding{keys.save, keys.saveExpiring, keys.tag, keys.pin, keys.summarize, keys.stats, keys.relink, keys.backups, keys.settings}},
		{"In the reader", []key.Binding{
			as(keys.filter, "find"), keys.nextMatch, keys.previousMatch, keys.nextPrompt, keys.previousPrompt, keys.unfold, keys.unfoldAll,
			keys.subagents, as(keys.copyCommand, "copy the message"), as(keys.fork, "fork from here"),
		}},
		{"Everywhere", []key.Binding{keys.help, keys.back, keys.quit}},
	}
}

// as renames a binding for one layer's hints.
func as(b key.Binding, does string) key.Binding {
	b.SetHelp(b.Help().Key, does)
	return b
}

// hintLine drops hints from the middle until it fits, since the last ones say how to get help or out.
func hintLine(bindings []key.Binding, f frame) string {
	hints := make([]string, len(bindings))
	for i, b := range bindings {
		hints[i] = f.Strong.Render(b.Help().Key) + " " + f.Muted.Render(b.Help().Desc)
	}
	for {
		line := " " + strings.Join(hints, "  ")
		if render.Width(line) <= f.width || len(hints) <= 2 {
			return render.Cut(line, f.width)
		}
		hints = append(hints[:len(hints)-3], hints[len(hints)-2:]...)
	}
}
