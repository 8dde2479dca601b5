package sessions

import (
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"unicode/utf16"

	"golang.org/x/text/unicode/norm"
)

const maxFolderName = 200

// FolderName is the name under projects/ that the client gives a directory.
// It is lossy, so there is no way back.
func FolderName(dir string) string {
	units := utf16.Encode([]rune(dir))
	name := make([]byte, len(units))
	var hash int32
	for i, unit := range units {
		hash = hash*31 + int32(unit)
		name[i] = '-'
		if unit >= '0' && unit <= '9' || unit >= 'a' && unit <= 'z' || unit >= 'A' && unit <= 'Z' {
			name[i] = byte(unit)
		}
	}
	if len(name) <= maxFolderName {
		return string(name)
	}
	return string(name[:maxFolderName]) + "-" + strconv.FormatInt(max(int64(hash), -int64(hash)), 36)
}

// AsRecorded spells a directory as the client does on a system, named as in runtime.GOOS.
// On macOS that is Unicode's composed form (NFC), whichever form the disk has.
func AsRecorded(dir, system string) string {
	if system == "darwin" {
		return norm.NFC.String(dir)
	}
	return dir
}

// ExpandPath makes a typed path absolute, with a leading ~ as the user's home.
func ExpandPath(typed string) (string, error) {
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

// The helpers below take recorded paths, which may come from another system.

// IsWindowsPath reports whether path starts with a drive or a network share.
func IsWindowsPath(path string) bool {
	return len(path) >= 2 && path[1] == ':' || strings.HasPrefix(path, `\\`)
}

// IsAbs reports whether path is absolute on any system.
func IsAbs(path string) bool { return strings.HasPrefix(path, "/") || IsWindowsPath(path) }

func separators(path string) string {
	if IsWindowsPath(path) {
		return `\/`
	}
	return "/"
}

// Parts splits a recorded path into its names.
func Parts(path string) []string {
	seps := separators(path)
	return strings.FieldsFunc(path, func(r rune) bool { return strings.ContainsRune(seps, r) })
}

// Base is the last name in a recorded path.
func Base(path string) string {
	seps := separators(path)
	trimmed := strings.TrimRight(path, seps)
	if trimmed == "" {
		return path
	}
	return trimmed[strings.LastIndexAny(trimmed, seps)+1:]
}

// Within returns what follows dir in path, with forward slashes, if path is dir or below it.
func Within(dir, path string) (tail string, ok bool) {
	if dir == "" || path == "" {
		return "", false
	}
	seps := separators(dir)
	dir = strings.TrimRight(dir, seps)
	if len(path) < len(dir) {
		return "", false
	}
	head, tail := path[:len(dir)], path[len(dir):]
	if IsWindowsPath(dir) {
		head, dir = strings.ToLower(slashed(head)), strings.ToLower(slashed(dir))
		tail = slashed(tail)
	}
	if head != dir || tail != "" && tail[0] != '/' {
		return "", false
	}
	return strings.Trim(tail, "/"), true
}

func slashed(path string) string { return strings.ReplaceAll(path, `\`, "/") }

// Join adds a slash-separated tail to dir, in dir's own style.
func Join(dir, tail string) string {
	if tail == "" {
		return dir
	}
	separator := separators(dir)[:1]
	return strings.TrimRight(dir, separators(dir)) + separator + strings.ReplaceAll(tail, "/", separator)
}

// Rebase carries a path from one directory to another, keeping its tail.
func Rebase(path, from, to string) (string, bool) {
	tail, ok := Within(from, path)
	if !ok {
		return path, false
	}
	return Join(to, tail), true
}
