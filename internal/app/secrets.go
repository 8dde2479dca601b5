package app

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"ccs/internal/catalog"
	"ccs/internal/remote"
	"ccs/internal/render"
	"ccs/internal/scrub"
	"ccs/internal/secrets"
	"ccs/internal/text"
	"ccs/mover"
	"ccs/sessions"
)

// SecretsRequest picks the secrets to list.
type SecretsRequest struct {
	Filter catalog.Filter
	// Dismissed asks for the dismissed secrets in place of the others.
	Dismissed bool
	// Progress, if set, is called from several goroutines.
	Progress func(done, total int64)
}

// SecretList is the secrets in the sessions that pass a filter.
type SecretList struct {
	Secrets []secrets.Secret
	// LeftOut counts the dismissed secrets or, in a list of those, the others.
	LeftOut int
	// Problems says what could not be read.
	Problems []error
}

// Secrets lists each distinct secret in the sessions, the sure ones first.
func (a *App) Secrets(ctx context.Context, request SecretsRequest) (SecretList, error) {
	dismissed, err := secrets.LoadDismissed(a.Home)
	if err != nil {
		return SecretList{}, err
	}
	scan, snapshot, err := a.beginScanOf(ctx, a.ShownSessions, request.Progress)
	if err != nil {
		return SecretList{}, err
	}
	defer scan.Close()
	sent, problems := remote.LoadSent(a.Home)
	found, err := scan.List(ctx, request.Filter.Apply(snapshot.Sessions), sent)
	list := SecretList{Problems: slices.Concat(snapshot.Problems, problems, scan.Problems())}
	for _, secret := range found {
		secret.Dismissed = dismissed[secret.Fingerprint]
		if secret.Dismissed == request.Dismissed {
			list.Secrets = append(list.Secrets, secret)
		} else {
			list.LeftOut++
		}
	}
	return list, err
}

func (a *App) beginScan(ctx context.Context, progress func(done, total int64)) (*secrets.Scan, catalog.Snapshot, error) {
	return a.beginScanOf(ctx, a.Sessions, progress)
}

// lister is Sessions or ShownSessions.
type lister func(ctx context.Context, partial func(catalog.Snapshot)) (catalog.Snapshot, error)

func (a *App) beginScanOf(ctx context.Context, list lister, progress func(done, total int64)) (*secrets.Scan, catalog.Snapshot, error) {
	snapshot, err := list(ctx, nil)
	if err != nil {
		return nil, snapshot, err
	}
	scan := secrets.Begin(ctx, a.Home, snapshot)
	scan.Progress = progress
	return scan, snapshot, nil
}

// secretValues reads the values of secrets from the sessions, dismissed ones too, in the order of their fingerprints.
// Each fingerprint is as typed: the start of one will do, in any letter case.
func (a *App) secretValues(ctx context.Context, typed []string) ([]string, error) {
	scan, snapshot, err := a.beginScan(ctx, nil)
	if err != nil {
		return nil, err
	}
	defer scan.Close()
	fingerprints, err := findFingerprints(ctx, scan, snapshot, typed)
	if err != nil {
		return nil, err
	}
	var values []string
	for _, fingerprint := range fingerprints {
		value := scan.Values(ctx, map[string]bool{fingerprint: true})[fingerprint]
		if value == "" {
			return nil, fmt.Errorf("the secret %s could not be read from its session; try once more", fingerprint)
		}
		values = append(values, value)
	}
	return values, nil
}

// findFingerprints gives the whole fingerprints of the secrets in the sessions that the typed texts name.
func findFingerprints(ctx context.Context, scan *secrets.Scan, snapshot catalog.Snapshot, typed []string) ([]string, error) {
	known, err := scan.Fingerprints(ctx, snapshot.Sessions)
	if err != nil {
		return nil, err
	}
	return completeFingerprints(typed, known, "secret in the sessions")
}

// completeFingerprints gives the known fingerprint that each typed text starts, without repeats. what names the known ones.
func completeFingerprints(typed []string, known map[string]bool, what string) (fingerprints []string, err error) {
	const shortest = 4
	for i, start := range typed {
		start = strings.ToLower(strings.TrimSpace(start))
		if len(start) < shortest || len(start) > secrets.FingerprintLength || strings.Trim(start, "0123456789abcdef") != "" {
			// It is not quoted, since it may be the secret itself.
			return nil, badRequest("argument %d is not a fingerprint: give %d to %d hex digits from `ccs secrets`",
				i+1, shortest, secrets.FingerprintLength)
		}
		matches := slices.DeleteFunc(slices.Sorted(maps.Keys(known)), func(f string) bool { return !strings.HasPrefix(f, start) })
		switch {
		case len(matches) == 0:
			return nil, fmt.Errorf("no %s has the fingerprint %s", what, start)
		case len(matches) > 1:
			return nil, fmt.Errorf("%s starts several fingerprints: %s", start, strings.Join(matches, ", "))
		case !slices.Contains(fingerprints, matches[0]):
			fingerprints = append(fingerprints, matches[0])
		}
	}
	return fingerprints, nil
}

// DismissSecrets marks secrets as false alarms for good, and returns their whole fingerprints.
func (a *App) DismissSecrets(ctx context.Context, typed []string, options ChangeOptions) ([]string, error) {
	scan, snapshot, err := a.beginScan(ctx, options.Progress)
	if err != nil {
		return nil, err
	}
	defer scan.Close()
	fingerprints, err := findFingerprints(ctx, scan, snapshot, typed)
	if err != nil {
		return nil, err
	}
	return fingerprints, a.editDismissed(ctx, options, func(dismissed map[string]bool) error {
		for _, fingerprint := range fingerprints {
			dismissed[fingerprint] = true
		}
		return nil
	})
}

