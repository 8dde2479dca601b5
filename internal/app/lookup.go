package app

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"time"

	"ccs/internal/catalog"
	"ccs/internal/redact"
	"ccs/internal/render"
	"ccs/internal/search"
	"ccs/internal/secrets"
	"ccs/internal/text"
	"ccs/sessions"
)

// These errors say why an agent's lookup was refused.
var (
	ErrUnknownID       = errors.New("no session has this id")
	ErrAmbiguousID     = errors.New("several sessions have an id that starts like this")
	ErrCallingSession  = errors.New("this is the calling session")
	ErrOtherRepository = errors.New("this session is outside the caller's repository")
	ErrNoRepository    = errors.New("the caller's directory is unknown or was deleted")
)

// CurrentCaller brings the caller of a long-lived process up to date: its client may have gone on to another session or directory.
func (a *App) CurrentCaller(atStart Caller) Caller {
	parent, found := a.Home.FindParent(os.Getppid())
	if !found {
		return atStart
	}
	caller := atStart
	caller.Session = parent.Session
	// A program between the client and this process has chosen its own directory.
	if parent.PID == os.Getppid() {
		caller.Dir = cmp.Or(parent.Dir, caller.Dir)
	}
	return caller
}

// LookupRequest is an agent's request for earlier sessions. The calling session is never among them.
type LookupRequest struct {
	Filter FilterRequest
	// All lifts the limit to the caller's repository. So does a Filter.Project.
	All bool
	// Skip is how many results an earlier request has had, and Limit how many more are wanted.
	Skip, Limit int
}

// LeavesRepository reports whether the results may be from outside the caller's repository.
func (r LookupRequest) LeavesRepository() bool {
	return r.All || r.Filter.Project != "" || r.Filter.Repo != ""
}

func (r LookupRequest) filterFor(caller Caller) (catalog.Filter, error) {
	if r.Skip < 0 || r.Limit < 1 {
		return catalog.Filter{}, badRequest("the offset cannot be negative, and the limit must be 1 or more")
	}
	filter, err := r.Filter.Parse(caller)
	if err != nil || r.LeavesRepository() {
		return filter, err
	}
	if caller.Dir == "" {
		return filter, ErrNoRepository
	}
	filter.RepositoryOf = caller.Dir
	return filter, nil
}

// Lookup is a page of earlier sessions. Every text in it is printable, and has its secrets masked.
type Lookup struct {
	Sessions []Finding
	// More is set if another page may follow.
	More bool
	// Note says how the query was read, if that is not plain.
	Note string
}

// Finding is what an agent is told of a session.
type Finding struct {
	ID, Title, Dir, Branch string
	LastActiveAt           time.Time
	// Agent names the agent that wrote the replies. It is empty for Claude Code.
	Agent string
	// State says whether the session is running or unfinished. It is empty if it is neither.
	State string
	// Shipped names the latest pull requests and commits. It is empty if there are none.
	Shipped string
	// Summary is set in a list of recent sessions, and Matches in the results of a search.
	Summary string
	Matches []Match
}

// Match is a passage that a search found.
type Match struct {
	Field search.Field
	Text  string
	// Turn is 0 if it is not known.
	Turn int
	// Position is nil for a match outside the conversation, such as in the title.
	Position *Position
}

// SearchForAgent ranks sessions as Search does.
func (a *App) SearchForAgent(ctx context.Context, caller Caller, query string, request LookupRequest) (Lookup, error) {
	if strings.TrimSpace(query) == "" {
		return Lookup{}, badRequest("the query is empty")
	}
	filter, err := request.filterFor(caller)
	if err != nil {
		return Lookup{}, err
	}
	results, err := a.Search(ctx, search.Query{Text: query, Filter: filter, Limit: request.Skip + request.Limit, Except: caller.Session})
	if err != nil {
		return Lookup{}, err
	}
	hits := results.Hits[min(request.Skip, len(results.Hits)):]
	masker, err := maskerForHits(ctx, hits)
	if err != nil {
		return Lookup{}, err
	}
	lookup := Lookup{More: results.More, Note: maskedLine(masker, results.Note, longestNote)}
	for _, hit := range hits {
		finding := describe(masker, hit.Session)
		for _, snippet := range hit.Snippets {
			finding.Matches = append(finding.Matches, Match{
				Field:    snippet.Field,
				Text:     maskedLine(masker, snippet.Masked(masker), longestSnippet),
				Turn:     snippet.Turn,
				Position: positionOf(ctx, hit.Session, snippet, masker),
			})
		}
		lookup.Sessions = append(lookup.Sessions, finding)
	}
	return lookup, ctx.Err()
}

