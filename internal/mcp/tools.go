package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"ccs/internal/app"
)

const (
	defaultLimit, mostLimit = 10, 50
	mostOffset              = 10_000

	// Claude Code warns of a result over 10,000 tokens, and does not pass on one over 25,000.
	defaultTokens, leastTokens, mostTokens = 4000, 500, 15_000
	// bytesPerToken is on the low side for prose and about right for code, so that a result seldom exceeds its budget.
	bytesPerToken = 3
)

// budget is the argument that every tool has.
type budget struct {
	MaxTokens int `json:"max_tokens,omitempty" jsonschema:"The size of the result, from 500 to 15000. The default is 4000."`
}

func (b budget) bytes() (int, error) {
	tokens := cmp.Or(b.MaxTokens, defaultTokens)
	if tokens < leastTokens {
		return 0, fmt.Errorf("max_tokens must be from %d to %d", leastTokens, mostTokens)
	}
	return min(tokens, mostTokens) * bytesPerToken, nil
}

type listArguments struct {
	All        bool   `json:"all,omitempty" jsonschema:"Look in every project, and not only in the current repository."`
	Project    string `json:"project,omitempty" jsonschema:"Look in another project: its path, or a part of that."`
	Branch     string `json:"branch,omitempty" jsonschema:"Only sessions on this git branch."`
	Tag        string `json:"tag,omitempty" jsonschema:"Only sessions with this tag."`
	Since      string `json:"since,omitempty" jsonschema:"A date or an age, such as 2027-01-31, yesterday or 30d."`
	Until      string `json:"until,omitempty" jsonschema:"A date or an age, as for since."`
	Waiting    bool   `json:"waiting,omitempty" jsonschema:"Only running sessions that wait for the user."`
	Unfinished bool   `json:"unfinished,omitempty" jsonschema:"Only stopped sessions that were left unfinished."`
	Limit      int    `json:"limit,omitempty" jsonschema:"How many sessions to return, up to 50. The default is 10."`
	Offset     int    `json:"offset,omitempty" jsonschema:"How many sessions to skip, to read on after an earlier result."`
	budget
}

func (a listArguments) request() (app.LookupRequest, error) {
	if a.Offset > mostOffset {
		return app.LookupRequest{}, fmt.Errorf("offset must be at most %d", mostOffset)
	}
	return app.LookupRequest{
		Filter: app.FilterRequest{
			Project: a.Project, Branch: a.Branch, Tag: a.Tag, Since: a.Since, Until: a.Until,
			Waiting: a.Waiting, Unfinished: a.Unfinished,
		},
		All:   a.All,
		Skip:  a.Offset,
		Limit: min(cmp.Or(a.Limit, defaultLimit), mostLimit),
	}, nil
}

type searchArguments struct {
	Query string `json:"query" jsonschema:"Words, a question, a phrase in quotes, or a pasted error or command. -word excludes."`
	listArguments
}

type readArguments struct {
	ID       string `json:"id" jsonschema:"The session's id, from search_sessions or recent_sessions."`
	Around   string `json:"around,omitempty" jsonschema:"The position of a hit, to read it with what comes before and after."`
	From     string `json:"from,omitempty" jsonschema:"A position from an earlier result, to read on from there."`
	FromTurn int    `json:"from_turn,omitempty" jsonschema:"The first turn to read, from 1. The last turn is -1."`
	ToTurn   int    `json:"to_turn,omitempty" jsonschema:"The last turn to read."`
	All      bool   `json:"all,omitempty" jsonschema:"Allow a session from outside the current repository."`
	budget
}

// handlers turn a tool's arguments into a request, and its result into text.
type handlers struct {
	app           *app.App
	callerAtStart app.Caller
}

func (h handlers) search(ctx context.Context, given searchArguments) (string, error) {
	return h.list(given.listArguments, func(caller app.Caller, request app.LookupRequest) (app.Lookup, error) {
		return h.app.SearchForAgent(ctx, caller, given.Query, request)
	})
}

func (h handlers) recent(ctx context.Context, given listArguments) (string, error) {
	return h.list(given, func(caller app.Caller, request app.LookupRequest) (app.Lookup, error) {
		return h.app.RecentForAgent(ctx, caller, request)
	})
}

func (h handlers) list(given listArguments, lookUp func(app.Caller, app.LookupRequest) (app.Lookup, error)) (string, error) {
	room, budgetErr := given.bytes()
	request, requestErr := given.request()
	if err := errors.Join(budgetErr, requestErr); err != nil {
		return "", err
	}
	lookup, err := lookUp(h.app.CurrentCaller(h.callerAtStart), request)
	if err != nil {
		return "", err
	}
	return listText(lookup, request, room), nil
}

func (h handlers) read(ctx context.Context, given readArguments) (string, error) {
	room, budgetErr := given.bytes()
	from, fromErr := optionalPosition(given.From)
	around, aroundErr := optionalPosition(given.Around)
	if err := cmp.Or(budgetErr, fromErr, aroundErr); err != nil {
		return "", err
	}
	reading, err := h.app.ReadForAgent(ctx, h.app.CurrentCaller(h.callerAtStart), app.ReadRequest{
		ID:       given.ID,
		All:      given.All,
		FromTurn: given.FromTurn,
		ToTurn:   given.ToTurn,
		From:     from,
		Around:   around,
		Room:     room - frameBytes - sessionLineBytes,
	})
	if err != nil {
		return "", err
	}
	return readingText(reading, given), nil
}

func optionalPosition(written string) (*app.Position, error) {
	if written == "" {
		return nil, nil
	}
	position, err := app.ParsePosition(written)
	return &position, err
}
