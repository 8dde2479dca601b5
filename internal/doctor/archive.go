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

// isDamagedManifest picks the snapshot's problems that Archive reports in its own way.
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
			byID[s.ID], list = s, append(list, s)
		}
	}
	for _, id := range slices.Concat(listing.WithoutManifest(), snapshot.DamagedManifests) {
		s := cmp.Or(byID[id], &sessions.Session{ID: id, Format: claude.Format, Origin: sessions.Archived})
		findings = append(findings, withoutManifest(store, s, listing))
	}
	for _, name := range listing.Others {
		if base := path.Base(name); base != ".DS_Store" && !strings.HasSuffix(base, ".new") {
			findings = append(findings, Finding{
				Kind: UnknownFile, Problem: store.Home.Path(name) + " is no part of the archive, and ccs leaves it alone",
				Fix: "look at it, and then move it away",
			})
		}
	}
	return append(findings, eachSession(ctx, list, func(s *sessions.Session) []Finding { return saved(store, s, listing) })...)
}

func withoutManifest(store archive.Store, s *sessions.Session, listing archive.Listing) Finding {
	packs := listing.Packs[s.ID]
	f := Finding{
		Kind: DamagedArchive, Session: s, Fix: repairCommand, Repairable: true,
		Problem: fmt.Sprintf("%s is missing or damaged; the archive still has %s of that session",
			store.Home.Path(archive.ManifestFile(s.ID)), render.Count(len(packs), "pack")),
	}
	if !s.IsLive() && !slices.ContainsFunc(packs, store.IsReadable) {
		f.Repairable = false
		f.Fix = "nothing of it can be read here; `ccs sync` fetches it if a remote has it, or else move its files out of " + store.Home.Path(archive.Dir)
	}
	return f
}

func saved(store archive.Store, s *sessions.Session, listing archive.Listing) (findings []Finding) {
	m, _ := store.Load(s.ID) // The snapshot's problems have it.
	if m == nil {
		return nil
	}
	add := func(kind Kind, problem, fix string) {
		findings = append(findings, Finding{Kind: kind, Session: s, Problem: problem, Fix: fix, Repairable: fix == repairCommand})
	}

	var mendable, lost []string
	damaged := store.Verify(m)
	for _, pack := range m.Packs {
		switch isDamaged := slices.Contains(damaged, pack); {
		case isDamaged != pack.Lost:
			mendable = append(mendable, pack.Name)
		case isDamaged && m.Needs(pack.Name):
			lost = append(lost, pack.Name)
		}
	}
	if mendable != nil {
		add(DamagedArchive, fmt.Sprintf("the archive of %s is missing or does not match its hash: %s", named(s), strings.Join(mendable, ", ")), repairCommand)
	}
	if lost != nil {
		add(DamagedArchive, fmt.Sprintf("part of the saved copy of %s is lost, and the rest can be read: %s", named(s), strings.Join(lost, ", ")),
			"`ccs sync` fetches those files if a remote has them; or put them back in "+store.Home.Path(archive.PacksDir)+" from a copy")
	}

	for _, name := range listing.Unclaimed(m) {
		if store.IsWhole(name) {
			add(DamagedArchive, fmt.Sprintf("the manifest of %s does not name its pack %s", named(s), name), repairCommand)
		} else {
			add(UnknownFile, store.PackPath(name)+" is damaged, and no manifest names it", "look at it, and then move it away")
		}
	}
	for _, cause := range m.Unreadable {
		add(Unreadable, fmt.Sprintf("%s was saved without one of its files: %s", named(s), cause), "make it readable, and run `ccs import`")
	}
	return findings
}
