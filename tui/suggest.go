package tui

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sahilm/fuzzy"

	"ccs/internal/anypath"
	"ccs/internal/catalog"
	"ccs/internal/disk"
	"ccs/internal/render"
)

// directorySuggester returns a function that completes what is typed as a path, and then offers the known projects that match it.
// It does not offer the project in except.
func directorySuggester(currentDir string, projects []*catalog.Project, except string) func(typed string) []suggestion {
	known := knownDirectories(currentDir, projects, except)
	knownPaths := make([]string, len(known))
	for i, s := range known {
		knownPaths[i] = s.value
	}
	return func(typed string) []suggestion {
		if typed == "" {
			return known
		}
		found := completeDirectory(typed)
		for _, match := range fuzzy.Find(typed, knownPaths) {
			isListed := slices.ContainsFunc(found, func(s suggestion) bool { return filepath.Clean(s.value) == match.Str })
			isTyped := match.Str == filepath.Clean(typed)
			// A name may match loosely, but something that is typed as a path has to be in the project's path as it is.
			isTooLoose := strings.ContainsAny(typed, `/\`) && !strings.Contains(match.Str, typed)
			if !isListed && !isTyped && !isTooLoose {
				found = append(found, known[match.Index])
			}
		}
		return found
	}
}

// knownDirectories lists the current directory, and then the projects that exist.
func knownDirectories(currentDir string, projects []*catalog.Project, except string) (known []suggestion) {
	if currentDir != except {
		known = append(known, suggestion{value: render.Path(currentDir), note: "current directory"})
	}
	for _, p := range projects {
		if p.Exists && p.Dir != except && p.Dir != currentDir {
			known = append(known, suggestion{value: render.Path(p.Dir), note: render.Count(len(p.Sessions), "session")})
		}
	}
	return known
}

// completeDirectory lists the directories whose path starts with typed. Hidden ones are listed once a dot has been typed.
func completeDirectory(typed string) (found []suggestion) {
	const separator = string(filepath.Separator)
	if typed == "~" {
		return []suggestion{{value: "~" + separator}}
	}
	typedParent, prefix := filepath.Split(typed)
	parent, err := anypath.Expand(typedParent + ".")
	if err != nil {
		return nil
	}
	children, _ := os.ReadDir(parent) // The dry run says what is wrong with the path.
	for _, child := range children {
		name := child.Name()
		isHidden := prefix == "" && strings.HasPrefix(name, ".")
		if isHidden || !strings.HasPrefix(strings.ToLower(name), strings.ToLower(prefix)) {
			continue
		}
		isSymlink := child.Type()&os.ModeSymlink != 0
		if child.IsDir() || isSymlink && disk.IsDir(filepath.Join(parent, name)) {
			found = append(found, suggestion{value: typedParent + name + separator})
		}
	}
	return found
}
