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

// directorySuggester completes what is typed as a path, and then offers the known projects that match.
func directorySuggester(here string, projects []*catalog.Project, except string) func(string) []suggestion {
	var known []suggestion
	if here != except {
		known = append(known, suggestion{render.Path(here), "current directory"})
	}
	for _, p := range projects {
		if p.Exists && p.Dir != except && p.Dir != here {
			known = append(known, suggestion{render.Path(p.Dir), render.Count(len(p.Sessions), "session")})
		}
	}
	names := make([]string, len(known))
	for i, s := range known {
		names[i] = s.value
	}
	return func(typed string) []suggestion {
		if typed == "" {
			return known
		}
		found := completeDirectory(typed)
		for _, match := range fuzzy.Find(typed, names) {
			listed := func(s suggestion) bool { return filepath.Clean(s.value) == match.Str }
			if !slices.ContainsFunc(found, listed) && match.Str != filepath.Clean(typed) && (!strings.ContainsAny(typed, `/\`) || strings.Contains(match.Str, typed)) {
				found = append(found, known[match.Index])
			}
		}
		return found
	}
}

func completeDirectory(typed string) (found []suggestion) {
	const separator = string(filepath.Separator)
	if typed == "~" {
		return []suggestion{{value: "~" + separator}}
	}
	parent, start := filepath.Split(typed)
	dir, err := anypath.Expand(parent + ".")
	if err != nil {
		return nil
	}
	children, _ := os.ReadDir(dir) // The forecast says what is wrong with the path.
	for _, child := range children {
		name := child.Name()
		if strings.HasPrefix(strings.ToLower(name), strings.ToLower(start)) && (name[0] != '.' || start != "") &&
			(child.IsDir() || child.Type()&os.ModeSymlink != 0 && disk.IsDir(filepath.Join(dir, name))) {
			found = append(found, suggestion{value: parent + name + separator})
		}
	}
	return found
}
