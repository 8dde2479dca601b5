package relink

import (
	"slices"

	"ccs/internal/anypath"
	"ccs/internal/disk"
	"ccs/internal/gitdir"
	"ccs/internal/render"
)

// IsRemovedWorktree reports whether the orphan was a linked worktree, or a part of one, of a repository that is still there.
func (o *Orphan) IsRemovedWorktree() bool {
	repository := o.Sessions[0].Repository()
	wasInWorktree := anypath.Contains(repository.Worktree, o.Dir)
	return wasInWorktree && !disk.IsDir(repository.Worktree) && gitdir.PlaceOfRoot(repository.Dir).Root != ""
}

// offerCheckouts gives a removed worktree its candidates, and reports whether it has any. Files are no evidence here, since
// every checkout has them. First is a worktree that has the sessions' branch checked out, as after `git worktree move`.
// Then comes the main checkout.
func (o *Orphan) offerCheckouts() bool {
	if !o.IsRemovedWorktree() {
		return false
	}
	latest := o.Sessions[0]
	repository := latest.Repository()
	offer := func(checkout, evidence string) {
		dir, _ := anypath.Rebase(o.Dir, repository.Worktree, checkout)
		if !disk.IsDir(dir) {
			dir = checkout
		}
		if !slices.ContainsFunc(o.Candidates, func(c Candidate) bool { return c.Dir == dir }) {
			o.Candidates = append(o.Candidates, Candidate{Dir: dir, gitEvidence: evidence})
		}
	}
	for _, worktree := range gitdir.PlaceOfRoot(repository.Dir).Worktrees() {
		if branch := latest.Facts.Branch; branch != "" && gitdir.At(worktree).Branch == branch {
			offer(worktree, "is the worktree that now has the branch "+render.Line(branch))
		}
	}
	if main := gitdir.MainCheckout(repository.Dir); main != "" {
		offer(main, "is the main checkout of the removed worktree")
	}
	return len(o.Candidates) > 0
}
