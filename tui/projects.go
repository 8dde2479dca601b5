package tui

import (
	"slices"

	"ccs/internal/app"
	"ccs/internal/catalog"
	"ccs/internal/render"
	"ccs/sessions"
)

// projectRowKind says what a row of the projects pane stands for.
type projectRowKind int

const (
	allRow projectRowKind = iota
	needsMeRow
	repositoryRow
	// memberRow is one worktree or subdirectory, below its repository.
	memberRow
	// hiddenRow heads the projects that the user has hidden.
	hiddenRow
)

// projectRowKey tells a row from every other, also after the rows are made anew. The zero value is "All".
type projectRowKey struct {
	kind projectRowKind
	dir  string
	// isHidden is set for hiddenRow and the rows below it.
	isHidden bool
}

type projectRow struct {
	projectRowKey
	// project is nil for a row that is not one project's.
	project *catalog.Project
}

// repositories is the sessions by repository. One with a hidden worktree is in both lists.
type repositories struct{ shown, hidden []*catalog.Project }

func groupRepositories(list []*sessions.Session) repositories {
	shown, hidden := app.SplitByHiddenProject(list)
	return repositories{shown: catalog.Repositories(shown), hidden: catalog.Repositories(hidden)}
}

// projectList is the left pane: "Needs me", "All", the repositories, and last the hidden ones.
type projectList struct {
	repositories
	// names holds the name of each directory's repository.
	names map[string]string
	// counts holds how many of each row's sessions pass the search and the filters.
	counts   map[projectRowKey]int
	unfolded map[projectRowKey]bool
	// isSearch is set while the counts are those of a search.
	isSearch bool

	rows []projectRow
	// chosen is the row under the cursor.
	chosen projectRow
	cursor cursor
}

func (l *projectList) length() int { return len(l.rows) }

// current returns the project under the cursor, or nil for a row such as "All".
func (l *projectList) current() *catalog.Project { return l.chosen.project }

// set replaces the repositories. The rows follow at the next arrange.
func (l *projectList) set(grouped repositories) {
	l.repositories = grouped
	l.names = map[string]string{}
	for _, repository := range slices.Concat(l.shown, l.hidden) {
		for _, member := range repository.Members {
			l.names[member.Dir] = render.Line(repository.Name)
		}
	}
}

// choose puts the cursor on a row at the next arrange.
func (l *projectList) choose(key projectRowKey) { l.chosen = projectRow{projectRowKey: key} }

// chooseRepositoryOf chooses the repository that a directory with sessions belongs to, if there is one.
func (l *projectList) chooseRepositoryOf(dir string) {
	isThere := func(p *catalog.Project) bool { return p.Dir == dir }
	for _, repository := range l.shown {
		if isThere(repository) || slices.ContainsFunc(repository.Members, isThere) {
			l.choose(projectRowKey{kind: repositoryRow, dir: repository.Dir})
			return
		}
	}
}

// followCursor chooses the row that the cursor has moved to, and reports whether that is another one.
func (l *projectList) followCursor() bool {
	if l.cursor.index >= len(l.rows) || l.rows[l.cursor.index].projectRowKey == l.chosen.projectRowKey {
		return false
	}
	l.chosen = l.rows[l.cursor.index]
	return true
}

// countMatches sets the number beside each row during a search, which covers the hidden projects too.
func (l *projectList) countMatches(rows []row) {
	l.isSearch = true
	l.counts = map[projectRowKey]int{}
	for _, r := range rows {
		found := sessionCount{isHidden: r.ProjectHidden}
		found.add(r.Session)
		l.addCount(r.Repository().Dir, r.Dir, found)
	}
}

// countScope sets the number beside each row outside a search. Going by project spares it a look-up for each session.
func (l *projectList) countScope(shown scope) {
	l.isSearch = false
	l.counts = map[projectRowKey]int{}
	for _, repository := range slices.Concat(l.shown, l.hidden) {
		for _, member := range repository.Members {
			found := sessionCount{isHidden: member.Sessions[0].ProjectHidden}
			for _, s := range member.Sessions {
				if shown.includes(s, l.isSearch) {
					found.add(s)
				}
			}
			l.addCount(repository.Dir, member.Dir, found)
		}
	}
}

// sessionCount counts some sessions of one directory.
type sessionCount struct {
	all, needing int
	isHidden     bool
}

func (c *sessionCount) add(s *sessions.Session) {
	c.all++
	if s.NeedsMe() {
		c.needing++
	}
}

