package tui

import (
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"ccs/internal/app"
	"ccs/internal/catalog"
	"ccs/sessions"
)

// browser is the main screen, with its three panes.
type browser struct {
	env
	data     sessionsLoadedMsg
	focus    pane
	projects projectList
	list     sessionList
	preview  preview
	search   searchState
	scope    scope
	// order is that of the list outside a search.
	order  app.Order
	memory viewMemory
	// projectChosen is set by the first key or click, or by the end of the first scan.
	// Until then, each load goes to the current directory's project.
	projectChosen bool
	// keyPressed is set by the first key. After that, no dialog opens unless the user asks for it.
	keyPressed bool
	// hasChanged is set by the first change that is made in the app.
	hasChanged bool
	lastClick  time.Time
	// newSessionID names a session that a change has just created. The cursor goes to it when it appears.
	newSessionID string
}

func newBrowser(e env) *browser {
	b := &browser{
		env:     e,
		focus:   sessionsPane,
		preview: preview{env: e},
		list:    sessionList{selected: map[sessions.Key]bool{}},
		search:  searchState{input: newTextField("", `any text, "a phrase", -not, in:prompt, tool:, file:, branch:, since:`)},
	}
	b.restoreView()
	return b
}

// paneRects places the panes, above the search line or the expiry warning if either shows.
func (b *browser) paneRects(f frame) [paneCount]rect {
	if b.search.isShown() || len(b.data.expiring) > 0 {
		f.height--
	}
	f.height -= len(b.noteLines(f))
	return layout(f.width, f.height, b.focus)
}

// paneFrame returns the space inside a pane's border. A hidden pane gets the full height, so that it still has a page size.
func (b *browser) paneFrame(p pane, f frame) frame {
	r := b.paneRects(f)[p]
	if r.width == 0 {
		r.height = f.height
	}
	return f.sized(r).insideBorder()
}

func (b *browser) update(msg tea.Msg, f frame) effect {
	var e effect
	switch msg := msg.(type) {
	case sessionsLoadedMsg:
		e = b.receiveSessions(msg, f)
	case filteredMsg:
		e = b.receiveQuickMatches(msg, f)
	case searchedMsg:
		e = b.receiveHits(msg, f)
	case indexTickMsg:
		return effect{cmd: b.search.indexing.nextTick()}
	case summaryLoadedMsg:
		return effect{cmd: b.preview.receiveSummary(msg, b.paneFrame(previewPane, f))}
	case turnsLoadedMsg:
		return effect{cmd: b.preview.receiveTurns(msg, b.paneFrame(previewPane, f))}
	case changedMsg:
		b.afterChange(msg.change)
	case orphansHereMsg:
		return b.offerRelink(msg)
	case tea.MouseClickMsg:
		e = b.handleClick(msg, f)
	case tea.MouseWheelMsg:
		b.handleMovement(b.paneAt(msg.X, msg.Y, f), msg, f)
	case tea.KeyPressMsg, tea.PasteMsg:
		b.projectChosen = true
		b.keyPressed = true
		e = b.handleKey(msg, f)
	case resizedMsg:
	default:
		return effect{}
	}
	e.cmd = tea.Batch(e.cmd, b.syncPanes(f))
	return e
}

// syncPanes keeps both cursors in view, and starts to load whatever their new positions need.
func (b *browser) syncPanes(f frame) tea.Cmd {
	b.projects.cursor.clamp(b.projects.length(), b.paneFrame(projectsPane, f).height)
	b.list.cursor.clamp(len(b.list.rows), sessionsPerPage(b.paneFrame(sessionsPane, f)))
	b.preview.find = b.search.find
	searchProject := b.searchCurrentProject()
	loadPreview := b.preview.show(b.list.current(), b.paneFrame(previewPane, f))
	return tea.Batch(searchProject, loadPreview)
}

