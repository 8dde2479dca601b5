package search

import (
	"path/filepath"
	"strings"
)

// filesFrom makes absolute each path that starts with ./ or ../, from the caller's directory. Any other is a part of a path,
// and stays as it is. So do all if the directory is not known.
func filesFrom(workingDir string, typed []string) (paths []string) {
	for _, path := range typed {
		firstName, _, _ := strings.Cut(filepath.ToSlash(path), "/")
		if workingDir != "" && (firstName == "." || firstName == "..") {
			path = filepath.Join(workingDir, path)
		}
		paths = append(paths, path)
	}
	return paths
}