// addCount adds sessions to each row that has them. "Needs me" covers the hidden projects too.
func (l *projectList) addCount(repositoryDir, dir string, found sessionCount) {
	l.counts[projectRowKey{kind: repositoryRow, dir: repositoryDir, isHidden: found.isHidden}] += found.all
	l.counts[projectRowKey{kind: memberRow, dir: dir, isHidden: found.isHidden}] += found.all
	if found.needing > 0 {
		l.counts[projectRowKey{kind: needsMeRow}] += found.needing
	}
	if found.isHidden {
		l.counts[projectRowKey{kind: hiddenRow, isHidden: true}] += found.all
	}
	if l.isSearch || !found.isHidden {
		l.counts[projectRowKey{kind: allRow}] += found.all
	}
}

// arrange makes the rows. During a search, a project has one only if it has hits, or mayHaveMore says that it may.
// The cursor stays on its row, or goes to "All" if that is gone.
func (l *projectList) arrange(mayHaveMore func(*catalog.Project) bool, pageSize int) {
	isWanted := func(r projectRow) bool {
		return !l.isSearch || l.counts[r.projectRowKey] > 0 || r.projectRowKey == l.chosen.projectRowKey || mayHaveMore(r.project)
	}
	l.rows = []projectRow{{projectRowKey: projectRowKey{kind: needsMeRow}}, {projectRowKey: projectRowKey{kind: allRow}}}
	l.addRepositories(l.shown, false, isWanted)
	heading := projectRow{projectRowKey: projectRowKey{kind: hiddenRow, isHidden: true}}
	if len(l.hidden) > 0 && isWanted(heading) {
		l.rows = append(l.rows, heading)
		if l.unfolded[heading.projectRowKey] {
			l.addRepositories(l.hidden, true, isWanted)
		}
	}
	index := l.indexOf(l.chosen.projectRowKey)
	if index < 0 {
		index = l.indexOf(projectRowKey{kind: allRow})
	}
	l.chosen = l.rows[index]
	l.cursor.moveTo(index, len(l.rows), pageSize)
}

func (l *projectList) addRepositories(list []*catalog.Project, isHidden bool, isWanted func(projectRow) bool) {
	for _, repository := range list {
		top := projectRow{projectRowKey: projectRowKey{kind: repositoryRow, dir: repository.Dir, isHidden: isHidden}, project: repository}
		if !isWanted(top) {
			continue
		}
		l.rows = append(l.rows, top)
		if !repository.IsSplit() || !l.unfolded[top.projectRowKey] {
			continue
		}
		for _, member := range repository.Members {
			part := projectRow{projectRowKey: projectRowKey{kind: memberRow, dir: member.Dir, isHidden: isHidden}, project: member}
			if isWanted(part) {
				l.rows = append(l.rows, part)
			}
		}
	}
}

func (l *projectList) indexOf(key projectRowKey) int {
	return slices.IndexFunc(l.rows, func(r projectRow) bool { return r.projectRowKey == key })
}

func (r projectRow) canUnfold() bool {
	return r.kind == hiddenRow || r.kind == repositoryRow && r.project.IsSplit()
}

// toggleFold unfolds the row under the cursor, or folds it. On a member, it folds that one's repository.
func (l *projectList) toggleFold() {
	for l.rows[l.cursor.index].kind == memberRow {
		l.cursor.index--
	}
	l.followCursor()
	if l.unfolded == nil {
		l.unfolded = map[projectRowKey]bool{}
	}
	l.unfolded[l.chosen.projectRowKey] = l.chosen.canUnfold() && !l.unfolded[l.chosen.projectRowKey]
}

// currentContains reports whether a session is in the row under the cursor.
func (l *projectList) currentContains(s *sessions.Session) bool {
	switch l.chosen.kind {
	case needsMeRow:
		return s.NeedsMe()
	case allRow:
		return l.isSearch || !s.ProjectHidden
	case hiddenRow:
		return s.ProjectHidden
	default:
		return s.ProjectHidden == l.chosen.isHidden && l.chosen.project.Key().Contains(s)
	}
}

// namesInRows gives what the rows of sessions call their directories: the repository, or within one the worktree.
// It is nil if they are all in one directory, which the pane's title names.
func (l *projectList) namesInRows() map[string]string {
	project := l.current()
	if project == nil {
		return l.names
	}
	if !project.IsSplit() {
		return nil
	}
	names := make(map[string]string, len(project.Members))
	for _, member := range project.Members {
		names[member.Dir] = render.Line(member.Name)
	}
	return names
}
