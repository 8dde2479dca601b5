package tui

import (
	"context"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	tea "charm.land/bubbletea/v2"

	"ccs/internal/catalog"
	"ccs/internal/render"
	"ccs/internal/search"
)

func (b *browser) typeQuery(msg tea.Msg, f frame) effect {
	press, isKey := msg.(tea.KeyPressMsg)
	switch {
	case pressed(msg, keys.back):
		b.clearQuery(f)
	case pressed(msg, keys.accept, keys.complete):
		if b.typing = false; !b.answered {
			b.held = []tea.Msg{}
		}
	case isKey && press.Text == "" && pressed(msg, keys.up, keys.down, bind("", "", "pgup", "pgdown")):
		b.move(sessionsPane, msg, f)
	default:
		empty := b.query.Value() == ""
		if !b.query.edit(msg) {
			break
		}
		if empty {
			b.projects.at = 0 // A search is for something whose project one has forgotten.
		}
		b.answered, b.results, b.find = false, search.Results{}, nil
		return b.startFilter()
	}
	return effect{}
}

func (b *browser) clearQuery(f frame) {
	b.cancelFilter()
	b.query.set("")
	b.typing, b.matches, b.answered = false, nil, true
	b.results, b.find, b.searching = search.Results{}, nil, false
	b.generation++
	b.refill(f)
}

// startFilter matches in the background, and drops the work on the query before.
func (b *browser) startFilter() effect {
	b.cancelFilter()
	b.generation++
	var ctx context.Context
	ctx, b.cancelFilter = context.WithCancel(b.ctx)
	generation, query, list, names := b.generation, b.query.Value(), b.data.Sessions, b.projects.names
	snapshot := b.data.Snapshot
	quick := func() tea.Msg { return filteredMsg{generation, filterSessions(ctx, query, list, names)} }
	if b.searching = len(strings.TrimSpace(query)) > 1 && !isLabel(query); !b.searching || snapshot.Unread > 0 {
		return effect{cmd: quick}
	}
	return effect{cmd: tea.Batch(quick, tea.Tick(searchPause, func(time.Time) tea.Msg {
		if ctx.Err() != nil {
			return nil
		}
		results, err := b.app.SearchIn(ctx, snapshot, search.Query{Text: query, Limit: mostHits})
		return searchedMsg{generation, results, err, nil}
	}))}
}

func (b *browser) filtered(msg filteredMsg, f frame) effect {
	if msg.generation != b.generation {
		return effect{}
	}
	if b.matches = msg.rows; b.answered {
		b.refill(f)
		return effect{}
	}
	b.restart(f)
	held := b.held
	b.answered, b.held = true, nil
	return effect{replay: held}
}

// fullText is the state of the search that follows the quick match.
type fullText struct {
	results search.Results
	// narrowed is the projects that were searched alone, since the limit cut the results off. It is true for those that may have more.
	narrowed  map[string]bool
	find      finder
	searching bool
	indexing  *indexProgress
}

type searchedMsg struct {
	generation int
	results    search.Results
	err        error
	// dir is set if only one project was searched.
	dir *string
}

func (b *browser) searched(msg searchedMsg, f frame) effect {
	if msg.generation != b.generation {
		return effect{}
	}
	if b.searching = false; msg.err != nil {
		return effect{notice: "The search failed: " + msg.err.Error()}
	}
	if msg.dir == nil {
		b.results, b.find, b.narrowed = msg.results, msg.results.Matcher(), map[string]bool{}
	} else {
		others := slices.DeleteFunc(b.results.Hits, func(hit search.Hit) bool { return hit.Dir == *msg.dir })
		b.results.Hits, b.narrowed[*msg.dir] = slices.Concat(others, msg.results.Hits), msg.results.More
	}
	b.refill(f)
	return effect{}
}

// narrow searches the chosen project alone, if the best hits of all may have crowded its own out.
func (b *browser) narrow() tea.Cmd {
	project := b.projects.current()
	if project == nil || !b.results.More || b.searching {
		return nil
	}
	if _, done := b.narrowed[project.Dir]; done {
		return nil
	}
	b.searching, b.narrowed[project.Dir] = true, true
	generation, snapshot := b.generation, b.data.Snapshot
	query := search.Query{Text: b.query.Value(), Limit: mostHits, Filter: catalog.Filter{Dir: &project.Dir}}
	return func() tea.Msg {
		results, err := b.app.SearchIn(b.ctx, snapshot, query)
		return searchedMsg{generation, results, err, &project.Dir}
	}
}

// orMore is "+" where a project, or with nil all of them, may have more hits than show.
func (t fullText) orMore(p *catalog.Project) string {
	more := t.results.More
	if p != nil {
		if own, searched := t.narrowed[p.Dir]; searched {
			more = more && own
		}
	}
	if more {
		return "+"
	}
	return ""
}

type indexProgress struct {
	done, total atomic.Int64
	finished    atomic.Bool
}

type indexTickMsg struct{}

// startIndexing builds the index apart from any one query, so that typing does not interrupt it.
func (b *browser) startIndexing() effect {
	if b.indexing != nil && !b.indexing.finished.Load() || b.data.Unread > 0 || len(b.data.Sessions) == 0 {
		return effect{}
	}
	progress, snapshot := &indexProgress{}, b.data.Snapshot
	b.indexing = progress
	return effect{cmd: tea.Batch(progress.tick(), func() tea.Msg {
		defer progress.finished.Store(true)
		_, _ = b.app.Index(b.ctx, snapshot, func(done, total int64) { // A search will meet any failure again.
			progress.done.Store(done)
			progress.total.Store(total)
		})
		return nil
	})}
}

func (p *indexProgress) tick() tea.Cmd {
	if p.finished.Load() {
		return nil
	}
	return tea.Tick(progressAfter, func(time.Time) tea.Msg { return indexTickMsg{} })
}

// status is what the search is doing, or has to say.
func (t fullText) status() string {
	switch p := t.indexing; {
	case p != nil && !p.finished.Load() && p.total.Load() > 0:
		return "indexing " + render.Progress(p.done.Load(), p.total.Load(), 10)
	case t.searching:
		return "searching…"
	}
	return render.Line(t.results.Note)
}

// isLabel tells #tag, which only filters, from #4711, which is searched for.
func isLabel(query string) bool {
	return len(query) > 1 && query[0] == '#' && (query[1] < '0' || query[1] > '9')
}
