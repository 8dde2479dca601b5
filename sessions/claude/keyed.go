package claude

import (
	"os"
	"path"
	"strings"
)

// KeyedRoots has the files and folders that the client keeps under the ids of sessions, so that many sessions cost one listing.
type KeyedRoots map[string][]string

// ListKeyedRoots lists what there is of each session's KeyedByID and TodoFiles.
func (h Home) ListKeyedRoots() KeyedRoots {
	roots := KeyedRoots(h.TodoFiles())
	listed := map[string]bool{}
	for _, sample := range (Place{ID: "id"}).KeyedByID() {
		folder := path.Dir(sample)
		if listed[folder] {
			continue
		}
		listed[folder] = true
		children, _ := os.ReadDir(h.Path(folder)) // Most data dirs lack some of these folders.
		for _, child := range children {
			key := strings.TrimSuffix(child.Name(), path.Ext(sample))
			roots[key] = append(roots[key], folder+"/"+child.Name())
		}
	}
	return roots
}

// Of returns the paths that belong to a session.
func (roots KeyedRoots) Of(place Place) []string {
	if len(roots) == 0 {
		return nil
	}
	own := roots[place.ID]
	return append(own[:len(own):len(own)], roots[path.Base(place.TeamTasks())]...)
}
