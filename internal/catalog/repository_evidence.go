package catalog

import (
	"cmp"
	"os"
	"slices"
	"strings"

	"ccs/internal/anypath"
	"ccs/internal/disk"
	"ccs/internal/gitdir"
	"ccs/sessions"
	"ccs/sessions/claude"
)

// evidence works out the repository of a directory, from the disk and from all sessions. It looks at each directory once.
type evidence struct {
	dirs map[string]*dirFacts
	// linksByTop has a link for each worktree and main checkout that one names.
	linksByTop map[string]recordedLink
	userHome   string

	found  map[string]sessions.Repository
	places map[string]gitdir.Place
	// onDisk is loaded for the first directory that needs it.
	onDisk *knownRepositories
}

// dirFacts is what the sessions of one directory say of it.
type dirFacts struct {
	links []recordedLink
	// origins has the "owner/name" that hooks noted.
	origins   []string
	hasBranch bool
}

// knownRepositories is what git says of the repositories that exist and have sessions.
type knownRepositories struct {
	// byWorktree has the root of each linked worktree, and byOrigin the roots of each origin's clones.
	byWorktree map[string]string
	byOrigin   map[string][]string
}

func newEvidence(list []sessions.Session) *evidence {
	e := &evidence{
		dirs:       map[string]*dirFacts{},
		linksByTop: map[string]recordedLink{},
		found:      map[string]sessions.Repository{},
		places:     map[string]gitdir.Place{},
	}
	e.userHome, _ = os.UserHomeDir() // Without one, the usual places of homes are still known.
	for i := range list {
		e.add(&list[i])
	}
	return e
}

func (e *evidence) add(s *sessions.Session) {
	facts := e.dirs[s.Dir]
	if facts == nil {
		facts = &dirFacts{}
		e.dirs[s.Dir] = facts
	}
	facts.hasBranch = facts.hasBranch || s.Facts.Branch != ""
	if strings.Contains(s.Repo, "/") && !slices.Contains(facts.origins, s.Repo) {
		facts.origins = append(facts.origins, s.Repo)
	}
	link := recordedLinkOf(s)
	if link.root == "" || slices.Contains(facts.links, link) {
		return
	}
	facts.links = append(facts.links, link)
	top := cmp.Or(link.worktree, link.root)
	if other, isKnown := e.linksByTop[top]; isKnown && other.root != link.root {
		link = recordedLink{} // They disagree, and so say nothing of other sessions.
	}
	e.linksByTop[top] = link
}

// repositoryOf returns a directory's repository, without its name.
func (e *evidence) repositoryOf(dir string) sessions.Repository {
	repository, isKnown := e.found[dir]
	if isKnown {
		return repository
	}
	repository = sessions.Repository{Dir: dir}
	e.found[dir] = repository // Records that lead in a circle end here.
	if place := e.placeAt(dir); place.Root != "" {
		repository = sessions.Repository{Dir: place.Root, Worktree: place.Worktree}
	} else if disk.IsDir(dir) {
		repository = cmp.Or(e.enclosingCheckout(dir), repository)
	} else {
		repository = cmp.Or(e.repositoryOfMissing(dir), repository)
	}
	e.found[dir] = repository
	return repository
}

func (e *evidence) placeAt(dir string) gitdir.Place {
	place, isKnown := e.places[dir]
	if !isKnown {
		place = gitdir.PlaceAt(dir)
		e.places[dir] = place
	}
	return place
}

// enclosingCheckout finds the checkout on disk that is dir or holds it. It is zero if there is none.
func (e *evidence) enclosingCheckout(dir string) sessions.Repository {
	for _, parent := range e.selfAndParents(dir) {
		if place := e.placeAt(parent); place.Root != "" {
			return sessions.Repository{Dir: place.Root, Worktree: place.Worktree}
		}
	}
	return sessions.Repository{}
}

// selfAndParents lists dir and those above it, nearest first. It stops below a home directory, which holds
// unrelated projects even if it is a repository of dotfiles.
func (e *evidence) selfAndParents(dir string) (dirs []string) {
	for ; dir != "" && !e.isHomeOrAbove(dir); dir = anypath.Parent(dir) {
		dirs = append(dirs, dir)
	}
	return dirs
}

// isHomeOrAbove also knows the homes on other machines, such as /Users/ann and C:\Users\ann.
func (e *evidence) isHomeOrAbove(dir string) bool {
	if anypath.Contains(dir, e.userHome) {
		return true
	}
	parent := anypath.Parent(dir)
	if parent == "" || dir == "/root" {
		return true
	}
	for _, homes := range []string{dir, parent} {
		name := anypath.Base(homes)
		isAtTop := anypath.Parent(anypath.Parent(homes)) == ""
		if name == "Users" || name == "home" && isAtTop {
			return true
		}
	}
	return false
}

