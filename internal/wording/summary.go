package wording

import (
	"fmt"

	"ccs/internal/app"
	"ccs/internal/render"
	"ccs/sessions"
)

// SummaryCost says what a batch of summaries will cost, without the full stop.
func SummaryCost(estimate *app.SummaryEstimate) string {
	const oneCent = 0.01
	amount := "about " + sessions.Cost{USD: max(estimate.Cost.USD, oneCent)}.String()
	if estimate.Cost.Unpriced != nil {
		amount = "an unknown amount"
	}
	count := render.Count(estimate.Sessions, "session")
	return fmt.Sprintf("Summarizing %s with %s will cost your API key %s", count, estimate.Model, amount)
}
