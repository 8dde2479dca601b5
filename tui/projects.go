package tui

import (
	"slices"
	"strings"

	"ccs/internal/catalog"
	"ccs/internal/render"
	"ccs/sessions"
)

// allProjectsRow is the first row of the project list, "All". The projects follow it.
const allProjectsRow = 0

// projectList is the left pane.
type projectList struct {
	projects []*catalog.Project
	// names holds each project's short name, by directory.
	names map[string]string
	// counts holds how many of each project's sessions pass the search and the filters, and total is their sum.
	counts map[string]int
	total  int
	cursor cursor
}

// length counts the rows, "All" included.
func (l *projectList) length() int { return len(l.projects) + 1 }

// projectAt returns the project in a row, or nil for "All".
func (l *projectList) projectAt(index int) *catalog.Project {
	if index == allProjectsRow {
		return nil
	}
	return l.projects[index-1]
}

// current returns the project under the cursor, or nil for "All".
func (l *projectList) current() *catalog.Project { return l.projectAt(l.cursor.index) }

// set replaces the projects. The cursor stays on its project, or goes to "All" if that is gone.
func (l *projectList) set(projects []*catalog.Project, pageSize int) {
	before := l.current()
	l.projects = projects
	l.names = make(map[string]string, len(projects))
	for _, p := range projects {
		l.names[p.Dir] = render.Line(p.Name)
	}
	l.cursor.index = allProjectsRow
	if before != nil {
		l.goTo(before.Dir, pageSize)
	}
	l.cursor.clamp(l.length(), pageSize)
}

// goTo moves the cursor to a directory's project, if there is one.
func (l *projectList) goTo(dir string, pageSize int) {
	i := slices.IndexFunc(l.projects, func(p *catalog.Project) bool { return p.Dir == dir })
	if i >= 0 {
		l.cursor.moveTo(i+1, l.length(), pageSize)
	}
}

// countSessions sets the number beside each project.
func (l *projectList) countSessions(rows []row) {
	l.total = len(rows)
	l.counts = make(map[string]int, len(l.projects))
	for _, r := range rows {
		l.counts[r.Dir]++
	}
}

// currentContains reports whether a session is in the project under the cursor. Every session is in "All".
func (l *projectList) currentContains(s *sessions.Session) bool {
	project := l.current()
	return project == nil || s.Dir == project.Dir
}

// view draws the rows in view. countSuffix gives the text that follows a project's count.
func (l *projectList) view(countSuffix func(*catalog.Project) string, f frame) (lines []string) {
	for i := range l.cursor.visibleRows(l.length(), f.height) {
		project := l.projectAt(i)
		name, count := "All", l.total
		if project != nil {
			name, count = l.names[project.Dir], l.counts[project.Dir]
		}
		isGone := project != nil && !project.Exists
		mark := ""
		if isGone {
			mark = f.Bad.Render("✗ ")
		}
		style := f.Plain
		if isGone || count == 0 {
			style = f.Muted
		}
		number := " " + f.Muted.Render(render.Number(count)+countSuffix(project)) + " "
		if strings.Contains(name, "/") { // The end of a path says most, so it is cut from the left.
			name = render.CutLeft(name, f.width-1-render.Width(mark+number))
		}
		isCurrent := i == l.cursor.index
		content := spread(mark+style.Bold(isCurrent).Render(name), number, f.width-1)
		lines = append(lines, listRow(content, isCurrent, f))
	}
	return lines
}
