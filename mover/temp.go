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

// tempUsable reports whether the client's temporary folder is this user's. It lies where others can write too.
func (e *Engine) tempUsable() bool {
	return filepath.IsAbs(e.TempDir) && filepath.Base(e.TempDir) == filepath.Base(claude.TempDir()) &&
		disk.IsDir(filepath.Dir(e.TempDir)) && !disk.IsSymlink(e.TempDir) && !disk.OwnedByOther(e.TempDir)
}

// forChange returns an engine with the temporary folder that a change was made with, since the environment can differ by now.
func (e *Engine) forChange(m *backup.Manifest) *Engine {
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

// outOfReach reports whether a name is in a temporary folder that is gone, or is not this user's.
func (e *Engine) outOfReach(name string) bool { return backup.IsTemp(name) && e.TempDir == "" }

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

func tempRoot(place claude.Place) string {
	return backup.TempDir + "/" + place.Folder + "/" + place.ID
}

// tempRoots lists a session's temporary folders. earlier names more project folders that it has been in.
func (p *Plan) tempRoots(s *sessions.Session, earlier []string) (roots []string) {
	if !p.engine.tempUsable() {
		return nil
	}
	folders := append([]string{s.Folder, claude.FolderName(s.Dir), claude.FolderName(s.Facts.WorktreeOf)}, earlier...)
	slices.Sort(folders)
	for _, folder := range slices.Compact(folders) {
		root := tempRoot(claude.Place{Folder: folder, ID: s.ID})
		if claude.IsName(folder) && disk.IsDir(p.engine.path(root)) {
			roots = append(roots, root)
		}
	}
	return roots
}

// moveTemp carries a session's temporary files to where the client will look for them, unless it has some there already.
func (p *Plan) moveTemp(s *sessions.Session, to claude.Place) error {
	roots := p.tempRoots(s, nil)
	if len(roots) == 0 || disk.Exists(p.engine.path(tempRoot(to))) || slices.Contains(p.dirs, tempRoot(to)) {
		return nil
	}
	first := len(p.steps)
	if err := p.carryTree(roots[0], tempRoot(to), transfer{}, nil); err != nil {
		return err
	}
	// The output of a subagent's task is a symlink to its transcript, which moves too.
	for _, step := range p.steps[first:] {
		if step.After.Link != "" {
			step.After.Link, _ = anypath.Rebase(step.After.Link, p.home().Path(claude.PlaceOf(s).Sidecar()), p.home().Path(to.Sidecar()))
		}
	}
	return nil
}