// repositoryOfMissing goes up from a directory that is gone, until something says what it was part of.
func (e *evidence) repositoryOfMissing(dir string) sessions.Repository {
	for _, parent := range e.selfAndParents(dir) {
		if link := e.linksByTop[parent]; link.root != "" {
			return cmp.Or(e.cloneOf(link.root, dir), e.follow(link))
		}
		if root := e.known().byWorktree[parent]; root != "" {
			return sessions.Repository{Dir: root, Worktree: parent}
		}
		if root := e.holderOfWorktrees(parent); root != "" && parent != dir {
			return sessions.Repository{Dir: e.repositoryOf(root).Dir, Worktree: dir}
		}
		if parent != dir && e.isPartOf(dir, parent) {
			return e.repositoryOf(parent)
		}
	}
	return e.cloneOf(dir, dir)
}

func (e *evidence) follow(link recordedLink) sessions.Repository {
	if link.root == link.dir {
		return sessions.Repository{Dir: link.root}
	}
	return sessions.Repository{Dir: e.repositoryOf(link.root).Dir, Worktree: link.worktree}
}

// holderOfWorktrees returns the checkout whose worktrees are by custom kept in a folder, or "".
func (e *evidence) holderOfWorktrees(folder string) string {
	slashed := anypath.Slashed(folder)
	for _, inside := range []string{"/.worktrees", "/" + claude.WorktreesDir} {
		if strings.HasSuffix(slashed, inside) {
			if holder := folder[:len(folder)-len(inside)]; holder != "" && !e.isHomeOrAbove(holder) && e.couldBeCheckout(holder) {
				return holder
			}
		}
	}
	// These are beside the checkout, and are only a likeness of names unless that is known to be one.
	for _, beside := range []string{".worktrees", "-worktrees"} {
		if holder, hasSuffix := strings.CutSuffix(folder, beside); hasSuffix && e.isCheckout(holder) {
			return holder
		}
	}
	return ""
}

// couldBeCheckout is false for a plain folder, such as ~/code, whose .worktrees may hold those of many repositories.
func (e *evidence) couldBeCheckout(dir string) bool {
	return !disk.IsDir(dir) || e.enclosingCheckout(dir).Dir != "" || gitdir.PlaceOfRoot(dir).Root != ""
}

// isCheckout reports whether a directory is the top of a checkout or, being gone, was in git when its sessions ran.
func (e *evidence) isCheckout(dir string) bool {
	facts := e.dirs[dir]
	return e.placeAt(dir).Root != "" || facts != nil && facts.hasBranch && !disk.IsDir(dir)
}

// isPartOf reports whether a missing directory was in the checkout above it, and not a project of its own that lay there.
func (e *evidence) isPartOf(dir, parent string) bool {
	if !e.isCheckout(parent) {
		return false
	}
	own := e.dirs[dir]
	if own == nil {
		return true
	}
	place := e.placeAt(parent)
	parentOrigins := []string{place.Origin()}
	if place.Root == "" {
		parentOrigins = e.dirs[parent].origins
	}
	isParents := func(origin string) bool { return slices.Contains(parentOrigins, origin) }
	if len(own.origins) > 0 && len(parentOrigins) > 0 {
		return slices.ContainsFunc(own.origins, isParents)
	}
	return place.Root != "" || own.hasBranch
}

// cloneOf returns the one checkout here with the origin that was noted in dir, if the repository at root is gone.
// That is how a session from another machine finds its repository.
func (e *evidence) cloneOf(root, dir string) sessions.Repository {
	facts := e.dirs[dir]
	if facts == nil || len(facts.origins) != 1 || disk.IsDir(root) {
		return sessions.Repository{}
	}
	if clones := e.known().byOrigin[facts.origins[0]]; len(clones) == 1 {
		return sessions.Repository{Dir: clones[0]}
	}
	return sessions.Repository{}
}

func (e *evidence) known() *knownRepositories {
	if e.onDisk != nil {
		return e.onDisk
	}
	e.onDisk = &knownRepositories{byWorktree: map[string]string{}, byOrigin: map[string][]string{}}
	seen := map[string]bool{"": true}
	for dir := range e.dirs {
		root := e.enclosingCheckout(dir).Dir
		if seen[root] {
			continue
		}
		seen[root] = true
		place := gitdir.PlaceOfRoot(root)
		for _, worktree := range place.Worktrees() {
			e.onDisk.byWorktree[worktree] = root
		}
		origin := place.Origin()
		e.onDisk.byOrigin[origin] = append(e.onDisk.byOrigin[origin], root)
	}
	return e.onDisk
}
