// Package gitdir reads a few facts from a repository's own files. Running git would cost
// milliseconds per directory, and would obey that repository's configuration.
package gitdir

import (
	"os"
	"path/filepath"
	"strings"
)

// Info describes the repository that holds a directory. It is zero outside one.
type Info struct {
	// Repo is "owner/name" from the origin remote, or else the main checkout's name.
	Repo string
	// Root is the main checkout. Worktree is set when the directory is in a linked one.
	Root, Worktree string
	Branch         string

	// commonDir is the .git folder that all worktrees share.
	commonDir string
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
	gitDir := filepath.Join(dir, ".git")
	stat, err := os.Stat(gitDir)
	if err != nil {
		return Info{}
	}
	if !stat.IsDir() {
		// In a linked worktree or a submodule, .git is a file that names the real folder.
		gitDir = resolve(dir, strings.TrimPrefix(readTrimmed(gitDir), "gitdir: "))
	}
	info := Info{Root: dir, commonDir: gitDir}
	// A linked worktree's folder is MAIN/.git/worktrees/NAME. Going by that path works even after MAIN has been renamed.
	if parent := filepath.Dir(gitDir); filepath.Base(parent) == "worktrees" {
		info.commonDir = filepath.Dir(parent)
		info.Root = filepath.Dir(info.commonDir)
		info.Worktree = dir
	}
	head := readTrimmed(filepath.Join(gitDir, "HEAD"))
	if branch, onBranch := strings.CutPrefix(head, "ref: refs/heads/"); onBranch {
		info.Branch = branch
	}
	info.Repo = originName(readTrimmed(filepath.Join(info.commonDir, "config")))
	if info.Repo == "" {
		info.Repo = filepath.Base(info.Root)
	}
	return info
}

// SameRepository reports whether two directories are in one repository, be it in different worktrees.
func (i Info) SameRepository(other Info) bool {
	mine, myErr := os.Stat(i.commonDir)
	theirs, theirErr := os.Stat(other.commonDir)
	return myErr == nil && theirErr == nil && os.SameFile(mine, theirs)
}

// HasBranch reports whether the repository has a local branch of this name.
func (i Info) HasBranch(name string) bool {
	if i.commonDir == "" || !filepath.IsLocal(name) {
		return false
	}
	if _, err := os.Stat(filepath.Join(i.commonDir, "refs", "heads", name)); err == nil {
		return true
	}
	packedRefs := readTrimmed(filepath.Join(i.commonDir, "packed-refs")) + "\n"
	return strings.Contains(packedRefs, " refs/heads/"+name+"\n")
}

// originName returns "owner/name" from the origin remote in a git config. The rest of the URL is dropped, since it can hold a password.
func originName(config string) string {
	_, section, _ := strings.Cut(config, `[remote "origin"]`)
	section, _, _ = strings.Cut(section, "\n[")
	for line := range strings.Lines(section) {
		key, url, _ := strings.Cut(line, "=")
		if strings.TrimSpace(key) != "url" {
			continue
		}
		afterCredentials := strings.TrimSpace(url[strings.LastIndexByte(url, '@')+1:])
		parts := strings.FieldsFunc(afterCredentials, func(r rune) bool { return r == '/' || r == ':' })
		lastTwo := parts[max(0, len(parts)-2):]
		return strings.TrimSuffix(strings.Join(lastTwo, "/"), ".git")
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
