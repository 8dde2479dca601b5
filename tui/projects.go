package tui

import (
	"slices"
	"strings"

	"ccs/internal/catalog"
	"ccs/internal/render"
	"ccs/sessions"
)

// projectList is the left pane. Its first row is All.
type projectList struct {
	projects []*catalog.Project
	// names is each directory's short name, and counts how many of its sessions show.
	names  map[string]string
	counts map[string]int
	total  int
	cursor
}

func (l *projectList) len() int { return len(l.projects) + 1 }

// current is nil for All.
func (l *projectList) current() *catalog.Project {
	if l.at == 0 {
		return nil
	}
	return l.projects[l.at-1]
}

// set keeps the cursor on its project, or goes to All if that is gone.
func (l *projectList) set(projects []*catalog.Project, page int) {
	before := l.current()
	l.projects, l.names, l.at = projects, make(map[string]string, len(projects)), 0
	for _, p := range projects {
		l.names[p.Dir] = render.Line(p.Name)
	}
	if before != nil {
		l.show(before.Dir, page)
	}
	l.place(l.at, l.len(), page)
}

// show moves to a directory's project, if there is one.
func (l *projectList) show(dir string, page int) {
	i := slices.IndexFunc(l.projects, func(p *catalog.Project) bool { return p.Dir == dir })
	if i >= 0 {
		l.place(i+1, l.len(), page)
	}
}

func (l *projectList) count(shown []row) {
	l.counts, l.total = make(map[string]int, len(l.projects)), len(shown)
	for _, r := range shown {
		l.counts[r.Dir]++
	}
}

func (l *projectList) has(s *sessions.Session) bool { return l.at == 0 || s.Dir == l.current().Dir }

func (l *projectList) view(orMore func(*catalog.Project) string, f frame) (lines []string) {
	for i := range l.visible(l.len(), f.height) {
		name, count, mark, style := "All", l.total, "", f.Plain
		var p *catalog.Project
		if i > 0 {
			p = l.projects[i-1]
			name, count = l.names[p.Dir], l.counts[p.Dir]
			if !p.Exists {
				mark, style = f.Bad.Render("✗ "), f.Muted
			}
		}
		if count == 0 {
			style = f.Muted
		}
		number := " " + f.Muted.Render(render.Number(count)+orMore(p)) + " "
		if strings.Contains(name, "/") {
			name = render.CutLeft(name, f.width-1-render.Width(mark+number))
		}
		lines = append(lines, cursorRow(spread(mark+style.Bold(i == l.at).Render(name), number, f.width-1), i == l.at, f))
	}
	return lines
}
