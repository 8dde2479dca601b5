package app

import (
	"context"
	"fmt"
	"slices"

	"ccs/internal/catalog"
	"ccs/internal/config"
	"ccs/internal/disk"
	"ccs/sessions"
	"ccs/sessions/agents"
	"ccs/sessions/claude"
)

// Sessions returns every session of Claude Code, and those of the other agents that are shown.
// If partial is set, it gets what is known so far while transcripts are being read.
func (a *App) Sessions(ctx context.Context, partial func(catalog.Snapshot)) (catalog.Snapshot, error) {
	return a.catalog.Refresh(ctx, catalog.Options{Partial: partial})
}

// CheckedSessions is Sessions with the archive checked as well, so that each session's Saved can be trusted.
func (a *App) CheckedSessions(ctx context.Context) (catalog.Snapshot, error) {
	return a.catalog.Refresh(ctx, catalog.Options{CheckArchive: true})
}

// ListRequest picks a page of sessions.
type ListRequest struct {
	Filter catalog.Filter
	// DownTo is the last origin to include, as for WithAtLeast. The zero value lists the live sessions, and those from other machines.
	DownTo sessions.Origin
	// WithHidden includes the sessions that are hidden by default. So does a filter for a tag.
	WithHidden bool
	// WithHiddenProjects includes the projects that the user has hidden. So does WithHidden, or any filter but a date.
	WithHiddenProjects bool
	Order              Order
	// Limit is the size of a page, or 0 for one page with everything. Pages count from 1, and 0 also means the first.
	Limit, Page int
}

// Listing is one page of sessions.
type Listing struct {
	Sessions []*sessions.Session
	// First is the number of the page's first row, and Total counts the rows of all pages.
	First, Total, Pages int
	// Hidden counts the sessions that pass the filter, but were left out by default.
	Hidden int
	// InHiddenProjects counts those that were left out because their project is hidden.
	InHiddenProjects int
	// Snapshot is the unfiltered list.
	Snapshot catalog.Snapshot
}

// List returns a page of the sessions that pass a filter, in the request's order.
func (a *App) List(ctx context.Context, request ListRequest) (Listing, error) {
	if request.Limit < 0 || request.Page < 0 {
		return Listing{}, badRequest("--limit and --page cannot be negative")
	}
	var rates config.Rates
	if request.Order == ByCost {
		rates, _ = a.Rates() // A list must work without the settings. Whoever shows the costs says that they cannot be read.
	}
	focus := request
	if request.Order == ByTokens || request.Order == ByCost {
		// Any session's subagents could bring it onto the page.
		focus.Limit = 0
		focus.Page = 0
	}
	snapshot, err := a.catalog.Refresh(ctx, catalog.Options{
		LiveOnly:   request.DownTo == sessions.Live,
		WithSynced: true,
		OnlyShown:  true,
		Focus:      func(all []*sessions.Session) []*sessions.Session { return focus.pageOf(all, rates).Sessions },
	})
	listing := request.pageOf(snapshot.Sessions, rates)
	listing.Snapshot = snapshot
	return listing, err
}

func (r ListRequest) pageOf(all []*sessions.Session, rates config.Rates) Listing {
	passing := r.Filter.Apply(withSyncedAndAtLeast(r.DownTo, all))
	passing, inHiddenProjects := r.withoutHiddenProjects(passing)
	list := passing
	if !r.WithHidden && r.Filter.Tag == "" {
		// Whoever asks for the lost sessions wants each of them, even with no messages.
		list = where(passing, func(s *sessions.Session) bool { return s.IsLost() || !s.HiddenByDefault() })
	}
	list = Sorted(list, func(s *sessions.Session) *sessions.Session { return s }, r.Order, rates)
	pageSize := max(len(list), 1)
	if r.Limit > 0 {
		pageSize = min(pageSize, r.Limit)
	}
	pages := (len(list) + pageSize - 1) / pageSize
	pagesBefore := min(max(r.Page-1, 0), pages) // The upper bound keeps a huge page number from overflowing.
	first := min(pagesBefore*pageSize, len(list))
	end := min(first+pageSize, len(list))
	return Listing{
		Sessions: slices.Clip(list[first:end]),
		First:    first,
		Total:    len(list),
		Pages:    max(pages, 1),
		Hidden:   len(passing) - len(list),

		InHiddenProjects: inHiddenProjects,
	}
}

// WhyEmpty explains why a data dir has no sessions. It is also the text of the errors that this causes.
func (a *App) WhyEmpty() string {
	if a.Agents() != agents.Claude {
		return a.whyNoneOfShown() + a.AdviceOnHiddenAgents()
	}
	return a.whyClaudeHasNone() + a.AdviceOnHiddenAgents()
}

func (a *App) whyClaudeHasNone() string {
	const advice = "If Claude Code keeps its data elsewhere, name the place with --claude-dir or " + claude.ConfigDirVariable + ".\n" +
		"To look around with sample sessions, run `ccs demo`."
	saved, _ := a.archiveStore().List() // An archive that cannot be read counts as empty here.
	switch {
	case len(saved.IDs) > 0:
		return "Claude Code has no sessions left here, but the archive has some: `ccs list --all` shows them."
	case !disk.Exists(a.Home.Dir):
		return fmt.Sprintf("No sessions: %s does not exist.\n%s", a.Home.Dir, advice)
	case !disk.IsDir(a.Home.Dir):
		return fmt.Sprintf("No sessions: %s is not a directory.\n%s", a.Home.Dir, advice)
	}
	return fmt.Sprintf("No sessions in %s yet. Each conversation with `claude` will appear here.\n%s", a.Home.Dir, advice)
}
