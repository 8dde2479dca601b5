package wording

import (
	"fmt"

	"ccs/internal/app"
	"ccs/sessions"
)

// SummaryCost says what a batch of summaries will cost, without the full stop.
func SummaryCost(estimate *app.SummaryEstimate) string {
	const oneCent = 0.01
	amount := "about " + sessions.Cost{USD: max(estimate.Cost.USD, oneCent)}.String()
	if estimate.Cost.Unpriced != nil {
		amount = "an unknown amount"
	}
	return fmt.Sprintf("Summarising %d sessions with %s will cost your API key %s", estimate.Sessions, estimate.Model, amount)
}
