package gitdir

import (
	"os"
	"path/filepath"
)

// Worktrees lists the repository's linked worktrees as git remembers them. That includes those deleted by hand and not yet pruned.
func (p Place) Worktrees() (dirs []string) {
	if p.commonDir == "" {
		return nil
	}
	folder := filepath.Join(p.commonDir, "worktrees")
	entries, _ := os.ReadDir(folder) // Most repositories have none.
	for _, entry := range entries {
		own := filepath.Join(folder, entry.Name())
		if link := readTrimmed(filepath.Join(own, "gitdir")); link != "" {
			dirs = append(dirs, filepath.Dir(resolve(own, link)))
		}
	}
	return dirs
}

// MainCheckout returns where work on the repository whose Root is given goes on, or "" if there is no such place.
// A bare repository has only worktrees. Its main one is that with the default branch, or else the only one.
func MainCheckout(root string) string {
	place := PlaceOfRoot(root)
	if place.Root == "" || !place.isBare() {
		return place.Root
	}
	defaultBranch := branchOf(place.commonDir)
	var existing []string
	for _, dir := range place.Worktrees() {
		worktree := PlaceAt(dir)
		if !worktree.SameRepository(place) {
			continue
		}
		if defaultBranch != "" && branchOf(worktree.gitDir) == defaultBranch {
			return dir
		}
		existing = append(existing, dir)
	}
	if len(existing) == 1 {
		return existing[0]
	}
	return ""
}

// PlaceOfRoot is PlaceAt for a repository's Root, which may be a bare repository.
func PlaceOfRoot(root string) Place {
	if !filepath.IsAbs(root) {
		return Place{}
	}
	if place := PlaceAt(root); place.Root != "" {
		return place
	}
	for _, gitDir := range []string{root, filepath.Join(root, ".bare")} {
		if place := (Place{Root: root, gitDir: gitDir, commonDir: gitDir}); place.isBare() {
			return place
		}
	}
	return Place{}
}

func (p Place) isBare() bool { return setting(p.commonDir, "[core]", "bare") == "true" }

// rootOf returns the Root of the repository whose worktrees share a git folder.
func rootOf(commonDir string) string {
	if name := filepath.Base(commonDir); name == ".git" || name == ".bare" {
		return filepath.Dir(commonDir)
	}
	// A submodule's folder lies in its parent's, and names its checkout.
	if checkout := setting(commonDir, "[core]", "worktree"); checkout != "" {
		return resolve(commonDir, checkout)
	}
	return commonDir
}
