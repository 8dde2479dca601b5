package tui

import (
	"errors"
	"log/slog"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	tea "charm.land/bubbletea/v2"

	"ccs/internal/app"
	"ccs/internal/catalog"
	"ccs/internal/render"
	"ccs/internal/search"
	"ccs/sessions"
)

// searchState is the browser's search. Each query is answered twice: at once by a quick match on what the rows show,
// and a moment later by a full-text search of the conversations.
type searchState struct {
	input textField
	// typing is set while the keys go to input.
	typing  bool
	request latestRequest

	// quickMatches answers the current query, or an earlier one while awaitingMatches is set.
	quickMatches    []row
	awaitingMatches bool
	// holdingKeys is set if the user pressed enter before the quick matches came. The keys that follow wait in heldKeys,
	// so that they act on the new list.
	holdingKeys bool
	heldKeys    []tea.Msg

	// results holds the hits of the full-text search, and find locates the query in a text.
	results      search.Results
	find         finder
	awaitingHits bool
	// projectHasMore has an entry for each project that was searched by itself.
	// The entry is true if even that search may have left hits out.
	projectHasMore map[catalog.ProjectKey]bool
	// cutOff has the projects in which the limit on hits left sessions out.
	cutOff   map[catalog.ProjectKey]bool
	indexing *indexing
}

func (s *searchState) query() string { return s.input.Value() }

// isShown reports whether the search line is on the screen.
func (s *searchState) isShown() bool { return s.typing || s.query() != "" }

// filteredMsg brings the quick matches for a request.
type filteredMsg struct {
	request int
	rows    []row
}

// searchedMsg brings the full-text hits for a request.
type searchedMsg struct {
	request int
	results search.Results
	err     error
	// project is set if only one project was searched.
	project *catalog.ProjectKey
}

// handleQueryKey takes a key while the query is being typed.
func (b *browser) handleQueryKey(msg tea.Msg, f frame) effect {
	press, isKey := msg.(tea.KeyPressMsg)
	isControlKey := isKey && press.Text == "" // So j and k are typed, and do not move the cursor.
	switch {
	case pressed(msg, keys.back):
		b.clearSearch(f)
	case pressed(msg, keys.accept, keys.complete):
		b.search.typing = false
		b.search.holdingKeys = b.search.awaitingMatches
	case isControlKey && pressed(msg, keys.up, keys.down, keys.pageWhileTyping):
		b.handleMovement(sessionsPane, msg, f)
	default:
		return b.editQuery(msg)
	}
	return effect{}
}

// editQuery gives a key to the query's field, and searches again if that changed the text.
func (b *browser) editQuery(msg tea.Msg) effect {
	wasEmpty := b.search.query() == ""
	changed := b.search.input.edit(msg)
	if !changed {
		return effect{}
	}
	if wasEmpty {
		b.list.order = app.ByAge // For a search, that means by relevance.
		// A new search covers all projects, since people search for what they cannot place.
		b.projects.choose(projectRowKey{kind: allRow})
	}
	b.search.awaitingMatches = true
	b.search.results = search.Results{}
	b.search.find = nil
	return effect{cmd: b.startSearch()}
}

func (b *browser) clearSearch(f frame) {
	s := &b.search
	s.request.abandon()
	s.input.set("")
	s.typing = false
	s.quickMatches = nil
	s.awaitingMatches = false
	s.results = search.Results{}
	s.find = nil
	s.awaitingHits = false
	b.refreshList(f)
}

// startSearch runs the current query in the background, and cancels the work on the one before.
func (b *browser) startSearch() tea.Cmd {
	ctx, request := b.search.request.start(b.ctx)
	// The commands get copies, since the browser goes on changing while they run.
	query := b.search.query()
	snapshot := b.data.Snapshot
	projectNames := b.projects.names
	filter := catalog.Filter{WorkingDir: b.caller.Dir}
	hasOperators := search.HasOperators(query)

	quick := func() tea.Msg {
		if hasOperators { // Only the full-text search knows what they rule out.
			return filteredMsg{request: request}
		}
		return filteredMsg{request: request, rows: filterSessions(ctx, query, snapshot.Sessions, projectNames)}
	}
	b.search.awaitingHits = len(strings.TrimSpace(query)) > 1 && (hasOperators || !isTagQuery(query))
	// While the scan goes on, the full-text search waits. Each new snapshot comes here again.
	if !b.search.awaitingHits || snapshot.Unread > 0 {
		return quick
	}
	fullText := afterDelay(ctx, searchDelay, func() tea.Msg {
		results, err := b.app.SearchIn(ctx, snapshot, search.Query{Text: query, Limit: maxHits, Filter: filter})
		return searchedMsg{request: request, results: results, err: err}
	})
	return tea.Batch(quick, fullText)
}

// isTagQuery is true for "#bug", which only filters by tag, and false for "#4711", which is searched for as text.
func isTagQuery(query string) bool {
	return len(query) > 1 && query[0] == '#' && (query[1] < '0' || query[1] > '9')
}

func (b *browser) receiveQuickMatches(msg filteredMsg, f frame) effect {
	s := &b.search
	if msg.request != s.request.number {
		return effect{}
	}
	s.quickMatches = msg.rows
	if !s.awaitingMatches { // The query is the same and only the disk changed, so the cursor stays.
		b.refreshList(f)
		return effect{}
	}
	b.resetList(f)
	heldKeys := s.heldKeys
	s.awaitingMatches = false
	s.holdingKeys = false
	s.heldKeys = nil
	return effect{replay: heldKeys}
}

