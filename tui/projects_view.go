package tui

import (
	"strings"

	"ccs/internal/catalog"
	"ccs/internal/render"
)

// view draws the rows in view. describeCount writes a project's count.
func (l *projectList) view(describeCount func(*catalog.Project, int) string, f frame) (lines []string) {
	for i := range l.cursor.visibleRows(l.length(), f.height) {
		r := l.rows[i]
		name, count := r.name(), l.counts[r.projectRowKey]
		mark := r.indent()
		isGone := r.project != nil && !r.project.Exists
		if isGone {
			mark += f.Bad.Render("✗ ")
		}
		style := f.Plain
		switch {
		case isGone || count == 0 || r.isHidden:
			style = f.Muted
		case r.kind == needsMeRow:
			style = f.Warning
		}
		number := " " + f.Muted.Render(describeCount(r.project, count)) + " "
		foldMark := f.Muted.Render(l.foldMark(r))
		nameWidth := f.width - 1 - render.Width(mark+foldMark+number)
		if strings.Contains(name, "/") { // The end of a path says most, so it is cut from the left.
			name = render.CutPath(name, nameWidth)
		}
		isCurrent := i == l.cursor.index
		content := spread(mark+style.Bold(isCurrent).Render(render.Cut(name, nameWidth))+foldMark, number, f.width-1)
		lines = append(lines, listRow(content, isCurrent, f))
	}
	return lines
}

func (r projectRow) name() string {
	switch r.kind {
	case needsMeRow:
		return "Needs me"
	case allRow:
		return "All"
	case hiddenRow:
		return "Hidden"
	default:
		return render.Line(r.project.Name)
	}
}

func (r projectRow) indent() (spaces string) {
	if r.isHidden && r.kind != hiddenRow {
		spaces = " "
	}
	if r.kind == memberRow {
		spaces += "  "
	}
	return spaces
}

func (l *projectList) foldMark(r projectRow) string {
	switch {
	case !r.canUnfold():
		return ""
	case l.unfolded[r.projectRowKey]:
		return " ▾"
	}
	return " ▸"
}

// sessionsTitle is the title of the pane of sessions for a row that is not one project's.
func (l *projectList) sessionsTitle() string {
	switch l.chosen.kind {
	case needsMeRow:
		return "Sessions that need me"
	case hiddenRow:
		return "Sessions in hidden projects"
	default:
		return "Sessions"
	}
}
