package claude

import (
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"

	"ccs/internal/disk"
	"ccs/sessions"
)

// SessionFiles lists every file of a live session, the transcript first. todos is from TodoFiles.
func (h Home) SessionFiles(s *sessions.Session, todos map[string][]string) (names []string, err error) {
	names = append(names, s.Transcript())
	for _, name := range s.Files {
		names = append(names, s.PathOf(name))
	}
	roots := append(PlaceOf(s).KeyedByID(), todos[s.ID]...)
	for _, slug := range s.Facts.Plans {
		roots = append(roots, PlanFile(slug))
	}
	for _, root := range roots {
		walkErr := h.Walk(root, func(name string, info fs.FileInfo) error {
			if info.Mode().IsRegular() && info.Name() != ".lock" {
				names = append(names, name)
			}
			return nil
		})
		err = errors.Join(err, walkErr)
	}
	return slices.DeleteFunc(names, func(name string) bool { return !PlaceOf(s).Owns(name) }), err
}

// TodoFiles lists older clients' task lists, by the id of their session.
func (h Home) TodoFiles() map[string][]string {
	byID := map[string][]string{}
	children, _ := os.ReadDir(h.Path(todosDir)) // Newer clients have no such folder.
	for _, child := range children {
		id, _, _ := strings.Cut(strings.TrimSuffix(child.Name(), ".json"), "-"+agentPrefix)
		byID[id] = append(byID[id], todosDir+"/"+child.Name())
	}
	return byID
}

// Walk visits everything at and below a path of the data dir, parents first. It follows no symlink.
// A path that does not exist is not an error.
func (h Home) Walk(root string, visit func(name string, info fs.FileInfo) error) error {
	info, err := os.Lstat(h.Path(root))
	if disk.IsMissing(err) {
		return nil
	}
	if err != nil {
		return err
	}
	if err := visit(root, info); err != nil || !info.IsDir() {
		return err
	}
	children, err := os.ReadDir(h.Path(root))
	if err != nil {
		return err
	}
	for _, child := range children {
		if err := h.Walk(root+"/"+child.Name(), visit); err != nil {
			return err
		}
	}
	return nil
}