func (b *browser) receiveHits(msg searchedMsg, f frame) effect {
	s := &b.search
	if msg.request != s.request.number {
		return effect{}
	}
	s.awaitingHits = false
	if errors.Is(msg.err, search.ErrBadOperator) { // The value may be only half typed, so the note must go with the next key.
		s.results.Note = msg.err.Error()
		return effect{}
	}
	if msg.err != nil {
		return effect{notice: "The search failed: " + msg.err.Error()}
	}
	// The first hits for a query can go above the quick matches. A cursor that the user has not moved stays at the top.
	if s.results.Matcher == nil && b.list.cursor.index == 0 {
		b.list.rows = nil
	}
	if msg.project == nil {
		s.results = msg.results
		s.find = msg.results.Matcher()
		s.projectHasMore = map[catalog.ProjectKey]bool{}
		s.cutOff = map[catalog.ProjectKey]bool{}
		for _, session := range msg.results.CutOff {
			s.cutOff[catalog.ProjectKey{Dir: session.Dir}] = true
			s.cutOff[catalog.ProjectKey{Dir: session.Repository().Dir, IsRepository: true}] = true
		}
	} else {
		project := *msg.project
		otherProjects := slices.DeleteFunc(s.results.Hits, func(hit search.Hit) bool { return project.Contains(hit.Session) })
		s.results.Hits = slices.Concat(otherProjects, msg.results.Hits)
		s.projectHasMore[project] = msg.results.More
	}
	b.refreshList(f)
	return effect{}
}

// searchCurrentProject searches the chosen project by itself, once, if the limit on hits may have left some of its own out.
func (b *browser) searchCurrentProject() tea.Cmd {
	s := &b.search
	project := b.projects.current()
	if project == nil || !s.results.More || !s.cutOff[project.Key()] || s.awaitingHits {
		return nil
	}
	if _, searched := s.projectHasMore[project.Key()]; searched {
		return nil
	}
	s.awaitingHits = true
	s.projectHasMore[project.Key()] = true

	request := s.request.number
	snapshot := b.data.Snapshot
	query := search.Query{Text: s.query(), Limit: maxHits, Filter: project.Key().Filter()}
	query.Filter.WorkingDir = b.caller.Dir
	return func() tea.Msg {
		results, err := b.app.SearchIn(b.ctx, snapshot, query)
		return searchedMsg{request: request, results: results, err: err, project: new(project.Key())}
	}
}

// countSuffix returns "+" if a project may have more hits than are listed. A nil project stands for all of them.
func (s *searchState) countSuffix(project *catalog.Project) string {
	if !s.results.More {
		return ""
	}
	if project != nil {
		if hasMore, searched := s.projectHasMore[project.Key()]; searched && !hasMore || !s.cutOff[project.Key()] {
			return ""
		}
	}
	return "+"
}

// describeCount writes a project's number of matches. Only the text can confirm a phrase, so there it may be a least number, or unknown.
func (s *searchState) describeCount(project *catalog.Project, count int) string {
	switch suffix := s.countSuffix(project); {
	case suffix == "" || s.results.CutOffAllMatch:
		return render.Number(count)
	case count == 0:
		return "?"
	default:
		return render.Number(count) + suffix
	}
}

// matchesBeyondLimit returns the sessions that are known to match, but that the limit on hits has kept out of some rows.
func (b *browser) matchesBeyondLimit(listed []row) (unlisted []row) {
	if !b.search.results.CutOffAllMatch {
		return nil
	}
	isListed := make(map[sessions.Key]bool, len(listed))
	for _, r := range listed {
		isListed[r.Key()] = true
	}
	const isSearch = true
	for _, s := range b.search.results.CutOff {
		if b.scope.includes(s, isSearch) && !isListed[s.Key()] {
			unlisted = append(unlisted, row{Session: s})
		}
	}
	return unlisted
}

// status is the text at the right of the search line: what the search is doing.
func (s *searchState) status() string {
	switch {
	case s.indexing.isRunning() && s.indexing.progress.isKnown():
		return "indexing " + s.indexing.progress.bar(10)
	case s.awaitingHits:
		return "searching…"
	}
	return ""
}

// indexing is one update of the search index.
type indexing struct {
	progress progress
	finished atomic.Bool
}

// indexTickMsg has the index's progress redrawn.
type indexTickMsg struct{}

// isRunning is false for nil too.
func (i *indexing) isRunning() bool { return i != nil && !i.finished.Load() }

// startIndexing updates the index independently of any one query, so that typing does not interrupt it.
func (b *browser) startIndexing() tea.Cmd {
	if b.search.indexing.isRunning() || b.data.Unread > 0 || len(b.data.Sessions) == 0 {
		return nil
	}
	job := &indexing{}
	b.search.indexing = job
	snapshot := b.data.Snapshot
	return tea.Batch(job.nextTick(), func() tea.Msg {
		defer job.finished.Store(true)
		if _, err := b.app.Index(b.ctx, snapshot, job.progress.set); err != nil {
			// The next search will meet the same failure, and show it.
			slog.Debug("tui could not update the index", "error", err)
		}
		return nil
	})
}

// nextTick schedules a redraw, for as long as the indexing runs.
func (i *indexing) nextTick() tea.Cmd {
	if !i.isRunning() {
		return nil
	}
	return tea.Tick(progressDelay, func(time.Time) tea.Msg { return indexTickMsg{} })
}
