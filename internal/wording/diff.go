package wording

import (
	"fmt"
	"strings"

	"ccs/internal/changes"
	"ccs/internal/render"
)

// NoChanges is said in place of an empty diff.
const NoChanges = "No edits changed a file."

// DiffTotals counts a diff's files and lines.
func DiffTotals(set changes.Set) string {
	added, removed := set.Totals()
	return fmt.Sprintf("%s changed, +%d -%d", render.Count(len(set.Files), "file"), added, removed)
}

// DiffNotes says what a diff may lack, and what in it is not the session's doing.
func DiffNotes(set changes.Set) (notes []string) {
	if len(set.Files) == 0 {
		notes = append(notes, NoChanges)
	}
	about := func(sentence string, applies func(changes.File) bool) {
		const mostNamed = 3
		var paths []string
		for _, file := range set.Files {
			if applies(file) {
				paths = append(paths, render.Line(file.Path))
			}
		}
		if len(paths) > mostNamed {
			paths = append(paths[:mostNamed], fmt.Sprintf("and %d more", len(paths)-mostNamed))
		}
		if len(paths) > 0 {
			notes = append(notes, sentence+": "+strings.Join(paths, ", ")+".")
		}
	}
	about("Known only in part, so git apply skips the edits", func(f changes.File) bool { return !f.Whole })
	about("Outside the project, so git apply skips the edits", func(f changes.File) bool { return f.Whole && f.Outside })
	about("Also changed by a command or by you, between the edits or after them", func(f changes.File) bool { return f.ChangedElsewhere })
	if set.Rewound > 0 {
		notes = append(notes, "Left out: "+render.Count(set.Rewound, "rewound edit")+".")
	}
	if set.Commands > 0 {
		notes = append(notes, render.Count(set.Commands, "shell command")+" may have changed more than the edits show.")
	}
	return notes
}

// ContentNote says why a file may have ended up otherwise than its last edit left it. It is empty if nothing suggests that.
func ContentNote(content changes.Content) string {
	lead := fmt.Sprintf("This is the file after its last edit, in turn %d. ", content.Turn)
	switch {
	case content.ChangedLater:
		return lead + "It was changed after that, by a command or by you."
	case content.LaterCommands > 0:
		return lead + render.Count(content.LaterCommands, "shell command") + " may have changed it more."
	}
	return ""
}

// DiffMarks says in a few words what is special about a file's change.
func DiffMarks(file changes.File) string {
	var marks []string
	add := func(applies bool, mark string) {
		if applies {
			marks = append(marks, mark)
		}
	}
	add(file.Created, "new")
	add(!file.Whole, "edits only")
	add(file.Outside, "outside")
	add(file.ChangedElsewhere, "also changed elsewhere")
	return strings.Join(marks, ", ")
}

// DiffStat has a line for each file, and one with the totals.
func DiffStat(set changes.Set, t *render.Theme, width int) (lines []string) {
	var pathWidth, addedWidth, removedWidth int
	for _, file := range set.Files {
		pathWidth = max(pathWidth, render.Width(render.Line(file.Path)))
		addedWidth = max(addedWidth, len(fmt.Sprint("+", file.Added)))
		removedWidth = max(removedWidth, len(fmt.Sprint("-", file.Removed)))
	}
	pathWidth = min(pathWidth, width*2/3)
	for _, file := range set.Files {
		path := render.Line(file.Path)
		line := path + strings.Repeat(" ", max(pathWidth-render.Width(path), 0)) + " | " +
			t.Good.Render(fmt.Sprintf("%*s", addedWidth, fmt.Sprint("+", file.Added))) + " " +
			t.Bad.Render(fmt.Sprintf("%*s", removedWidth, fmt.Sprint("-", file.Removed)))
		if marks := DiffMarks(file); marks != "" {
			line += "  " + t.Muted.Render(marks)
		}
		lines = append(lines, line)
	}
	return append(lines, DiffTotals(set))
}

// DiffLine colours a line of a patch, and makes it safe for a terminal.
func DiffLine(line changes.Line, t *render.Theme) string {
	shown := render.Line(render.Text(line.Text))
	switch line.Kind {
	case changes.Added:
		return t.Good.Render(shown)
	case changes.Removed:
		return t.Bad.Render(shown)
	case changes.FileHeading:
		return t.Strong.Render(shown)
	case changes.HunkHeading:
		return t.Code.Render(shown)
	}
	return shown
}
