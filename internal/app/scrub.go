package app

import (
	"context"
	"errors"

	"ccs/mover"
)

// ScrubRequest says what to scrub: the secrets that fingerprints name, or any text.
type ScrubRequest struct {
	Fingerprints []string
	// Text is as it was typed or piped. It must never be printed or logged.
	Text string
}

// Scrubbed is what a scrub did or, in a dry run, would do.
type Scrubbed struct {
	mover.Scrubbing
	DryRun bool `json:"dryRun"`
}

// Scrub replaces a text with a marker in every copy. It cannot be undone, so a front end shows a dry run and asks first.
func (a *App) Scrub(context.Context, ScrubRequest, ChangeOptions) (*Scrubbed, error) {
	return nil, errors.New("scrubbing is not available yet")
}
