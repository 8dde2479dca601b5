// Package anypath handles recorded paths, which may come from a system other than this one.
package anypath

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
)

// Expand makes a typed path absolute, with a leading ~ as the user's home.
func Expand(typed string) (string, error) {
	if typed == "" {
		return "", errors.New("the path is empty")
	}
	if rest, ok := strings.CutPrefix(typed, "~"); ok && (rest == "" || os.IsPathSeparator(rest[0])) {
		userHome, err := os.UserHomeDir()
		if err != nil {
			return "", err
		}
		typed = userHome + rest
	}
	return filepath.Abs(typed)
}

// IsWindowsPath reports whether path starts with a drive or a network share.
func IsWindowsPath(path string) bool {
	return len(path) >= 2 && path[1] == ':' || strings.HasPrefix(path, `\\`)
}

// IsAbs reports whether path is absolute on any system.
func IsAbs(path string) bool { return strings.HasPrefix(path, "/") || IsWindowsPath(path) }

// Separators lists the characters that separate names on the system that a path is from. The usual one is first.
func Separators(path string) string {
	if IsWindowsPath(path) {
		return `\/`
	}
	return "/"
}

// Parts splits a recorded path into its names.
func Parts(path string) []string {
	separators := Separators(path)
	return strings.FieldsFunc(path, func(r rune) bool { return strings.ContainsRune(separators, r) })
}

// Base is the last name in a recorded path.
func Base(path string) string {
	separators := Separators(path)
	trimmed := strings.TrimRight(path, separators)
	if trimmed == "" {
		return path
	}
	return trimmed[strings.LastIndexAny(trimmed, separators)+1:]
}

// Within returns what follows dir in path, with forward slashes, if path is dir or below it.
func Within(dir, path string) (tail string, ok bool) {
	if dir == "" || path == "" {
		return "", false
	}
	separators := Separators(dir)
	dir = strings.TrimRight(dir, separators)
	if len(path) < len(dir) {
		return "", false
	}
	head, tail := path[:len(dir)], path[len(dir):]
	if IsWindowsPath(dir) {
		head = strings.ToLower(Slashed(head))
		dir = strings.ToLower(Slashed(dir))
		tail = Slashed(tail)
	}
	endsAtSeparator := tail == "" || tail[0] == '/'
	if head != dir || !endsAtSeparator {
		return "", false
	}
	return strings.Trim(tail, "/"), true
}

// Contains reports whether path is dir or below it.
func Contains(dir, path string) bool {
	_, ok := Within(dir, path)
	return ok
}

// Slashed turns a Windows path's backslashes into slashes.
func Slashed(path string) string { return strings.ReplaceAll(path, `\`, "/") }

// Join adds a slash-separated tail to dir, in dir's own style.
func Join(dir, tail string) string {
	if tail == "" {
		return dir
	}
	separator := Separators(dir)[:1]
	return strings.TrimRight(dir, Separators(dir)) + separator + strings.ReplaceAll(tail, "/", separator)
}

// Rebase carries a path from one directory to another, keeping its tail.
// A path that is not within from is returned as it is, with false.
func Rebase(path, from, to string) (string, bool) {
	tail, ok := Within(from, path)
	if !ok {
		return path, false
	}
	return Join(to, tail), true
}

// Parent is the directory that holds a recorded path. It is empty for a root or a drive.
func Parent(path string) string {
	separators := Separators(path)
	trimmed := strings.TrimRight(path, separators)
	end := strings.LastIndexAny(trimmed, separators)
	if end == 0 {
		return trimmed[:1]
	}
	return trimmed[:max(end, 0)]
}