// UndismissSecrets takes dismissals back, and returns the whole fingerprints.
func (a *App) UndismissSecrets(ctx context.Context, typed []string, options ChangeOptions) (fingerprints []string, err error) {
	err = a.editDismissed(ctx, options, func(dismissed map[string]bool) error {
		fingerprints, err = completeFingerprints(typed, dismissed, "dismissed secret")
		for _, fingerprint := range fingerprints {
			delete(dismissed, fingerprint)
		}
		return err
	})
	return fingerprints, err
}

func (a *App) editDismissed(ctx context.Context, options ChangeOptions, edit func(dismissed map[string]bool) error) error {
	return a.locked(ctx, options, func(engine *mover.Engine) error {
		dismissed, err := secrets.LoadDismissed(a.Home)
		if err != nil {
			return err
		}
		if err := edit(dismissed); err != nil || options.DryRun {
			return err
		}
		return secrets.StoreDismissed(engine.FS, a.Home, dismissed)
	})
}

// secretsInBundle counts the distinct secrets that a bundle of sessions holds, without the dismissed ones.
func (a *App) secretsInBundle(ctx context.Context, list []*sessions.Session, withMemory bool) (int, error) {
	scan, _, err := a.beginScan(ctx, nil)
	if err != nil {
		return 0, err
	}
	defer scan.Close()
	leftOut := []secrets.Part{secrets.EarlierVersion}
	if !withMemory {
		leftOut = append(leftOut, secrets.Memory)
	}
	found, err := a.undismissedSecrets(ctx, scan, list, leftOut...)
	return len(found), err
}

// FirstUpload is what a first sync to a remote would take there.
type FirstUpload struct {
	Remote remote.Address
	// Secrets counts the distinct secrets, without the dismissed ones.
	Secrets int
	// Remembered is the remote that a sync uses when it names none, if that is another one.
	Remembered string
}

// PreviewFirstUpload returns nil if this data dir has synced with the request's remote before.
func (a *App) PreviewFirstUpload(ctx context.Context, caller Caller, request SyncRequest, options ChangeOptions) (*FirstUpload, error) {
	run, err := a.newSyncRun(caller, request, options)
	if err != nil || remote.Known(a.Home, run.address) {
		return nil, err
	}
	scan, snapshot, err := a.beginScan(ctx, options.Progress)
	if err != nil {
		return nil, err
	}
	defer scan.Close()
	sendable := where(sessions.Alterable(snapshot.Sessions), (*sessions.Session).HasTranscript)
	toBeSaved, err := a.worthSaving(sendable)
	if err != nil {
		return nil, err
	}
	saved := where(sendable, func(s *sessions.Session) bool { return s.SavedBytes != 0 })
	found, err := a.undismissedSecrets(ctx, scan, append(toBeSaved, saved...), secrets.Prompts, secrets.Memory)
	if err != nil {
		return nil, err
	}
	scrubbed, err := a.countScrubbed(ctx, scan, found)
	first := &FirstUpload{Remote: run.address, Secrets: len(found) - scrubbed}
	if usual, usualErr := a.newSyncRun(caller, SyncRequest{}, options); usualErr == nil && usual.address != run.address {
		first.Remembered = string(usual.address)
	}
	return first, err
}

// countScrubbed counts the secrets that were scrubbed. A checkpoint or a running session can still hold one, but no save takes it.
func (a *App) countScrubbed(ctx context.Context, scan *secrets.Scan, fingerprints map[string]bool) (count int, err error) {
	records, err := a.archiveStore().ScrubRecords()
	if len(records) == 0 {
		return 0, err
	}
	matcher := scrub.Recognising(records)
	for _, value := range scan.Values(ctx, fingerprints) {
		if matcher.ReplaceString(value) == scrub.Marker(len(value)) {
			count++
		}
	}
	return count, nil
}

func (a *App) undismissedSecrets(
	ctx context.Context, scan *secrets.Scan, list []*sessions.Session, leftOut ...secrets.Part,
) (map[string]bool, error) {
	found, err := scan.Fingerprints(ctx, list, leftOut...)
	dismissed, _ := secrets.LoadDismissed(a.Home) // If they cannot be read, counting them too is the safe answer.
	maps.DeleteFunc(found, func(fingerprint string, _ bool) bool { return dismissed[fingerprint] })
	return found, err
}

// PlaceOfSecret returns the place of a sighting, for a reader. Its Passage marks the value.
// A secret that is only in a file that no reader shows is placed at the start of the session.
func (a *App) PlaceOfSecret(ctx context.Context, fingerprint string, sighting secrets.Sighting) (Place, error) {
	values, err := a.secretValues(ctx, []string{fingerprint})
	if err != nil {
		return Place{}, err
	}
	// A reader marks text line by line, so of a key block it gets the first.
	wanted, _, _ := strings.Cut(text.Printable(values[0]), "\n")
	find := func(content string) (ranges [][2]int) {
		for end := 0; wanted != ""; {
			at := strings.Index(content[end:], wanted)
			if at < 0 {
				break
			}
			end += at + len(wanted)
			ranges = append(ranges, [2]int{end - len(wanted), end})
		}
		return ranges
	}
	passage := render.Passage{Text: wanted, Matches: find(wanted), Find: find}
	switch sighting.Parts[0] {
	case secrets.Transcript, secrets.Subagent:
		conversation := Conversation{Session: sighting.Session, File: sighting.File}
		return Place{Conversation: conversation, Offset: sighting.Offset, Passage: passage}, nil
	case secrets.ToolOutput:
		return PlaceInOutput(sighting.Session, sighting.File, sighting.Offset, passage), nil
	default:
		return Place{Conversation: Conversation{Session: sighting.Session}, Passage: passage}, nil
	}
}
