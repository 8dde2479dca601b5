package mover

import (
	"path/filepath"
	"slices"
	"strconv"

	"ccs/backup"
	"ccs/internal/disk"
	"ccs/internal/text"
)

// hiddenPrefix starts the name of each hidden sibling.
const hiddenPrefix = ".ccs-"

// filePaths has the absolute paths that one file of a change takes on its way. All but the first two
// are hidden siblings of those, so every rename stays in one directory, and so on one device.
type filePaths struct {
	source, destination string
	// staged is the new file before it is published.
	staged string
	// retired is the old file after it has given up its name.
	retired string
	// withdrawn is the published file after a rollback has taken it away.
	withdrawn string
	// intruder is a file that a client made at the source's path, after a rollback has taken it away.
	intruder string
}

// pathsOf gives the paths of a manifest's file. They depend only on the change's id and the index, so a recovery finds them again.
func (e *Engine) pathsOf(m *backup.Manifest, index int) filePaths {
	f := m.Files[index]
	prefix := hiddenPrefix + strconv.FormatUint(text.Hash(m.ID), 36) + "-" + strconv.Itoa(index) + "."
	sibling := func(path, suffix string) string { return filepath.Join(filepath.Dir(path), prefix+suffix) }
	// A file that is edited through a symlink is replaced at the link's target, so that the link survives.
	followsLink := f.InPlace() && (f.Before == nil || f.Before.Link == "")
	locate := func(name string) string {
		if followsLink {
			return disk.LinkTarget(e.path(name))
		}
		return e.path(name)
	}
	var paths filePaths
	if f.Source != "" {
		paths.source = locate(f.Source)
		paths.retired = sibling(paths.source, "old")
		paths.intruder = sibling(paths.source, "intruder")
	}
	if f.Destination != "" {
		paths.destination = locate(f.Destination)
		paths.staged = sibling(paths.destination, "new")
		paths.withdrawn = sibling(paths.destination, "withdrawn")
	}
	return paths
}

// hasHiddenFile reports whether any of the hidden siblings is on the disk.
func (p filePaths) hasHiddenFile() bool {
	return slices.ContainsFunc([]string{p.retired, p.staged, p.intruder, p.withdrawn}, disk.Exists)
}
