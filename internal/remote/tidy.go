package remote

import (
	"context"
	"path"
	"slices"
	"strings"
)

// clearOutdated erases the ancestors of the heads just sent, and the packs that only those ancestors need.
// Two heads are never each other's ancestors, so two machines cannot each erase the other's.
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
			if isHead && slices.Contains(out.Ancestors, earlier.hash) {
				outdated = append(outdated, name)
				isOutdated[earlier] = true
			}
			if !isHead && out.Manifest.Pack(path.Base(name)) == nil {
				hasOtherPacks = true
			}
		}
		if hasOtherPacks {
			toRead = append(toRead, s.remote.heads[out.name.id]...)
		}
	}
	packs, err := s.packsOnlyOf(ctx, toRead, isOutdated)
	if err != nil {
		return err
	}
	// Packs go first, because only the outdated heads show which packs can go.
	if err := s.erase(ctx, packs); err != nil {
		return err
	}
	for name := range isOutdated {
		s.remote.heads[name.id] = slices.DeleteFunc(s.remote.heads[name.id], func(other headName) bool { return other == name })
	}
	return s.erase(ctx, outdated)
}

// packsOnlyOf lists the packs on the remote that an outdated head names, and no other of the given heads does.
func (s *Sync) packsOnlyOf(ctx context.Context, heads []headName, isOutdated map[headName]bool) (packs []string, err error) {
	arrivals, unreadable, err := s.fetchHeads(ctx, heads)
	if err != nil {
		return nil, err
	}
	// A current head that cannot be read may need any pack of its session.
	needsAllPacks := map[string]bool{}
	for name := range unreadable {
		if !isOutdated[name] {
			needsAllPacks[name.id] = true
		}
	}
	needed := map[string]bool{}
	for _, fetched := range arrivals {
		if isOutdated[fetched.name] {
			continue
		}
		for _, pack := range fetched.Manifest.Packs {
			needed[packPath(pack)] = true
		}
	}
	for _, fetched := range arrivals {
		for _, pack := range fetched.Manifest.Packs {
			name := packPath(pack)
			if _, isThere := s.remote.sizes[name]; isThere && !needed[name] && !needsAllPacks[fetched.name.id] {
				packs = append(packs, name)
			}
		}
	}
	return union(packs, nil), nil
}

// clearLeftovers erases the unfinished uploads that no machine will finish, and the requests that have been met.
func (s *Sync) clearLeftovers(ctx context.Context) error {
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
		isMet := !isThere || s.remote.uploaded[name]
		if isAsked && isMet {
			spent = append(spent, request)
		}
	}
	return s.erase(ctx, spent)
}

// withoutPartPrefix gives the name that an unfinished upload will have once it is whole.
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
	s.Strangers = strangers
	s.state.Strangers = digest
	return s.saveState()
}
