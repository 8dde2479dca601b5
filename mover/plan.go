package mover

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"ccs/backup"
	"ccs/internal/archive"
	"ccs/internal/disk"
	"ccs/sessions"
	"ccs/sessions/claude"
)

// Plan is a change that is being put together. Building one writes nothing.
type Plan struct {
	backup.Manifest
	// Notes says in words what the change does beyond the obvious.
	Notes []string
	// HistoryLines counts the lines of history.jsonl that change.
	HistoryLines int

	ctx    context.Context
	engine *Engine
	// owner is the session that the steps being added belong to.
	owner   string
	steps   []*step
	history historyRewrite
	// dirs must exist afterwards, even if no file goes into them.
	dirs []string
	// retired and published index the steps by their paths.
	retired, published map[string]*step
	// memories holds the memory folders that are taken care of.
	memories map[string]bool
	// archived lists the archive, once a step has needed that.
	archived *archive.Listing
	// beforePurge is set for the first step of a purge, which an unfinished purge does not hold up.
	beforePurge bool
	// jobsAndTeams is read when it is first needed.
	jobsAndTeams *claude.Extras
}

// step is a file of the manifest, with what is needed to write it.
type step struct {
	*backup.File
	// seen is the source when it was planned. If it differs when it is retired, someone else wrote to it.
	seen disk.Stamp
	// content makes up the destination.
	content []part
	// late writes a shared file's new version from its current one, under the client's lock.
	late func(w *output, current sessions.File) error
}

func newPlan(ctx context.Context, e *Engine) *Plan {
	return &Plan{
		Manifest: backup.Manifest{Version: backup.Version, State: backup.Planned, CreatedAt: time.Now(), Files: []*backup.File{}},
		ctx:      ctx, engine: e, retired: map[string]*step{}, published: map[string]*step{}, memories: map[string]bool{},
	}
}

// Empty reports whether there is nothing to do.
func (p *Plan) Empty() bool { return len(p.steps) == 0 && len(p.Appends) == 0 && p.Undoes == "" }

func (p *Plan) home() claude.Home { return p.engine.Home }

func (p *Plan) extras() claude.Extras {
	if p.jobsAndTeams == nil {
		extras := p.home().ReadExtras()
		p.jobsAndTeams = &extras
	}
	return *p.jobsAndTeams
}

// path locates a name of the manifest.
func (e *Engine) path(name string) string {
	if name == backup.StateFile {
		return e.Home.StateFile()
	}
	if backup.IsTemp(name) && e.TempDir != "" {
		return filepath.Join(e.TempDir, filepath.FromSlash(strings.TrimPrefix(name, backup.TempDir)))
	}
	return e.Home.Path(name)
}

// add plans to retire source and to publish destination. Either can be empty.
// The destination is private and new unless the caller changes the step's After.
func (p *Plan) add(source, destination string, content ...part) (*step, error) {
	s := &step{File: &backup.File{Session: p.owner, Source: source, Destination: destination}, content: content}
	if source != "" {
		if p.retired[source] != nil {
			return nil, fmt.Errorf("%s is named twice", source)
		}
		var err error
		if s.Before, s.seen, err = p.engine.inspect(source); err != nil {
			return nil, err
		}
		p.retired[source] = s
	}
	if destination != "" {
		if p.published[destination] != nil || !s.InPlace() && disk.Exists(p.engine.path(destination)) {
			return nil, irreversible("%s is already there", p.engine.path(destination))
		}
		s.After, p.published[destination] = &backup.Content{ModTime: p.CreatedAt, Mode: disk.FileMode}, s
	}
	p.steps, p.Files = append(p.steps, s), append(p.Files, s.File)
	return s, nil
}

// inspect describes a file, all but its hash. A symlink is followed only where it stands for a
// file that ccs edits; inside a folder that is carried, it stays a symlink.
func (e *Engine) inspect(name string) (*backup.Content, disk.Stamp, error) {
	info, err := os.Lstat(e.path(name))
	if err == nil && info.Mode()&fs.ModeSymlink != 0 {
		if strings.Contains(name, "/") && !claude.HoldsRecords(name) {
			link, err := os.Readlink(e.path(name))
			return &backup.Content{Link: link, ModTime: info.ModTime()}, disk.Stamp{}, err
		}
		info, err = os.Stat(e.path(name))
	}
	if err != nil {
		return nil, disk.Stamp{}, err
	}
	if !info.Mode().IsRegular() {
		return nil, disk.Stamp{}, &fs.PathError{Op: "read", Path: e.path(name), Err: disk.ErrNotRegular}
	}
	stamp := disk.StampOf(e.path(name))
	return &backup.Content{Size: stamp.Size, ModTime: stamp.Modified(), Mode: info.Mode().Perm()}, stamp, nil
}

