// Package gitdir reads a few facts from a repository's own files. Running git would cost
// milliseconds per directory, and would obey that repository's configuration.
package gitdir

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
)

// Place says which repository a directory is in. It is zero outside one.
type Place struct {
	// Root is the main checkout, or a bare repository's own folder. Worktree is set when the directory is in a linked one.
	Root, Worktree string

	// gitDir is the checkout's own git folder, and commonDir is the one that all worktrees share.
	gitDir, commonDir string
}

// Info describes the repository that holds a directory. It is zero outside one.
type Info struct {
	Place
	// Repo is "owner/name" from the origin remote, or else the name of Root.
	Repo   string
	Branch string
}

// Describe looks for a repository at dir and above it.
func Describe(dir string) Info {
	if _, err := os.Stat(dir); err != nil || !filepath.IsAbs(dir) {
		return Info{}
	}
	for {
		info := At(dir)
		parent := filepath.Dir(dir)
		if info.Root != "" || parent == dir {
			return info
		}
		dir = parent
	}
}

// At describes the repository whose checkout is dir itself.
func At(dir string) Info {
	place := PlaceAt(dir)
	if place.Root == "" {
		return Info{}
	}
	name := strings.TrimSuffix(filepath.Base(place.Root), ".git")
	return Info{Place: place, Repo: cmp.Or(place.Origin(), name), Branch: branchOf(place.gitDir)}
}

// PlaceAt is the part of At that takes, for most directories, only one look at the disk.
func PlaceAt(dir string) Place {
	if !filepath.IsAbs(dir) {
		return Place{}
	}
	gitDir := filepath.Join(dir, ".git")
	stat, err := os.Stat(gitDir)
	if err != nil {
		return Place{}
	}
	if !stat.IsDir() {
		// In a linked worktree or a submodule, .git is a file that names the real folder.
		gitDir = resolve(dir, strings.TrimPrefix(readTrimmed(gitDir), "gitdir: "))
	}
	place := Place{Root: dir, gitDir: gitDir, commonDir: gitDir}
	// A linked worktree's folder is MAIN/.git/worktrees/NAME. Going by that path works even after MAIN has been renamed.
	if parent := filepath.Dir(gitDir); filepath.Base(parent) == "worktrees" {
		place.commonDir = filepath.Dir(parent)
		place.Root = rootOf(place.commonDir)
		place.Worktree = dir
	}
	return place
}

// ReftableBranch is what the file HEAD names where the real one is in a reftable. Programs that do not know this record it as the branch.
const ReftableBranch = ".invalid"

// branchOf returns the branch that is checked out, or "" for none.
func branchOf(gitDir string) string {
	head := strings.TrimPrefix(readTrimmed(filepath.Join(gitDir, "HEAD")), "ref: ")
	if head == branchPrefix+ReftableBranch {
		ref, _ := findInReftables(gitDir, "HEAD")
		head = ref.target
	}
	if branch, onBranch := strings.CutPrefix(head, branchPrefix); onBranch {
		return branch
	}
	return ""
}

const branchPrefix = "refs/heads/"

// SameRepository reports whether two directories are in one repository, be it in different worktrees.
func (p Place) SameRepository(other Place) bool {
	mine, myErr := os.Stat(p.commonDir)
	theirs, theirErr := os.Stat(other.commonDir)
	return myErr == nil && theirErr == nil && os.SameFile(mine, theirs)
}

// HasBranch reports whether the repository has a local branch of this name.
func (p Place) HasBranch(name string) bool {
	if p.commonDir == "" || !filepath.IsLocal(name) {
		return false
	}
	if _, err := os.Stat(filepath.Join(p.commonDir, "refs", "heads", name)); err == nil {
		return true
	}
	if _, exists := findInReftables(p.commonDir, branchPrefix+name); exists {
		return true
	}
	packedRefs := readTrimmed(filepath.Join(p.commonDir, "packed-refs")) + "\n"
	return strings.Contains(packedRefs, " "+branchPrefix+name+"\n")
}

// Origin returns "owner/name" from the origin remote, or "". The rest of the URL is dropped, since it can hold a password.
func (p Place) Origin() string {
	url := setting(p.commonDir, `[remote "origin"]`, "url")
	afterCredentials := url[strings.LastIndexByte(url, '@')+1:]
	parts := strings.FieldsFunc(afterCredentials, func(r rune) bool { return r == '/' || r == ':' })
	lastTwo := parts[max(0, len(parts)-2):]
	return strings.TrimSuffix(strings.Join(lastTwo, "/"), ".git")
}

// setting returns a value from a git folder's config, or "".
func setting(gitDir, heading, key string) string {
	if gitDir == "" {
		return ""
	}
	_, section, _ := strings.Cut(readTrimmed(filepath.Join(gitDir, "config")), heading)
	section, _, _ = strings.Cut(section, "\n[")
	for line := range strings.Lines(section) {
		if name, value, _ := strings.Cut(line, "="); strings.TrimSpace(name) == key {
			return strings.TrimSpace(value)
		}
	}
	return ""
}

// resolve makes a path absolute, taking a relative one from base.
func resolve(base, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(base, path)
}

// readTrimmed returns a regular file's text without the space around it, or "" if there is no such file.
func readTrimmed(name string) string {
	if stat, err := os.Stat(name); err != nil || !stat.Mode().IsRegular() {
		return ""
	}
	data, _ := os.ReadFile(name)
	return strings.TrimSpace(string(data))
}