// receiveSessions takes a new snapshot from the watcher, and updates the panes if it differs from the last.
func (b *browser) receiveSessions(msg sessionsLoadedMsg, f frame) effect {
	if msg.err != nil {
		b.data.err = msg.err
		return effect{}
	}
	isFirst := b.data.currentDir == ""
	changed := isFirst || msg.Version != b.data.Version || msg.Unread != b.data.Unread
	scanJustEnded := msg.Unread == 0 && (isFirst || b.data.Unread > 0)
	b.data = msg
	b.list.rates = msg.rates
	b.preview.rates = msg.rates

	var e effect
	if scanJustEnded {
		e.cmd = func() tea.Msg { return orphansHereMsg(b.app.OrphansLike(b.ctx, msg.currentDir, msg.projects)) }
	}
	b.projects.set(msg.repositories)
	if !b.projectChosen {
		// Until the scan ends a newer session may still turn up, so the cursor goes back to the first row each time.
		changed = true
		b.list.rows = nil
		b.list.cursor.index = 0
		b.projects.chooseRepositoryOf(msg.currentDir)
		b.projectChosen = msg.Unread == 0
	}
	b.arrangeProjects(f)
	if !changed {
		return e
	}
	if b.search.query() != "" {
		e.cmd = tea.Batch(e.cmd, b.startSearch())
	} else {
		b.refreshList(f)
	}
	return e
}

// afterChange clears the selection, and remembers a session that the change created, as a fork does.
func (b *browser) afterChange(change *app.Change) {
	clear(b.list.selected)
	b.hasChanged = true
	if len(change.Sessions) == 1 && change.Sessions[0].Before == nil {
		b.newSessionID = change.Sessions[0].ID
	}
}

// refreshList rebuilds the list of sessions from the snapshot, the search and the chosen project.
func (b *browser) refreshList(f frame) {
	rows := b.matchingRows()
	isSearch := b.search.query() != ""
	rows = rowsWhere(rows, func(s *sessions.Session) bool { return b.scope.includes(s, isSearch) })
	if isSearch {
		b.projects.countMatches(slices.Concat(rows, b.matchesBeyondLimit(rows)))
	} else {
		b.projects.countScope(b.scope)
		b.list.order = b.order
	}
	b.arrangeProjects(f)
	rows = rowsWhere(rows, b.projects.currentContains)
	b.list.waitingFirst = b.projects.chosen.kind == needsMeRow
	b.list.set(rows, sessionsPerPage(b.paneFrame(sessionsPane, f)))

	if b.newSessionID == "" {
		return
	}
	if i := slices.IndexFunc(b.list.rows, func(r row) bool { return r.ID == b.newSessionID }); i >= 0 {
		b.list.cursor.index = i
		b.newSessionID = ""
	}
}

func (b *browser) arrangeProjects(f frame) {
	mayHaveMore := func(project *catalog.Project) bool { return b.search.countSuffix(project) != "" }
	b.projects.arrange(mayHaveMore, b.paneFrame(projectsPane, f).height)
}

// matchingRows returns the sessions that match the query, or all of them if there is no query.
func (b *browser) matchingRows() []row {
	// One word is most often the start of a title. For more, the ranking knows better than letters that a title happens to have.
	if len(strings.Fields(b.search.query())) > 1 {
		return rankedRows(b.search.quickMatches, b.search.results)
	}
	if b.search.query() != "" {
		return mergeHits(b.search.quickMatches, b.search.results)
	}
	rows := make([]row, len(b.data.Sessions))
	for i, s := range b.data.Sessions {
		rows[i].Session = s
	}
	return rows
}

// rowsWhere returns a new slice of the rows whose session is wanted.
func rowsWhere(rows []row, wanted func(*sessions.Session) bool) []row {
	result := make([]row, 0, len(rows))
	for _, r := range rows {
		if wanted(r.Session) {
			result = append(result, r)
		}
	}
	return result
}

// resetList rebuilds the list of sessions, and goes to its first row.
func (b *browser) resetList(f frame) {
	b.list.rows = nil
	b.list.cursor = cursor{}
	b.refreshList(f)
}
