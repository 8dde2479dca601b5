package tui

import (
	"slices"
	"strings"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"ccs/internal/render"
)

// bind makes a binding. shown and description are for the help. reported lists the keys by the names that the terminal reports,
// and can be left out if that is just shown.
func bind(shown, description string, reported ...string) key.Binding {
	if reported == nil {
		reported = []string{shown}
	}
	return key.NewBinding(key.WithKeys(reported...), key.WithHelp(shown, description))
}

// pressed reports whether msg is the press of a key of any of the bindings.
func pressed(msg tea.Msg, bindings ...key.Binding) bool {
	press, ok := msg.(tea.KeyPressMsg)
	return ok && key.Matches(press, bindings...)
}

// keys is the one keymap. Dispatch, the status line, the help and the README's table all come from it.
var keys = struct {
	up, down, pageUp, pageDown, first, last                         key.Binding
	fold, hideProject                                               key.Binding
	nextPane, previousPane                                          key.Binding
	accept, back, filter, sort, hide                                key.Binding
	resume, resumeUnchecked, move, copyCommand                      key.Binding
	undo, rescan, help, quit                                        key.Binding
	read, fork, rename, export, remove                              key.Binding
	toggle, toggleAll, relink, backups, stats                       key.Binding
	nextMatch, previousMatch, nextPrompt, previousPrompt            key.Binding
	diff, nextEdit, previousEdit, nextCommit, previousCommit        key.Binding
	unfold, unfoldAll, subagents                                    key.Binding
	save, saveExpiring, tag, pin, settings, summarize, resumeAfresh key.Binding
	goToTurn, outline                                               key.Binding
	goToWaiting, done                                               key.Binding
	interrupt, suspend, complete                                    key.Binding
	eraseBackup, eraseOldBackups, yank, copyCode                    key.Binding
	secrets, scrub, dismiss, showDismissed                          key.Binding
	pageWhileTyping, nextSuggestion, previousSuggestion             key.Binding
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
	sort:            bind("s", "change the sort order"),
	hide:            bind(".", "list more or fewer sessions"),
	fold:            bind("space", "unfold a repository"),
	hideProject:     bind("H", "hide or unhide a project"),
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
	stats:           bind("S", "stats"),
	secrets:         bind("K", "secrets"),
	scrub:           bind("x", "scrub"),
	dismiss:         bind("d", "dismiss"),
	showDismissed:   bind(".", "show dismissed"),
	save:            bind("w", "save, or restore"),
	saveExpiring:    bind("W", "save all that would expire"),
	tag:             bind("t", "tag"),
	pin:             bind("p", "pin"),
	done:            bind("x", "mark as done"),
	goToWaiting:     bind("ctrl+g", "go to the waiting session"),
	settings:        bind(",", "settings"),
	summarize:       bind("A", "summarize with a model"),
	resumeAfresh:    bind("O", "start afresh from a summary"),
	nextMatch:       bind("n", "next match"),
	previousMatch:   bind("N", "previous match"),
	nextPrompt:      bind("]", "next prompt"),
	previousPrompt:  bind("[", "previous prompt"),
	goToTurn:        bind(":", "go to a turn or a date"),
	outline:         bind("i", "outline"),
	diff:            bind("D", "diff"),
	nextEdit:        bind("}", "next edit"),
	previousEdit:    bind("{", "previous edit"),
	nextCommit:      bind(")", "next commit"),
	previousCommit:  bind("(", "previous commit"),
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
	eraseBackup:     bind("x", "erase"),
	eraseOldBackups: bind("X", "erase old backups"),
	yank:            bind("y", "copy"),
	copyCode:        bind("C", "copy a code block or command"),

	// These work while text is being typed, so they leave out the keys that type or edit.
	pageWhileTyping:    bind("pgup/pgdn", "page", "pgup", "pgdown"),
	nextSuggestion:     bind("↓", "next", "down", "ctrl+n"),
	previousSuggestion: bind("↑", "previous", "up", "ctrl+p"),
}

type keyGroup struct {
	name     string
	bindings []key.Binding
}

// keyGroups lists the keys as the help and the README show them.
func keyGroups() []keyGroup {
	return []keyGroup{
		{name: "Get around", bindings: []key.Binding{
			keys.up, keys.down, keys.pageUp, keys.pageDown, keys.first, keys.last, keys.nextPane, keys.previousPane, keys.fold,
		}},
		{name: "Find", bindings: []key.Binding{keys.filter, keys.sort, keys.hide, keys.hideProject, keys.rescan}},
		{name: "Act", bindings: []key.Binding{
			keys.accept, keys.resume, keys.resumeAfresh, keys.read, keys.diff, keys.toggle, keys.toggleAll,
			keys.move, keys.fork, keys.rename, keys.export, keys.copyCommand, keys.remove, keys.done, keys.undo,
		}},
		{name: "Look after", bindings: []key.Binding{
			keys.save, keys.saveExpiring, keys.tag, keys.pin, keys.summarize, keys.stats, keys.relink, keys.backups,
			keys.secrets, keys.settings,
		}},
		{name: "In the reader", bindings: []key.Binding{
			withHelp(keys.filter, "find"), keys.nextMatch, keys.previousMatch, keys.nextPrompt, keys.previousPrompt,
			keys.goToTurn, keys.outline, keys.nextEdit, keys.previousEdit, keys.nextCommit, keys.previousCommit,
			keys.unfold, keys.unfoldAll, keys.subagents,
			withHelp(keys.copyCommand, "copy the message"), keys.copyCode, withHelp(keys.fork, "fork from here"),
		}},
		{name: "Everywhere", bindings: []key.Binding{keys.goToWaiting, keys.help, keys.back, keys.quit}},
	}
}

// withHelp returns a copy of a binding with another description, for a layer in which the key does something else.
func withHelp(b key.Binding, description string) key.Binding {
	b.SetHelp(b.Help().Key, description)
	return b
}

// onlyIf returns a copy of a binding that the status line leaves out unless the key has a use now.
func onlyIf(hasUse bool, b key.Binding) key.Binding {
	b.SetEnabled(hasUse)
	return b
}

// hintLine lists keys for the status line. It drops hints from the end until the line fits,
// but keeps the last two, which say how to get help and how to leave.
func hintLine(bindings []key.Binding, f frame) string {
	const alwaysShown = 2
	var hints []string
	for _, b := range bindings {
		if b.Enabled() {
			hints = append(hints, f.Strong.Render(b.Help().Key)+" "+f.Muted.Render(b.Help().Desc))
		}
	}
	for {
		line := " " + strings.Join(hints, "  ")
		if render.Width(line) <= f.width || len(hints) <= alwaysShown {
			return render.Cut(line, f.width)
		}
		drop := len(hints) - alwaysShown - 1
		hints = slices.Delete(hints, drop, drop+1)
	}
}
