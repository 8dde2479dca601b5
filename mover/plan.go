package mover

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"sync"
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
	// Slimming says what a slim fork cuts, and is nil for any other change.
	Slimming *claude.Slimming
	// HistoryLines counts the lines of history.jsonl that change.
	HistoryLines int
	// CleanUpErr says why the retired files of a change that was made are still there. The next start removes them.
	CleanUpErr error

	ctx    context.Context
	engine *Engine
	// currentSession is the id of the session that new steps belong to. It is empty for files of no single session.
	currentSession string
	steps          []*step
	// bySource and byDestination index the steps.
	bySource, byDestination map[string]*step
	history                 historyRewrite
	// requiredDirs must exist afterwards, even if no file goes into them.
	requiredDirs []string
	// mergedMemories has the memory folders whose merge is planned already.
	mergedMemories map[string]bool
	// plannedMemory has the path from which each memory file that the plan adds comes, and plannedIndexes the text of each index
	// that it merges. With them, several memories can merge into one.
	plannedMemory, plannedIndexes map[string]string
	// leftOut has the read-only sessions that a bulk change passes over.
	leftOut []*sessions.Session
	// readOnly is a session of another agent that got into the plan, which therefore never runs.
	readOnly *sessions.Session
	// beforePurge is set for the delete that starts a purge. An unfinished purge does not block it.
	beforePurge bool
	// targetFolders has the answers of folderFor.
	targetFolders map[folderMove]string
	// hasTempDir reports whether the client's temporary folder is there and can be used. It looks only once.
	hasTempDir func() bool
	// archiveListing and jobsAndTeams are read when they are first needed.
	archiveListing *archive.Listing
	jobsAndTeams   *claude.Extras
}

// step is a file of the manifest, with what is needed to write it.
type step struct {
	*backup.File
	// plannedStamp is the source's stamp when it was planned. If it differs once it is retired, someone else wrote to it.
	plannedStamp disk.Stamp
	// content makes up the destination.
	content []part
	// rewriteShared replaces content for a shared file. It writes the new version from the current one, under the client's lock.
	rewriteShared func(w *lineWriter, current sessions.File) error
}

// appendLines adds whole lines to the end of the step's content.
func (s *step) appendLines(lines string) { s.content = append(s.content, linesPart(lines)) }

func newPlan(ctx context.Context, e *Engine) *Plan {
	return &Plan{
		Manifest:       backup.Manifest{Version: backup.Version, State: backup.Planned, CreatedAt: time.Now(), Files: []*backup.File{}},
		ctx:            ctx,
		engine:         e,
		bySource:       map[string]*step{},
		byDestination:  map[string]*step{},
		targetFolders:  map[folderMove]string{},
		hasTempDir:     sync.OnceValue(func() bool { return e.tempUsable() && disk.IsDir(e.TempDir) }),
		mergedMemories: map[string]bool{},
		plannedMemory:  map[string]string{},
		plannedIndexes: map[string]string{},
	}
}

// exists reports whether a name of the manifest is on the disk now.
func (p *Plan) exists(name string) bool { return disk.Exists(p.engine.path(name)) }

// writes reports whether a step has name as its destination.
func (p *Plan) writes(name string) bool { return p.byDestination[name] != nil }

// isTaken reports whether a name is on the disk now, or will be written by the plan.
func (p *Plan) isTaken(name string) bool { return p.exists(name) || p.writes(name) }

// Empty reports whether there is nothing to do.
func (p *Plan) Empty() bool { return len(p.steps) == 0 && len(p.Appends) == 0 && p.Undoes == "" }

func (p *Plan) home() claude.Home { return p.engine.Home }

// extras returns the client's background jobs and teams.
func (p *Plan) extras() claude.Extras {
	if p.jobsAndTeams == nil {
		extras := p.home().ReadExtras()
		p.jobsAndTeams = &extras
	}
	return *p.jobsAndTeams
}

// addStep plans retiring source and publishing content at destination. Either name can be empty.
// The destination gets a private mode and the time of the plan, unless the caller changes the step's After.
func (p *Plan) addStep(source, destination string, content ...part) (*step, error) {
	s := &step{File: &backup.File{Session: p.currentSession, Source: source, Destination: destination}, content: content}
	if source != "" {
		if p.bySource[source] != nil {
			return nil, fmt.Errorf("%s is named twice", source)
		}
		var err error
		s.Before, s.plannedStamp, err = p.engine.inspect(source)
		if err != nil {
			return nil, err
		}
		p.bySource[source] = s
	}
	if destination != "" {
		if p.writes(destination) || (!s.InPlace() && p.exists(destination)) {
			return nil, irreversible("%s is already there", p.engine.path(destination))
		}
		s.After = &backup.Content{ModTime: p.CreatedAt, Mode: disk.FileMode}
		p.byDestination[destination] = s
	}
	p.steps = append(p.steps, s)
	p.Files = append(p.Files, s.File)
	return s, nil
}

