package remote

import (
	"context"
	"path"
	"slices"
	"strings"
)

// clearOutdated erases the heads that those just sent cover, and the packs that only such heads name.
// A head never covers a later one, so two machines cannot each clear away the other's.
func (s *Sync) clearOutdated(ctx context.Context, sent []*outgoing) error {
	owned := s.remote.byOwner()
	var outdated []string
	var toRead []headName
	isOutdated := map[headName]bool{}
	for _, out := range sent {
		if out.Manifest.HasLostPacks() { // An earlier head may have what is lost here.
			continue
		}
		hasOtherPacks := false
		for _, name := range owned[out.name.id] {
			earlier, isHead := parseHeadName(path.Base(name))
			if isHead && slices.Contains(out.Covers, earlier.hash) {
				outdated = append(outdated, name)
				isOutdated[earlier] = true
			}
			hasOtherPacks = hasOtherPacks || !isHead && out.Manifest.Pack(path.Base(name)) == nil
		}
		if hasOtherPacks {
			toRead = append(toRead, s.remote.heads[out.name.id]...)
		}
	}
	packs, err := s.packsOnlyOf(ctx, toRead, isOutdated)
	if err != nil {
		return err
	}
	// Packs go first, since the heads are what says that they can.
	if err := s.erase(ctx, packs); err != nil {
		return err
	}
	for name := range isOutdated {
		s.remote.heads[name.id] = slices.DeleteFunc(s.remote.heads[name.id], func(other headName) bool { return other == name })
	}
	return s.erase(ctx, outdated)
}

// packsOnlyOf lists the packs on the remote that, of the given heads, only outdated ones name.
func (s *Sync) packsOnlyOf(ctx context.Context, heads []headName, isOutdated map[headName]bool) (packs []string, err error) {
	arrivals, unreadable, err := s.fetchHeads(ctx, heads)
	if err != nil {
		return nil, err
	}
	needed := map[string]bool{}
	for name := range unreadable {
		needed[name.id] = needed[name.id] || !isOutdated[name]
	}
	for _, a := range arrivals {
		for _, pack := range a.Manifest.Packs {
			needed[packPath(pack)] = needed[packPath(pack)] || !isOutdated[a.name]
		}
	}
	for _, a := range arrivals {
		for _, pack := range a.Manifest.Packs {
			if _, isThere := s.remote.sizes[packPath(pack)]; isThere && !needed[packPath(pack)] && !needed[a.name.id] {
				packs = append(packs, packPath(pack))
			}
		}
	}
	return union(packs, nil), nil
}

// clearParts erases the unfinished uploads that no machine will finish, and the requests that have been met.
func (s *Sync) clearParts(ctx context.Context) error {
	var spent []string
	for _, name := range s.remote.parts {
		_, isThere := s.remote.sizes[name]
		_, finished := s.remote.sizes[originalOf(withoutPartPrefix(path.Base(name)))]
		if isThere && (finished || s.transport.isAbandoned(name)) {
			spent = append(spent, name)
		}
	}
	for name := range s.remote.wanted {
		request := wantedDir + "/" + path.Base(name)
		_, isAsked := s.remote.sizes[request]
		_, isThere := s.remote.sizes[name]
		if isAsked && (!isThere || s.remote.resent[name]) {
			spent = append(spent, request)
		}
	}
	return s.erase(ctx, spent)
}

func withoutPartPrefix(file string) string {
	if rest, isPart := strings.CutPrefix(file, partPrefix); isPart {
		_, file, _ = strings.Cut(rest, ".")
	}
	return file
}

// reportStrangers names the files that ccs did not write, when those have changed. It never erases one.
func (s *Sync) reportStrangers() error {
	strangers := slices.DeleteFunc(s.remote.strangers, func(name string) bool {
		_, isThere := s.remote.sizes[name]
		return !isThere || path.Base(name) == ".DS_Store" || path.Base(name) == "desktop.ini"
	})
	digest := ""
	if len(strangers) > 0 {
		digest = hashOf(strings.Join(strangers, "\n"))
	}
	if digest == s.state.Strangers {
		return nil
	}
	s.Strangers, s.state.Strangers = strangers, digest
	return s.saveState()
}
