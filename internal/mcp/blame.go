package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"ccs/internal/app"
	"ccs/internal/render"
	"ccs/internal/wording"
)

// defaultAuthors is lower than the limit of a list, since the first few sessions have written nearly all.
const defaultAuthors = 5

type blameArguments struct {
	Target string `json:"target" jsonschema:"FILE:LINE, FILE:FROM-TO, FILE or a git commit. A path starts at the working directory."`
	All    bool   `json:"all,omitempty" jsonschema:"Also name sessions from outside the current repository."`
	Limit  int    `json:"limit,omitempty" jsonschema:"How many sessions to return, up to 50. The default is 5."`
	Offset int    `json:"offset,omitempty" jsonschema:"How many sessions to skip, to read on after an earlier result."`
	budget
}

func (h handlers) blame(ctx context.Context, given blameArguments) (string, error) {
	room, budgetErr := given.bytes()
	request, requestErr := listArguments{All: given.All, Limit: cmp.Or(given.Limit, defaultAuthors), Offset: given.Offset}.request()
	if err := errors.Join(budgetErr, requestErr); err != nil {
		return "", err
	}
	page, err := h.app.BlameForAgent(ctx, h.app.CurrentCaller(h.callerAtStart), given.Target, request)
	if err != nil {
		return "", err
	}
	return blameText(page, request, room), nil
}

// blameText lists as many sessions as fit in the room, and says which are left out.
func blameText(page app.AgentBlame, request app.LookupRequest, room int) string {
	var leftOut string
	if page.ByCaller {
		leftOut += "The current session wrote some of it, and is not listed.\n"
	}
	if page.Elsewhere > 0 {
		leftOut += render.Count(page.Elsewhere, "session") + ` outside this repository wrote some of it: send "all": true.` + "\n"
	}
	switch {
	case len(page.Authors) > 0:
	case request.Skip > 0:
		return leftOut + nothingFound(request)
	default:
		return cmp.Or(leftOut, wording.NoAuthor(page.Kind))
	}
	var entries []string
	for _, author := range page.Authors {
		entries = append(entries, authorText(author))
	}
	return leftOut + pageText("", entries, page.More, request, room-len(leftOut))
}

// authorText has first what is needed to read on, in case the rest is cut.
func authorText(author app.AuthorFinding) string {
	const mostFiles, mostRanges = 10, 12
	var entry strings.Builder
	entry.WriteString(findingText(author.Finding))
	fmt.Fprintf(&entry, "written in: turn %d, around %q\n", author.Turn, author.Position)
	fmt.Fprintf(&entry, "%s: %s\n", author.Sureness, wording.BlameWhy(author.Evidence))
	add := func(name, content string) {
		if content != "" {
			fmt.Fprintf(&entry, "%s: %s\n", name, content)
		}
	}
	add("earlier prompt", author.EarlierPrompt)
	add("prompt", author.Prompt)
	add("the agent said", author.Said)
	add("lines", strings.Join(wording.LineRanges(author.Ranges, mostFiles, mostRanges), "; "))
	return entry.String()
}
