package mover

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"ccs/internal/anypath"
	"ccs/sessions/claude"
)

// ResolveTarget turns a typed path into a directory as the client would record it, with symlinks resolved.
func ResolveTarget(typed string) (string, error) {
	dir, err := anypath.Expand(typed)
	if err != nil {
		return "", err
	}
	info, err := os.Stat(dir)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "", fmt.Errorf("%s does not exist", dir)
	case err != nil:
		return "", err
	case !info.IsDir():
		return "", fmt.Errorf("%s is not a directory", dir)
	}
	resolved, err := filepath.EvalSymlinks(dir)
	return claude.AsRecorded(resolved, runtime.GOOS), err
}
