// Package wording turns the results of app into the sentences and charts that several front ends show.
package wording

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"ccs/backup"
	"ccs/internal/anypath"
	"ccs/internal/app"
	"ccs/internal/render"
)

// Headline says in one line what a change did, or would do.
func Headline(change *app.Change) string {
	if !change.DryRun {
		return LoggedChange(&change.Manifest)
	}
	_, infinitive := verbs(change.Action)
	return "Would " + infinitive + " " + changeObject(&change.Manifest)
}

// LoggedChange says in one line what a change in the backup log did.
func LoggedChange(m *backup.Manifest) string {
	if m.Action == backup.Scrub {
		return "Scrubbed a text, which cannot be undone"
	}
	past, _ := verbs(m.Action)
	return past + " " + changeObject(m)
}

func verbs(action backup.Action) (past, infinitive string) {
	switch action {
	case backup.Undo:
		return "Undid the change to", "undo the change to"
	case backup.Fork:
		return "Forked", "fork"
	case backup.Rename:
		return "Renamed", "rename"
	case backup.Delete:
		return "Deleted", "delete"
	case backup.Restore:
		return "Restored", "restore"
	case backup.Repair:
		return "Repaired", "repair"
	case backup.Import:
		return "Imported", "import"
	case backup.Sync:
		return "Caught up", "catch up"
	case backup.Move:
		return "Moved", "move"
	}
	return "Changed", "change"
}

// changeObject names the sessions that a change was made to, and where they are afterwards.
func changeObject(m *backup.Manifest) string {
	if len(m.Sessions) == 0 {
		return "a project's memory, history or settings"
	}
	first := m.Sessions[0]
	what := render.Count(len(m.Sessions), "session")
	if len(m.Sessions) == 1 {
		what = quotedTitle(first.Latest().Title)
	}
	dir, holdsAll := outermostDir(m.Sessions)
	firstArrived := first.After != nil && (first.Before == nil || first.Before.Dir != first.After.Dir)
	switch {
	case m.Action == backup.Rename && first.Before != nil:
		return quotedTitle(first.Before.Title) + " to " + what
	case m.Action == backup.Fork:
		return fmt.Sprintf("as %s (%s) in %s", what, first.ID, render.Path(dir))
	case (m.Action == backup.Move || m.Action == backup.Import) && holdsAll:
		return what + " to " + render.Path(dir)
	case m.Action == backup.Undo && firstArrived && len(m.Sessions) == 1:
		return what + ", which is back in " + render.Path(dir)
	}
	return what
}

func quotedTitle(title string) string {
	const longest = 80
	return "“" + render.Cut(render.Line(title), longest) + "”"
}

// outermostDir finds the highest of the sessions' directories, and reports whether all the others are inside it.
func outermostDir(list []backup.Session) (dir string, holdsAll bool) {
	dir = list[0].Latest().Dir
	for _, s := range list {
		if anypath.Contains(s.Latest().Dir, dir) {
			dir = s.Latest().Dir
		}
	}
	for _, s := range list {
		if !anypath.Contains(dir, s.Latest().Dir) {
			return dir, false
		}
	}
	return dir, true
}

// Details says what a change touches and what it leaves, a sentence to a line, without the full stops.
func Details(change *app.Change) []string {
	var files, bytes int64
	for _, f := range change.Files {
		if f.Shared {
			continue
		}
		files++
		if f.Before != nil {
			bytes += f.Before.Size
		}
	}
	var details []string
	if change.DryRun && bytes > 0 {
		line := fmt.Sprintf("%s (%s)", render.Count(files, "file"), render.Size(bytes))
		if change.HistoryLines > 0 {
			line += " and " + render.Count(change.HistoryLines, "line") + " of prompt history"
		}
		details = append(details, line+" would change; the originals are backed up first")
	}
	for _, note := range Notes(change) {
		details = append(details, capitalize(render.Line(note)))
	}
	return details
}

// Notes lists what the user should know about a change, beyond its headline.
func Notes(change *app.Change) []string {
	notes := slices.Clone(change.Notes)
	if change.Slimming != nil {
		notes = append(notes, slimmingNote(change.Slimming))
	}
	for _, later := range change.PassedOver {
		notes = append(notes, fmt.Sprintf("the later change %s was passed over, and stays: %s", later.ShortID(), LoggedChange(later)))
	}
	return notes
}

func capitalize(text string) string {
	if text == "" || text[0] < 'a' || text[0] > 'z' {
		return text
	}
	return strings.ToUpper(text[:1]) + text[1:]
}

// UndoError adds what the next undo will do, if an undo passed a change over. Any other error stays as it is.
func UndoError(err error) error {
	var passed *app.PassedOverError
	switch {
	case !errors.As(err, &passed):
		return err
	case passed.Next != nil:
		return fmt.Errorf("%w; the next `ccs undo` takes back: %s", err, LoggedChange(passed.Next))
	case errors.Is(passed.NextErr, backup.ErrNothingToUndo):
		return fmt.Errorf("%w, and no earlier change is left to undo", err)
	}
	return fmt.Errorf("%w; the next `ccs undo` comes to a backup that cannot be read", err)
}
