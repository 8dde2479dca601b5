package secrets

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"ccs/sessions"
)

// List returns the secrets that are in some sessions: the sure ones first, and then the latest. All sessions are read,
// since only another may show that a text in these is a secret.
func (s *Scan) List(ctx context.Context, list []*sessions.Session, sent SentFiles) ([]Secret, error) {
	if err := s.readNew(ctx, s.targets); err != nil {
		return nil, err
	}
	known := s.bestFindings()
	if err := s.findEchoes(ctx, known); err != nil {
		return nil, err
	}
	holders := slices.DeleteFunc(s.targetsOf(list), func(t *target) bool { return len(t.hashes()) == 0 })
	s.maskTitles(ctx, holders, known)
	if err := s.checkSent(ctx, holders, known, sent); err != nil {
		return nil, err
	}

	sightings := map[string][]Sighting{}
	for _, t := range holders {
		for hash, sighting := range t.sightings() {
			sightings[hash] = append(sightings[hash], sighting)
		}
	}
	secrets := make([]Secret, 0, len(sightings))
	lastSeen := map[string]time.Time{}
	for hash, where := range sightings {
		best := known[hash]
		if best.guessable {
			s.ensureKey()
		}
		secret := Secret{Fingerprint: s.fingerprintOf(best), Kind: best.kind, Preview: best.preview, Sure: best.sure, Sightings: where}
		_, lastSeen[secret.Fingerprint] = secret.Seen()
		secrets = append(secrets, secret)
	}
	slices.SortFunc(secrets, func(a, b Secret) int {
		switch {
		case a.Sure && !b.Sure:
			return -1
		case b.Sure && !a.Sure:
			return 1
		}
		return cmp.Or(lastSeen[b.Fingerprint].Compare(lastSeen[a.Fingerprint]), strings.Compare(a.Fingerprint, b.Fingerprint))
	})
	return secrets, nil
}

// bestFindings gives, by hash, the finding of the rules that says most about each secret.
func (s *Scan) bestFindings() map[string]finding {
	best := map[string]finding{}
	for _, t := range s.targets {
		for _, f := range t.scanned.files {
			for _, found := range f.rules.findings {
				if earlier, isKnown := best[found.hash]; !isKnown || found.sure && !earlier.sure {
					best[found.hash] = found
				}
			}
		}
	}
	return best
}

// hashes is the set of secrets in the session.
func (t *target) hashes() map[string]bool {
	var set map[string]bool // Most sessions have none.
	for _, f := range t.scanned.files {
		for _, found := range slices.Concat(f.rules.findings, f.echoes.findings) {
			if set == nil {
				set = map[string]bool{}
			}
			set[found.hash] = true
		}
	}
	return set
}

// sightings says where in the session each of its secrets is, by hash.
func (t *target) sightings() map[string]Sighting {
	all := map[string]Sighting{}
	byPart := slices.SortedStableFunc(slices.Values(t.scanned.files), func(a, b scannedFile) int { return cmp.Compare(a.part, b.part) })
	for _, f := range byPart {
		for _, found := range slices.Concat(f.rules.findings, f.echoes.findings) {
			sighting, isKnown := all[found.hash]
			if !isKnown {
				sighting = Sighting{Session: t.Session, Title: t.scanned.maskedTitle, File: f.name, Offset: found.offset}
				sighting.Sent = slices.Contains(t.scanned.sent, found.hash)
			}
			if isKnown && f.part == EarlierVersion && sighting.Parts[0] != EarlierVersion {
				continue // Most of an earlier version is in the present one too.
			}
			sighting.add(f.part, found)
			all[found.hash] = sighting
		}
	}
	for hash, sighting := range all {
		if sighting.First.IsZero() {
			// It is only in files that have no times, so the session's own are the best that is known.
			sighting.First = t.StartedAt()
			sighting.Last = t.LastActiveAt
			all[hash] = sighting
		}
	}
	return all
}

func (s *Sighting) add(part Part, found finding) {
	if !slices.Contains(s.Parts, part) {
		s.Parts = append(s.Parts, part)
	}
	if found.first == 0 {
		return
	}
	if first := time.UnixMilli(found.first); s.First.IsZero() || first.Before(s.First) {
		s.First = first
	}
	if last := time.UnixMilli(found.last); last.After(s.Last) {
		s.Last = last
	}
}
