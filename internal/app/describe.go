package app

import (
	"fmt"
	"slices"
	"strings"

	"ccs/backup"
	"ccs/internal/anypath"
	"ccs/internal/render"
	"ccs/mover"
)

// Headline says in one line what the change did, or would do.
func (c *Change) Headline() string {
	done, planned := verbs(c.Manifest)
	if c.DryRun {
		done = "Would " + planned
	}
	return done + " " + Object(&c.Manifest)
}

func verbs(m backup.Manifest) (done, planned string) {
	switch m.Action {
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

// Object names what a change was made to, and where that took it.
func Object(m *backup.Manifest) string {
	if len(m.Sessions) == 0 {
		return "a project's memory, history or settings"
	}
	first := m.Sessions[0]
	what, where := render.Count(len(m.Sessions), "session"), first.Latest().Dir
	if len(m.Sessions) == 1 {
		what = fmt.Sprintf("“%s”", render.Cut(render.Line(first.Latest().Title), 80))
	}
	for _, s := range m.Sessions {
		if _, inside := anypath.Within(s.Latest().Dir, where); inside {
			where = s.Latest().Dir
		}
	}
	scattered := slices.ContainsFunc(m.Sessions, func(s backup.Session) bool { _, inside := anypath.Within(where, s.Latest().Dir); return !inside })
	switch {
	case m.Action == backup.Rename && first.Before != nil:
		return fmt.Sprintf("“%s” to %s", render.Cut(render.Line(first.Before.Title), 80), what)
	case m.Action == backup.Fork:
		return fmt.Sprintf("as %s (%s) in %s", what, first.ID, render.Path(where))
	case (m.Action == backup.Move || m.Action == backup.Import) && !scattered:
		return what + " to " + render.Path(where)
	case m.Action == backup.Undo && first.After != nil && (first.Before == nil || first.Before.Dir != first.After.Dir) && len(m.Sessions) == 1:
		return what + ", which is back in " + render.Path(where)
	}
	return what
}

// Details says what the change touches, a line at a time.
func (c *Change) Details() []string {
	var files, bytes int64
	for _, f := range c.Files {
		if !f.Shared {
			files++
			if f.Before != nil {
				bytes += f.Before.Size
			}
		}
	}
	var details []string
	if c.DryRun && bytes > 0 {
		line := fmt.Sprintf("%s (%s)", render.Count(files, "file"), render.Size(bytes))
		if c.HistoryLines > 0 {
			line += " and " + render.Count(c.HistoryLines, "line") + " of prompt history"
		}
		details = append(details, line+" would change; the originals are backed up first")
	}
	for _, note := range c.Notes {
		details = append(details, sentence(render.Line(note)))
	}
	return details
}

func sentence(text string) string {
	if text == "" || text[0] < 'a' || text[0] > 'z' {
		return text
	}
	return strings.ToUpper(text[:1]) + text[1:]
}

// Describe says in one line what a change in the log did.
func Describe(m *backup.Manifest) string {
	return (&Change{Plan: &mover.Plan{Manifest: *m}}).Headline()
}
