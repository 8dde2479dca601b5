package anypath

import (
	"os"
	"path/filepath"
	"strings"
)

// NeedsBase reports whether a typed path depends on a working directory: it starts neither at a root nor with ~.
func NeedsBase(typed string) bool {
	if typed == "" || IsAbs(typed) || filepath.VolumeName(typed) != "" {
		return false
	}
	rest := strings.TrimPrefix(typed, "~")
	return rest != "" && !os.IsPathSeparator(rest[0])
}

// From makes a relative path start at a directory. Any other path stays as it was typed.
func From(dir, typed string) string {
	if !NeedsBase(typed) {
		return typed
	}
	return filepath.Join(dir, typed)
}
