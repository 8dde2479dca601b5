package mover

import (
	"slices"

	"ccs/internal/anypath"
	"ccs/internal/disk"
	"ccs/internal/gitdir"
	"ccs/sessions"
)

// Two checkouts of one repository have the same files, so files cannot tell a renamed directory from another checkout.
// Were the second taken for the first, /rewind would overwrite and delete files there. These two tests go by git instead.

// isOtherCheckout reports whether from was in a worktree that is gone, and to is not that worktree in a new place.
// The sessions are newest first.
func isOtherCheckout(from, to string, list []*sessions.Session) bool {
	for _, s := range list {
		repository := s.Repository()
		if _, wasInWorktree := anypath.Within(repository.Worktree, from); !wasInWorktree || disk.IsDir(repository.Worktree) {
			continue
		}
		target := gitdir.Describe(to)
		if target.Root == "" {
			return false
		}
		isSameWorktree := target.Worktree != "" && target.Branch != "" && target.Branch == s.Facts.Branch
		// If the repository is gone too, the two were renamed together.
		return !isSameWorktree && (target.Worktree == "" || disk.IsDir(repository.Dir))
	}
	return false
}

// stoodBeside reports whether to was in use, on another branch, before the sessions ended. Then it is not their directory
// under a new name, even where nothing says that this was a worktree.
func stoodBeside(all []*sessions.Session, to string, list []*sessions.Session) bool {
	if len(list) == 0 || list[0].Facts.Branch == "" || disk.Same(list[0].Dir, to) {
		return false
	}
	latest := list[0]
	wasInUse := slices.ContainsFunc(all, func(s *sessions.Session) bool {
		return s.Dir == to && s.Facts.FirstDir == to && s.StartedAt().Before(latest.LastActiveAt)
	})
	branch := gitdir.Describe(to).Branch
	return wasInUse && branch != "" && branch != latest.Facts.Branch
}
