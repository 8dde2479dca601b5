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

	common string
}

// Describe looks for a repository at dir and above it.
func Describe(dir string) Info {
	if _, err := os.Stat(dir); err != nil || !filepath.IsAbs(dir) {
		return Info{}
	}
	for ; ; dir = filepath.Dir(dir) {
		if info := At(dir); info.Root != "" || filepath.Dir(dir) == dir {
			return info
		}
	}
}

// At describes the repository whose checkout is dir itself.
func At(dir string) Info {
	stat, err := os.Stat(filepath.Join(dir, ".git"))
	if err != nil {
		return Info{}
	}
	return describe(dir, stat.IsDir())
}

func describe(checkout string, isMain bool) Info {
	own := filepath.Join(checkout, ".git")
	if !isMain {
		own = resolve(checkout, strings.TrimPrefix(read(own), "gitdir: "))
	}
	info := Info{Root: checkout, common: own}
	if filepath.Base(filepath.Dir(own)) == "worktrees" { // Also when the main checkout has been renamed.
		info.common = filepath.Dir(filepath.Dir(own))
		info.Root, info.Worktree = filepath.Dir(info.common), checkout
	}
	if branch, ok := strings.CutPrefix(read(filepath.Join(own, "HEAD")), "ref: refs/heads/"); ok {
		info.Branch = branch
	}
	if info.Repo = origin(read(filepath.Join(info.common, "config"))); info.Repo == "" {
		info.Repo = filepath.Base(info.Root)
	}
	return info
}

// HasBranch reports whether the repository has a local branch of this name.
func (i Info) HasBranch(name string) bool {
	if i.common == "" || !filepath.IsLocal(name) {
		return false
	}
	_, err := os.Stat(filepath.Join(i.common, "refs", "heads", name))
	return err == nil || strings.Contains(read(filepath.Join(i.common, "packed-refs"))+"\n", " refs/heads/"+name+"\n")
}

// origin keeps only the end of the remote's path, since its start can hold a password.
func origin(config string) string {
	_, section, _ := strings.Cut(config, `[remote "origin"]`)
	section, _, _ = strings.Cut(section, "\n[")
	for line := range strings.Lines(section) {
		if key, url, _ := strings.Cut(line, "="); strings.TrimSpace(key) == "url" {
			url = url[strings.LastIndexByte(url, '@')+1:]
			parts := strings.FieldsFunc(strings.TrimSpace(url), func(r rune) bool { return r == '/' || r == ':' })
			return strings.TrimSuffix(strings.Join(parts[max(0, len(parts)-2):], "/"), ".git")
		}
	}
	return ""
}

func resolve(base, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(base, path)
}

func read(name string) string {
	if stat, err := os.Stat(name); err != nil || !stat.Mode().IsRegular() {
		return ""
	}
	data, _ := os.ReadFile(name)
	return strings.TrimSpace(string(data))
}