// transfer says how files get from one place to another.
type transfer struct {
	// keep leaves the source where it is.
	keep bool
	// splice applies to the files that hold records.
	splice *claude.Splice
}

// carry plans a file's move or copy, with its mtime. With no destination it is only retired.
func (p *Plan) carry(source, destination string, how transfer) (*step, error) {
	if how.keep && destination == "" {
		return nil, nil
	}
	before, _, err := p.engine.inspect(source)
	if err != nil {
		return nil, err
	}
	if !claude.HoldsRecords(source) {
		how.splice = nil
	}
	retire := source
	if how.keep {
		retire = ""
	}
	s, err := p.add(retire, destination)
	if err != nil || destination == "" {
		return s, err
	}
	if s.Before != nil {
		before = s.Before
	}
	s.Splice, s.After.ModTime, s.After.Link = how.splice, before.ModTime, before.Link
	s.content = []part{p.engine.filePart(p.engine.path(source), 0, before.Size, how.splice)}
	if strings.HasPrefix(source, claude.CheckpointsDir+"/") {
		s.After.Mode = before.Mode // A checkpoint's mode is that of the file it restores.
	}
	return s, nil
}

// carryTree carries everything at and below source. wanted, if set, picks the files.
func (p *Plan) carryTree(source, destination string, how transfer, wanted func(name string) bool) error {
	if destination != "" && source != destination {
		tree := backup.Tree{Session: p.owner, Source: source, Destination: destination, Splice: how.splice}
		if how.keep {
			tree.Source = ""
		}
		p.Trees = append(p.Trees, tree)
	}
	return p.engine.walk(source, func(name string, info fs.FileInfo) (err error) {
		target := ""
		if destination != "" {
			target = destination + strings.TrimPrefix(name, source)
		}
		switch {
		case info.IsDir():
			if target != "" && wanted == nil {
				p.dirs = append(p.dirs, target)
			}
			if !how.keep && target != name {
				p.EmptiedDirs = append(p.EmptiedDirs, name)
			}
		case !info.Mode().IsRegular() && info.Mode()&fs.ModeSymlink == 0: // A socket or pipe holds nothing.
		case target == name && !claude.HoldsRecords(name):
		case wanted == nil || wanted(name):
			_, err = p.carry(name, target, how)
		}
		return err
	})
}

// finish adds what follows from the steps, once they are all there.
func (p *Plan) finish() error {
	if err := p.planHistory(); err != nil {
		return err
	}
	needed := slices.Clone(p.dirs)
	for _, s := range p.steps {
		if s.Destination != "" && !s.InPlace() {
			needed = append(needed, path.Dir(s.Destination))
		}
	}
	slices.Sort(needed)
	for _, dir := range slices.Compact(needed) {
		for ; dir != "." && !p.engine.outOfReach(dir) && !disk.Exists(p.engine.path(dir)); dir = path.Dir(dir) {
			p.CreatedDirs = append(p.CreatedDirs, dir)
		}
	}
	inTemp := func(f *backup.File) bool { return backup.IsTemp(f.Source) || backup.IsTemp(f.Destination) }
	if slices.ContainsFunc(p.Files, inTemp) || slices.ContainsFunc(slices.Concat(p.CreatedDirs, p.EmptiedDirs), backup.IsTemp) {
		p.TempDir = p.engine.TempDir
	}
	for _, dirs := range []*[]string{&p.CreatedDirs, &p.EmptiedDirs} {
		slices.Sort(*dirs)
		*dirs = slices.Compact(*dirs)
	}
	return nil
}

// begin starts the steps for a session that will be at after, or nowhere.
func (p *Plan) begin(s *sessions.Session, after *backup.Location) {
	p.owner = s.ID
	before := &backup.Location{Folder: s.Folder, Dir: s.Dir, Title: s.Title}
	p.Sessions = append(p.Sessions, backup.Session{ID: s.ID, Before: before, After: after, Root: s.Facts.Root})
}

// put plans a small file's creation or replacement.
func (p *Plan) put(name, content string) (*step, error) {
	source := name
	if !disk.Exists(p.engine.path(name)) {
		source = ""
	}
	return p.add(source, name, linesPart(content))
}

func (p *Plan) note(format string, args ...any) {
	p.Notes = append(p.Notes, fmt.Sprintf(format, args...))
}
