package app

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"ccs/internal/disk"
	"ccs/internal/notes"
	"ccs/internal/remote"
	"ccs/internal/scrub"
	"ccs/mover"
	"ccs/sessions"
)

// The limits of a text to scrub. A shorter one would also be found in other words, and a scrub cannot be undone.
const (
	shortestScrub = 6
	// LongestScrub is in bytes.
	LongestScrub = 1 << 20
)

// ScrubRequest says what to scrub: the secrets that fingerprints name, or any text.
type ScrubRequest struct {
	Fingerprints []string
	// Text is as it was typed or piped. It must never be printed or logged.
	Text string
	// Again takes the texts of earlier scrubs, here or on other machines, that are still somewhere.
	Again bool
}

// Scrubbed is what a scrub did or, in a dry run, would do.
type Scrubbed struct {
	mover.Scrubbing
	// Synced is set if this data dir has synced, so that a remote and other machines may have copies.
	Synced bool `json:"synced"`
	DryRun bool `json:"dryRun"`
}

// Scrub replaces a text with a marker in every copy. It cannot be undone, so a front end shows a dry run and asks first.
func (a *App) Scrub(ctx context.Context, request ScrubRequest, options ChangeOptions) (*Scrubbed, error) {
	if err := checkBulkChange(a.agentsOverride, sessions.Scrubbing); err != nil {
		return nil, err
	}
	texts, err := a.textsToScrub(ctx, request)
	if err != nil {
		return nil, err
	}
	sent, unreadable := remote.LoadSent(a.Home)
	var report *mover.Scrubbing
	change, err := a.change(ctx, options, func(plan *mover.Plan) error {
		if !options.DryRun {
			// What a sync left half fetched is fetched again.
			if err := disk.RemoveAll(disk.OS{}, a.Home.Path(remote.StagingDir)); err != nil {
				return err
			}
		}
		snapshot, err := a.Sessions(ctx, nil)
		if err != nil {
			return err
		}
		report, err = plan.Scrub(texts, snapshot.Sessions)
		if err != nil || options.DryRun {
			return err
		}
		// The cache is closed and erased now, so that it is not written again after the change has removed it.
		if err := a.index.Erase(); err != nil {
			return err
		}
		holders := where(snapshot.Sessions, func(s *sessions.Session) bool {
			return slices.ContainsFunc(report.Sessions, func(holder mover.ScrubbedSession) bool { return holder.ID == s.ID })
		})
		return a.rememberScrubs(plan, texts, holders, sent)
	})
	if err != nil {
		return nil, err
	}
	if change.CleanUpErr != nil {
		return nil, fmt.Errorf("the files are scrubbed, but hidden copies hold the text until the next ccs command removes them: %w",
			change.CleanUpErr)
	}
	// The scrub itself has looked through the sessions of the agents that are shown.
	hidden := a.hiddenAgentsWithData()
	for _, s := range report.Sessions {
		report.Remaining = append(report.Remaining, carriedCopies(s.ID, a.Home.Path(notes.File(s.ID)), hidden)...)
	}
	return &Scrubbed{Scrubbing: *report, Synced: sent.HasRemote() || len(unreadable) > 0, DryRun: options.DryRun}, nil
}

// rememberScrubs plans a record of each text that has none yet. holders is the sessions that have any of the texts.
func (a *App) rememberScrubs(plan *mover.Plan, texts []string, holders []*sessions.Session, sent remote.Sent) error {
	known, err := a.archiveStore().ScrubRecords()
	if err != nil {
		return err
	}
	var records []scrub.Record
	for _, text := range texts {
		if slices.ContainsFunc(known, func(record scrub.Record) bool { return record.Is(text) }) {
			continue
		}
		record := scrub.NewRecord(text)
		// Other machines may have a text that was sent, even if the remote has since lost it, so they need its record.
		wasSent := func(s *sessions.Session) bool { return sent.Holds(s, scrub.New(text)) }
		record.Guessable = record.Guessable && !slices.ContainsFunc(holders, wasSent)
		records = append(records, record)
	}
	return plan.RememberScrubs(records)
}

// textsToScrub checks a request, and returns each form in which its texts can stand in a file.
func (a *App) textsToScrub(ctx context.Context, request ScrubRequest) (texts []string, err error) {
	var values []string
	switch {
	case len(request.Fingerprints) > 0 && request.Text != "":
		return nil, badRequest("give either fingerprints or a text")
	case len(request.Fingerprints) > 0:
		values, err = a.secretValues(ctx, request.Fingerprints)
	case request.Again:
		values, err = a.engine(ChangeOptions{}).ScrubbedTextsLeft(ctx)
		if err == nil && len(values) == 0 {
			err = errors.New("no session or backup here holds a text that was scrubbed before")
		}
	default:
		values = []string{cleanTypedText(request.Text)}
	}
	if err != nil {
		return nil, err
	}
	for _, value := range values {
		if err := checkScrubText(value); err != nil {
			return nil, &RequestError{Cause: err}
		}
		// Text of several lines is found whichever line ends it was given or stored with.
		withLF := strings.ReplaceAll(value, "\r\n", "\n")
		texts = append(texts, value, withLF, strings.ReplaceAll(withLF, "\n", "\r\n"))
	}
	slices.Sort(texts)
	return slices.Compact(texts), nil
}

// cleanTypedText takes off what an editor or a shell puts around a text.
func cleanTypedText(typed string) string {
	return strings.TrimSpace(strings.TrimPrefix(typed, "\ufeff"))
}

func checkScrubText(text string) error {
	switch {
	case text == "":
		return errors.New("there is no text to scrub")
	case len(text) > LongestScrub:
		return fmt.Errorf("the text is longer than the limit of %d MiB", LongestScrub>>20)
	case !utf8.ValidString(text) || strings.ContainsRune(text, 0):
		return errors.New("the text is not in UTF-8; if it comes from a file in UTF-16, save that as UTF-8")
	case utf8.RuneCountInString(text) < shortestScrub:
		return fmt.Errorf("the text is shorter than %d characters, so it would be found in other words too", shortestScrub)
	case scrub.IsInMarker(text):
		return errors.New("the text is part of the marker that a scrub writes")
	}
	return nil
}
