package mover

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"ccs/backup"
	"ccs/internal/anypath"
	"ccs/internal/disk"
	"ccs/sessions"
	"ccs/sessions/claude"
)

// tempUsable reports whether TempDir looks like the client's and belongs to this user.
// It is in a directory where anyone can write, so someone else could have made it.
func (e *Engine) tempUsable() bool {
	hasClientsName := filepath.IsAbs(e.TempDir) && filepath.Base(e.TempDir) == filepath.Base(claude.TempDir())
	if !hasClientsName || !disk.IsDir(filepath.Dir(e.TempDir)) {
		return false
	}
	return !disk.IsSymlink(e.TempDir) && !disk.OwnedByOther(e.TempDir)
}

// withTempDirOf returns an engine with the temporary folder that a change was made with, since the environment can differ by now.
func (e *Engine) withTempDirOf(m *backup.Manifest) *Engine {
	if m.TempDir == "" {
		return e
	}
	engine := *e
	engine.TempDir = m.TempDir
	if !engine.tempUsable() {
		engine.TempDir = ""
	}
	return &engine
}

// isUnreachable reports whether a name is in a temporary folder that is gone, or is not this user's.
func (e *Engine) isUnreachable(name string) bool { return backup.IsTemp(name) && e.TempDir == "" }

// walk is Home.Walk for any name of a manifest.
func (e *Engine) walk(root string, visit func(name string, info fs.FileInfo) error) error {
	if !backup.IsTemp(root) || e.TempDir == "" {
		return e.Home.Walk(root, visit)
	}
	temp := claude.Home{Dir: e.TempDir}
	return temp.Walk(strings.TrimPrefix(root, backup.TempDir), func(name string, info fs.FileInfo) error {
		return visit(backup.TempDir+name, info)
	})
}

// tempRoot is the manifest's name for a session's temporary folder.
func tempRoot(place claude.Place) string {
	return backup.TempDir + "/" + place.Folder + "/" + place.ID
}

// tempRoots lists a session's temporary folders. earlierFolders names other project folders that it has been in.
func (p *Plan) tempRoots(s *sessions.Session, earlierFolders []string) (roots []string) {
	if !p.hasTempDir() {
		return nil
	}
	folders := append([]string{s.Folder, claude.FolderName(s.Dir), claude.FolderName(s.Facts.WorktreeOf)}, earlierFolders...)
	for _, folder := range sortedUnique(folders) {
		root := tempRoot(claude.Place{Folder: folder, ID: s.ID})
		if claude.IsName(folder) && disk.IsDir(p.engine.path(root)) {
			roots = append(roots, root)
		}
	}
	return roots
}

// moveTemp plans moving a session's temporary files to where the client will look for them, unless it has some there already.
func (p *Plan) moveTemp(s *sessions.Session, to claude.Place) error {
	roots := p.tempRoots(s, nil)
	target := tempRoot(to)
	if len(roots) == 0 || p.exists(target) || slices.Contains(p.requiredDirs, target) {
		return nil
	}
	firstStep := len(p.steps)
	if err := p.transferTree(roots[0], target, transferOptions{}, nil); err != nil {
		return err
	}
	// The output of a subagent's task is a symlink to its transcript, which moves too.
	oldSidecar := p.home().Path(claude.PlaceOf(s).Sidecar())
	newSidecar := p.home().Path(to.Sidecar())
	for _, step := range p.steps[firstStep:] {
		if step.After.Link != "" {
			step.After.Link, _ = anypath.Rebase(step.After.Link, oldSidecar, newSidecar)
		}
	}
	return nil
}
