package tui

import (
	"charm.land/bubbles/v2/key"

	"ccs/sessions"
)

// hints lists the keys that do something in the focused pane as it is now. The first matter most, since a narrow window drops the last.
func (b *browser) hints() []key.Binding {
	var hints []key.Binding
	current := b.list.current().Session
	switch {
	case b.search.typing:
		return []key.Binding{onlyIf(current != nil, bind("↑↓", "pick")), withHelp(keys.accept, "results"), withHelp(keys.back, "clear")}
	case b.focus == projectsPane:
		hints = b.projectHints()
	case len(b.list.selected) > 0:
		hints = []key.Binding{
			keys.accept, keys.toggle, withHelp(keys.toggleAll, "all"), withHelp(keys.back, "deselect"),
			keys.remove, keys.move, keys.resume, keys.export,
		}
	case current == nil:
		hints = b.emptyListHints()
	case b.focus == previewPane:
		hints = []key.Binding{bind("↑↓", "scroll"), keys.resume, keys.read, keys.accept, b.undoHint(), paneHint(), keys.filter}
	default:
		hints = b.sessionHints(current)
	}
	return append(hints, keys.help, keys.quit)
}

func (b *browser) sessionHints(s *sessions.Session) []key.Binding {
	canAlter := !s.IsReadOnly() && s.Running == nil
	return []key.Binding{
		keys.accept, keys.resume, keys.read, keys.filter, b.undoHint(),
		onlyIf(s.NeedsMe(), withHelp(keys.done, "done")),
		onlyIf(s.Origin == sessions.Archived, withHelp(keys.save, "restore")),
		paneHint(), onlyIf(canAlter, keys.move), onlyIf(canAlter, keys.remove), keys.diff, keys.toggle, withHelp(keys.sort, "sort"),
	}
}

func (b *browser) projectHints() []key.Binding {
	row := b.projects.chosen
	isProject := row.project != nil
	fold := withHelp(keys.fold, "unfold")
	if b.projects.unfolded[row.projectRowKey] {
		fold = withHelp(keys.fold, "fold")
	}
	hide := withHelp(keys.hideProject, "hide")
	if row.isHidden {
		hide = withHelp(keys.hideProject, "unhide")
	}
	return []key.Binding{
		withHelp(keys.accept, "sessions"), onlyIf(row.canUnfold(), fold), b.undoHint(),
		onlyIf(isProject && !row.project.Exists, withHelp(keys.relink, "relink")),
		onlyIf(isProject, keys.move), onlyIf(isProject, hide), keys.stats, keys.filter,
	}
}

// emptyListHints has the ways out of a list with no rows.
func (b *browser) emptyListHints() []key.Binding {
	switch {
	case b.search.query() != "":
		return []key.Binding{keys.filter, withHelp(keys.back, "clear"), b.undoHint(), paneHint()}
	case len(b.data.Sessions) == 0:
		return []key.Binding{b.undoHint(), keys.rescan, keys.settings}
	default:
		return []key.Binding{b.undoHint(), paneHint(), withHelp(keys.hide, "show more"), keys.filter}
	}
}

// undoHint shows once a change has been made in the app. Before that, the key would take back something that is long out of mind.
func (b *browser) undoHint() key.Binding { return onlyIf(b.hasChanged, keys.undo) }

func paneHint() key.Binding { return withHelp(keys.complete, "pane") }
