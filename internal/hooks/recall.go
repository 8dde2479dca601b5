package hooks

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"ccs/internal/app"
	"ccs/internal/llm"
	"ccs/internal/render"
	"ccs/internal/summary"
)

const (
	searchSkill = "session-search"

	defaultWanted, mostWanted = 10, 50
	defaultDays, mostDays     = 90, 36500
	// The candidates have to fit in the 10,000 characters of a hook's text that the client passes on.
	candidatesRoom = 8500
	longestExcerpt = 620
)

// recall answers the search skill with candidates for the model to choose from.
func (h *hook) recall(ctx context.Context, arguments string) reply {
	request := parseRecall(arguments)
	if request.Query == "" {
		return reply{context: "ccs could not search: there is no query; ask the user what to look for"}
	}
	hits, err := h.app.Recall(ctx, h.caller, request)
	if err != nil {
		return reply{context: "ccs could not search: " + err.Error()}
	}
	excerpts, err := h.app.Excerpts(ctx, hits)
	if err != nil {
		return reply{context: "ccs could not search: " + err.Error()}
	}
	var candidates strings.Builder
	count := 0
	for i, hit := range hits {
		candidate := fmt.Sprintf("Project: %s\nDate: %s\nResume: %s\n%s\n\n",
			render.Path(hit.Dir), hit.LastActiveAt.Format(time.DateOnly),
			h.app.OfferResume(hit.Session).Command, summary.Clip(nil, excerpts[i], longestExcerpt))
		if candidates.Len()+len(candidate) > candidatesRoom {
			break
		}
		candidates.WriteString(candidate)
		count++
	}
	return reply{context: fmt.Sprintf("ccs found %s in the last %s. The user wants at most %d.\n%s",
		render.Count(count, "candidate"), render.Count(request.Days, "day"), request.Wanted, llm.WrapAsData(candidates.String()))}
}

// parseRecall reads the skill's arguments: a query, then perhaps a number of results, then perhaps a number of days.
func parseRecall(arguments string) app.RecallRequest {
	words := strings.Fields(arguments)
	var numbers []int
	for len(words) > 1 && len(numbers) < 2 {
		number, _ := strconv.Atoi(words[len(words)-1])
		if number < 1 {
			break
		}
		words = words[:len(words)-1]
		numbers = slices.Insert(numbers, 0, number)
	}
	// Nobody asks for 404 results, so such a number is part of the query.
	for len(numbers) > 0 && numbers[0] > mostWanted {
		words = append(words, strconv.Itoa(numbers[0]))
		numbers = numbers[1:]
	}
	request := app.RecallRequest{Query: strings.Join(words, " "), Wanted: defaultWanted, Days: defaultDays}
	if len(numbers) > 0 {
		request.Wanted = numbers[0]
	}
	if len(numbers) > 1 {
		request.Days = min(numbers[1], mostDays)
	}
	return request
}