// RecentForAgent lists sessions with their summaries, newest first.
func (a *App) RecentForAgent(ctx context.Context, caller Caller, request LookupRequest) (Lookup, error) {
	filter, err := request.filterFor(caller)
	if err != nil {
		return Lookup{}, err
	}
	listing, err := a.List(ctx, ListRequest{Filter: filter, DownTo: sessions.Archived, WithHiddenProjects: true})
	if err != nil {
		return Lookup{}, err
	}
	others := where(listing.Sessions, func(s *sessions.Session) bool { return s.ID != caller.Session })
	others = others[min(request.Skip, len(others)):]
	lookup := Lookup{More: len(others) > request.Limit}
	others = others[:min(request.Limit, len(others))]
	masker, err := secrets.MaskerFor(ctx, others...)
	if err != nil {
		return Lookup{}, err
	}
	for _, s := range others {
		about, _ := a.Summary(s) // The title may do.
		finding := describe(masker, s)
		finding.Summary = maskedLine(masker, about.Text, longestSummary)
		lookup.Sessions = append(lookup.Sessions, finding)
	}
	return lookup, ctx.Err()
}

// findForAgent returns the session with an id or the start of one. It takes no other REF, so that its errors quote no titles.
func (a *App) findForAgent(ctx context.Context, caller Caller, id string, all bool) (*sessions.Session, error) {
	snapshot, err := a.ShownSessions(ctx, nil)
	if err != nil {
		return nil, err
	}
	found := where(snapshot.Sessions, func(s *sessions.Session) bool { return s.ID == id })
	if found == nil {
		found = where(snapshot.Sessions, func(s *sessions.Session) bool { return hasIDPrefix(s.ID, id) })
	}
	switch {
	case found == nil:
		return nil, ErrUnknownID
	case where(found, func(s *sessions.Session) bool { return s.ID != found[0].ID }) != nil:
		return nil, ErrAmbiguousID
	case found[0].ID == caller.Session:
		return nil, ErrCallingSession
	case all:
		return found[0], nil
	case caller.Dir == "":
		return nil, ErrNoRepository
	}
	inRepository := where(found, catalog.InRepositoryOf(caller.Dir))
	if inRepository == nil {
		return nil, ErrOtherRepository
	}
	return inRepository[0], nil
}

// The most characters that an agent is shown of each text.
const (
	longestTitle   = 120
	longestName    = 60
	longestPath    = 160
	longestNote    = 200
	longestSnippet = 300
	longestSummary = 400
)

func describe(masker *redact.Masker, s *sessions.Session) Finding {
	return Finding{
		ID:           s.ID,
		Title:        maskedLine(masker, s.Title, longestTitle),
		Dir:          maskedLine(masker, s.Dir, longestPath),
		Branch:       maskedLine(masker, s.Facts.Branch, longestName),
		LastActiveAt: s.LastActiveAt,
		Agent:        s.OtherAgent(),
		State:        render.StateWords(s),
		Shipped:      maskedLine(masker, shippedLine(s), longestSummary),
	}
}

// shippedLine lists a session's pull requests and then its commits, the latest of each first.
func shippedLine(s *sessions.Session) string {
	commits, pullRequests := s.Facts.Shipped.Lines()
	all := slices.Concat(commits, pullRequests)
	slices.Reverse(all)
	return strings.Join(all, "; ")
}

// masked makes a text printable first, because an escape sequence in a secret would hide it from the masker.
func masked(masker *redact.Masker, original string) string {
	return masker.Mask(text.Printable(original))
}

// maskedLine masks a text that may have been cut before, as a title is. What is left of a secret at such a cut is too short to be
// recognised, so a long word before an ellipsis is dropped.
func maskedLine(masker *redact.Masker, original string, limit int) string {
	const longestPlainWord = 12
	words := strings.Fields(masked(masker, original))
	for i, word := range words {
		start, isCut := strings.CutSuffix(word, "…")
		if isCut && len(start) > longestPlainWord {
			words[i] = "…"
		}
	}
	return text.OneLine(strings.Join(words, " "), limit)
}
