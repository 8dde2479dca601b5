package disk

import (
	"io/fs"
	"os"
	"path/filepath"
)

// Exists reports whether anything, even a dangling symlink, has this name.
func Exists(name string) bool {
	_, err := os.Lstat(name)
	return err == nil
}

// IsDir reports whether name leads to a directory.
func IsDir(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.IsDir()
}

// Same reports whether two names lead to one file or directory.
func Same(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// maxSymlinks is how many links Linux follows before it assumes a loop.
const maxSymlinks = 40

// LinkTarget follows the symlinks at name, and returns the file to replace so that they keep working. That file need not exist.
func LinkTarget(name string) string {
	for range maxSymlinks {
		target, err := os.Readlink(name)
		if err != nil {
			break
		}
		if !filepath.IsAbs(target) {
			target = filepath.Join(Resolve(filepath.Dir(name)), target)
		}
		name = target
	}
	return name
}

// Resolve follows the symlinks in a path that exists, and leaves any other as it is.
func Resolve(name string) string {
	if resolved, err := filepath.EvalSymlinks(name); err == nil {
		return resolved
	}
	return name
}

// ResolveExisting follows the symlinks in the part of a path that exists.
func ResolveExisting(name string) string {
	parent := filepath.Dir(name)
	if parent == name || Exists(name) {
		return Resolve(name)
	}
	return filepath.Join(ResolveExisting(parent), filepath.Base(name))
}

// IsSymlink reports whether name itself is a symlink.
func IsSymlink(name string) bool {
	info, err := os.Lstat(name)
	return err == nil && info.Mode()&fs.ModeSymlink != 0
}

// IsEmptyDir reports whether name itself is a directory with nothing in it.
func IsEmptyDir(name string) bool {
	children, err := os.ReadDir(name)
	return err == nil && len(children) == 0 && !IsSymlink(name)
}
