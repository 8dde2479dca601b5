package app

import (
	"context"

	"ccs/internal/blame"
	"ccs/internal/secrets"
)

// The most characters that an agent is shown of an exchange's texts.
const longestExchangeText = 600

// AgentBlame is a page of the sessions that wrote some code. Every text in it is printable, and has its secrets masked.
// It quotes none of the code, which the agent may have no permission to read.
type AgentBlame struct {
	Kind    BlameKind
	Authors []AuthorFinding
	// More is set if another page follows.
	More bool
	// Elsewhere counts the sessions that are left out because they are outside the caller's repository.
	Elsewhere int
	// ByCaller is set if the calling session wrote some of the code. It is never among the Authors.
	ByCaller bool
}

// AuthorFinding is what an agent is told of a session that wrote some code.
type AuthorFinding struct {
	Finding
	Exchange
	Turn int
	// Position is that of the edit.
	Position Position
	Ranges   []blame.Range
	Sureness blame.Sureness
	Evidence blame.Evidence
}

// BlameForAgent ranks sessions as Blame does.
func (a *App) BlameForAgent(ctx context.Context, caller Caller, target string, request LookupRequest) (AgentBlame, error) {
	filter, err := request.filterFor(caller)
	if err != nil {
		return AgentBlame{}, err
	}
	result, err := a.findAuthors(ctx, caller, target, filter)
	if err != nil {
		return AgentBlame{}, err
	}
	page := AgentBlame{Kind: result.Kind}
	for _, s := range result.FilteredOut {
		if s.ID == caller.Session {
			page.ByCaller = true
		} else {
			page.Elsewhere++
		}
	}
	var others []BlamedSession
	for _, found := range result.Sessions {
		if found.Session.ID == caller.Session {
			page.ByCaller = true
		} else {
			others = append(others, found)
		}
	}
	others = others[min(request.Skip, len(others)):]
	page.More = len(others) > request.Limit
	for _, found := range others[:min(request.Limit, len(others))] {
		author, err := describeAuthor(ctx, found.Match)
		if err != nil {
			return AgentBlame{}, err
		}
		page.Authors = append(page.Authors, author)
	}
	return page, nil
}

func describeAuthor(ctx context.Context, match blame.Match) (AuthorFinding, error) {
	masker, err := secrets.MaskerFor(ctx, match.Session)
	if err != nil {
		return AuthorFinding{}, err
	}
	exchange := exchangeAt(ctx, match.Session, match.Place)
	author := AuthorFinding{
		Finding: describe(masker, match.Session),
		Exchange: Exchange{
			Prompt:        maskedLine(masker, exchange.Prompt, longestExchangeText),
			EarlierPrompt: maskedLine(masker, exchange.EarlierPrompt, longestExchangeText),
			Said:          maskedLine(masker, exchange.Said, longestExchangeText),
		},
		Turn:     match.Turn,
		Position: Position{File: match.Transcript, Offset: match.Offset},
		Sureness: match.Sureness,
		Evidence: match.Evidence,
	}
	for _, lines := range match.Ranges {
		lines.Path = maskedLine(masker, lines.Path, longestPath)
		author.Ranges = append(author.Ranges, lines)
	}
	return author, ctx.Err()
}
