package doctor

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"ccs/internal/archive"
	"ccs/internal/catalog"
	"ccs/internal/render"
	"ccs/sessions"
	"ccs/sessions/claude"
)

const unknownFileFix = "look at it, and then move it away"

// isDamagedManifest reports whether one of the snapshot's problems is about a manifest. Archive reports those, with a better fix.
func isDamagedManifest(home claude.Home, snapshot catalog.Snapshot, problem error) bool {
	return slices.ContainsFunc(snapshot.DamagedManifests, func(id string) bool {
		return strings.HasPrefix(problem.Error(), home.Path(archive.ManifestFile(id)))
	})
}

// Archive hashes every pack, and accounts for every file in the archive. A repairable finding has its Session.
func Archive(ctx context.Context, store archive.Store, snapshot catalog.Snapshot) (findings []Finding) {
	listing, err := store.List()
	if err != nil {
		return []Finding{{Kind: Unreadable, Problem: err.Error(), Fix: "make it readable"}}
	}
	byID := map[string]*sessions.Session{}
	var list []*sessions.Session
	for _, s := range snapshot.Sessions {
		if byID[s.ID] == nil && s.HasTranscript() {
			byID[s.ID] = s
			list = append(list, s)
		}
	}
	for _, id := range slices.Concat(listing.WithoutManifest(), snapshot.DamagedManifests) {
		s := cmp.Or(byID[id], &sessions.Session{ID: id, Format: claude.Format, Origin: sessions.Archived})
		findings = append(findings, missingManifestFinding(store, s, listing))
	}
	for _, name := range listing.Others {
		isHarmless := path.Base(name) == ".DS_Store" || strings.HasSuffix(name, ".new")
		if !isHarmless {
			findings = append(findings, Finding{
				Kind: UnknownFile, Problem: store.Home.Path(name) + " is no part of the archive, and ccs leaves it alone",
				Fix: unknownFileFix,
			})
		}
	}
	check := func(s *sessions.Session) []Finding { return checkSavedCopy(store, s, listing) }
	return append(findings, eachSession(ctx, list, check)...)
}

// missingManifestFinding reports a saved session whose manifest is missing or damaged.
// A repair can rebuild it from the live session or from a readable pack.
func missingManifestFinding(store archive.Store, s *sessions.Session, listing archive.Listing) Finding {
	packs := listing.Packs[s.ID]
	problem := fmt.Sprintf("%s is missing or damaged; the archive still has %s of that session",
		store.Home.Path(archive.ManifestFile(s.ID)), render.Count(len(packs), "pack"))
	if s.IsLive() || slices.ContainsFunc(packs, store.IsReadable) {
		return repairable(DamagedArchive, s, problem)
	}
	fix := "nothing of it can be read here; `ccs sync` fetches it if a remote has it, or else move its files out of " +
		store.Home.Path(archive.Dir)
	return Finding{Kind: DamagedArchive, Session: s, Problem: problem, Fix: fix}
}

// checkSavedCopy compares a session's manifest with the packs that the archive has.
func checkSavedCopy(store archive.Store, s *sessions.Session, listing archive.Listing) []Finding {
	manifest, _ := store.Load(s.ID) // An error is already among the snapshot's problems.
	if manifest == nil {
		return nil
	}
	findings := checkPacks(store, s, manifest)
	for _, name := range listing.Unclaimed(manifest) {
		if store.IsWhole(name) {
			problem := fmt.Sprintf("the manifest of %s does not name its pack %s", describe(s), name)
			findings = append(findings, repairable(DamagedArchive, s, problem))
		} else {
			problem := store.PackPath(name) + " is damaged, and no manifest names it"
			findings = append(findings, Finding{Kind: UnknownFile, Session: s, Problem: problem, Fix: unknownFileFix})
		}
	}
	for _, cause := range manifest.Unreadable {
		problem := fmt.Sprintf("%s was saved without one of its files: %s", describe(s), cause)
		findings = append(findings, Finding{Kind: Unreadable, Session: s, Problem: problem, Fix: "make it readable, and run `ccs import`"})
	}
	return findings
}

// checkPacks hashes the packs that a manifest names.
func checkPacks(store archive.Store, s *sessions.Session, manifest *archive.Manifest) (findings []Finding) {
	var mendable, lost []string
	damaged := store.Verify(manifest)
	for _, pack := range manifest.Packs {
		isDamaged := slices.Contains(damaged, pack)
		switch {
		case isDamaged != pack.Lost: // The damage is new, or a pack that was marked as lost is back.
			mendable = append(mendable, pack.Name)
		case isDamaged && manifest.Needs(pack.Name):
			lost = append(lost, pack.Name)
		}
	}
	if mendable != nil {
		problem := fmt.Sprintf("the archive of %s is missing or does not match its hash: %s", describe(s), strings.Join(mendable, ", "))
		findings = append(findings, repairable(DamagedArchive, s, problem))
	}
	if lost != nil {
		problem := fmt.Sprintf("part of the saved copy of %s is lost, and the rest can be read: %s", describe(s), strings.Join(lost, ", "))
		fix := "`ccs sync` fetches those files if a remote has them; or put them back in " +
			store.Home.Path(archive.PacksDir) + " from a copy"
		findings = append(findings, Finding{Kind: DamagedArchive, Session: s, Problem: problem, Fix: fix})
	}
	return findings
}