// inspect describes a file, except for its hash. A symlink is followed only if it stands for a file that
// ccs edits, which is one at the top of the data dir or one of records. Any other is described as a symlink.
func (e *Engine) inspect(name string) (*backup.Content, disk.Stamp, error) {
	path := e.path(name)
	info, err := os.Lstat(path)
	readFrom := ""
	if err == nil && info.Mode()&fs.ModeSymlink != 0 {
		isEdited := !strings.Contains(name, "/") || claude.HoldsRecords(name)
		if !isEdited {
			link, err := os.Readlink(path)
			return &backup.Content{Link: link, ModTime: info.ModTime()}, disk.Stamp{}, err
		}
		if strings.Contains(name, "/") {
			readFrom = disk.Resolve(path)
		}
		info, err = os.Stat(path)
	}
	if err != nil {
		return nil, disk.Stamp{}, err
	}
	if !info.Mode().IsRegular() {
		return nil, disk.Stamp{}, &fs.PathError{Op: "read", Path: path, Err: disk.ErrNotRegular}
	}
	stamp := disk.StampOf(path)
	return &backup.Content{Size: stamp.Size, ModTime: stamp.Modified(), Mode: info.Mode().Perm(), ReadFrom: readFrom}, stamp, nil
}

// beginSession adds a session to the change, and makes it the owner of the steps that follow.
// after is where it will be, or nil if it is deleted.
func (p *Plan) beginSession(s *sessions.Session, after *backup.Location) {
	if s.IsReadOnly() {
		p.readOnly = s
	}
	p.currentSession = s.ID
	p.Sessions = append(p.Sessions, backup.Session{ID: s.ID, Before: locationOf(s), After: after, Root: s.Facts.Root})
}

func locationOf(s *sessions.Session) *backup.Location {
	return &backup.Location{Folder: s.Folder, Dir: s.Dir, Title: s.Title}
}

// transcriptIn names the transcript that a session has in a project folder.
func transcriptIn(folder, id string) string { return claude.Place{Folder: folder, ID: id}.Transcript() }

// putFile plans creating or replacing a small file.
func (p *Plan) putFile(name, content string) (*step, error) {
	return p.putFilePart(name, linesPart(content))
}

func (p *Plan) putFilePart(name string, content part) (*step, error) {
	source := name
	if !p.exists(name) {
		source = ""
	}
	return p.addStep(source, name, content)
}

func (p *Plan) addNote(format string, args ...any) {
	p.Notes = append(p.Notes, fmt.Sprintf(format, args...))
}

// maxRestoredAge is the age up to which a restored file keeps its mtime, and with it its place in `claude -c`.
// The client's cleanup takes nothing younger than a day.
const maxRestoredAge = time.Hour

// protectFromCleanup gives an old file a new mtime if the client's next cleanup would delete it for its age.
func (p *Plan) protectFromCleanup(s *step) {
	if claude.SweptByOwnAge(s.Destination) && p.CreatedAt.Sub(s.After.ModTime) > maxRestoredAge {
		s.After.ModTime = p.CreatedAt
	}
}

// usableMode is a recorded mode without its special bits, and readable and writable by the owner.
func usableMode(mode fs.FileMode) fs.FileMode { return mode.Perm() | disk.FileMode }

// finish adds what follows from the steps, once they are all there: the rewrite of history.jsonl, and the directories to create.
func (p *Plan) finish() error {
	if note := p.LeftOut(); note != "" {
		p.Notes = append(p.Notes, note)
	}
	if err := p.planHistory(); err != nil {
		return err
	}
	needed := slices.Clone(p.requiredDirs)
	for _, s := range p.steps {
		if s.Destination != "" && !s.InPlace() {
			needed = append(needed, path.Dir(s.Destination))
		}
	}
	for _, dir := range sortedUnique(needed) {
		for dir != "." && !p.engine.isUnreachable(dir) && !p.exists(dir) {
			p.CreatedDirs = append(p.CreatedDirs, dir)
			dir = path.Dir(dir)
		}
	}
	p.CreatedDirs = sortedUnique(p.CreatedDirs)
	p.EmptiedDirs = sortedUnique(p.EmptiedDirs)

	dirs := slices.Concat(p.CreatedDirs, p.EmptiedDirs)
	if slices.ContainsFunc(p.Files, (*backup.File).InTemp) || slices.ContainsFunc(dirs, backup.IsTemp) {
		p.TempDir = p.engine.TempDir
	}
	return nil
}

// sortedUnique sorts names in place and removes the duplicates.
func sortedUnique(names []string) []string {
	slices.Sort(names)
	return slices.Compact(names)
}
