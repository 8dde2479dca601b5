package claude

import (
	"io/fs"
	"os"
	"slices"
	"strings"
	"sync"

	"ccs/internal/disk"
	"ccs/sessions"
)

// ProjectFolderNames lists the folders under projects/. A symlink to another of them is the same folder, and is left out.
func (h Home) ProjectFolderNames() ([]string, error) {
	children, err := os.ReadDir(h.Path(ProjectsDir))
	if disk.IsMissing(err) {
		return nil, nil
	}
	var names, links []string
	for _, child := range children {
		isLink := child.Type()&fs.ModeSymlink != 0
		if child.IsDir() {
			names = append(names, child.Name())
		} else if isLink && disk.IsDir(h.Path(ProjectsDir, child.Name())) {
			links = append(links, child.Name())
		}
	}
	for _, link := range links {
		isTarget := func(name string) bool { return disk.Same(h.Path(ProjectsDir, name), h.Path(ProjectsDir, link)) }
		if !slices.ContainsFunc(names, isTarget) {
			names = append(names, link)
		}
	}
	return names, err
}

// ProjectFolder is the listing of one folder under projects/.
//
// Besides its transcript, a session has side files there: all that is in its sidecar folder,
// and the agent files that older clients put directly in the project folder.
type ProjectFolder struct {
	Name string
	// Transcripts has the stamp of each session's transcript, by id.
	Transcripts map[string]disk.Stamp
	// Err says why the listing is incomplete.
	Err error
	// KnownOwners, if set, gives the session id of agent files, by name. Those files then need not be opened.
	KnownOwners func() map[string]string

	home       Home
	hasSidecar map[string]bool
	agentFiles []string
	// agentFilesByOwner works out once which session each agent file belongs to.
	agentFilesByOwner func() map[string][]string
}

// ReadProjectFolder lists a folder and stamps its transcripts.
func (h Home) ReadProjectFolder(name string) *ProjectFolder {
	f := &ProjectFolder{Name: name, home: h}
	f.agentFilesByOwner = sync.OnceValue(f.groupAgentFiles)
	dir, err := f.OpenDir()
	if err != nil {
		f.Err = err
		return f
	}
	defer dir.Close()
	var children []string
	children, f.Err = dir.Names()
	f.Transcripts = make(map[string]disk.Stamp, len(children)/2)
	f.hasSidecar = make(map[string]bool, len(children)/3)
	for _, child := range children {
		id, isTranscript := strings.CutSuffix(child, TranscriptExt)
		switch {
		case IsAgentFile(child):
			f.agentFiles = append(f.agentFiles, child)
		case !IsID(id):
			continue
		case !isTranscript:
			f.hasSidecar[id] = true
		default:
			if stamp := dir.Stamp(child); stamp.Kind == disk.Regular {
				f.Transcripts[id] = stamp
			}
		}
	}
	return f
}

// OpenDir opens the folder for SideFilesUnchanged.
func (f *ProjectFolder) OpenDir() (*disk.Dir, error) {
	return disk.OpenDir(f.home.Path(ProjectsDir, f.Name))
}

// noOwner stands for the session of agent files that name none. It is not a valid id.
const noOwner = "."

func (f *ProjectFolder) groupAgentFiles() map[string][]string {
	if len(f.agentFiles) == 0 {
		return nil
	}
	var known map[string]string
	if f.KnownOwners != nil {
		known = f.KnownOwners()
	}
	byOwner := map[string][]string{}
	for _, name := range slices.Sorted(slices.Values(f.agentFiles)) {
		owner := known[name]
		if owner == "" || owner == noOwner {
			owner = f.readOwner(name)
		}
		byOwner[owner] = append(byOwner[owner], name)
	}
	return byOwner
}

func (f *ProjectFolder) readOwner(agentFile string) string {
	file, err := f.home.Open(Place{Folder: f.Name}.InFolder(agentFile))
	if err != nil {
		return noOwner
	}
	defer file.Close()
	if owner := AgentOwner(file); owner != "" {
		return owner
	}
	return noOwner
}

// IDsWithoutTranscript lists the sessions of which the folder has only a sidecar folder or agent files.
func (f *ProjectFolder) IDsWithoutTranscript() (ids []string) {
	for id := range f.hasSidecar {
		if f.Transcripts[id].Kind == disk.Missing {
			ids = append(ids, id)
		}
	}
	for id := range f.agentFilesByOwner() {
		if f.Transcripts[id].Kind == disk.Missing && !f.hasSidecar[id] {
			ids = append(ids, id)
		}
	}
	return ids
}

// StampedName is a file or a folder, named relative to its project folder.
type StampedName struct {
	Name  string
	Stamp disk.Stamp
}

// SideFiles lists a session's side files, and the folders that hold them. The order is always the same.
func (f *ProjectFolder) SideFiles(id string) (files, dirs []StampedName) {
	agentFiles := f.agentFilesByOwner()[id]
	if len(agentFiles) == 0 && !f.hasSidecar[id] {
		return nil, nil
	}
	dir, err := f.OpenDir()
	if err != nil {
		return nil, nil // The folder has just vanished, and the next listing will say so.
	}
	defer dir.Close()
	walk := sideFileWalk{folder: f, dir: dir}
	for _, name := range agentFiles {
		walk.addFile(name)
	}
	if f.hasSidecar[id] {
		walk.addTree(id)
	}
	return walk.files, walk.dirs
}

// sideFileWalk collects one session's side files.
type sideFileWalk struct {
	folder      *ProjectFolder
	dir         *disk.Dir
	files, dirs []StampedName
}

func (w *sideFileWalk) addFile(name string) {
	if stamp := w.dir.Stamp(name); stamp.Kind == disk.Regular {
		w.files = append(w.files, StampedName{Name: name, Stamp: stamp})
	}
}

// addTree adds a folder and all below it. It does not enter symlinks further down, which can loop.
func (w *sideFileWalk) addTree(name string) {
	stamp := w.dir.Stamp(name)
	if stamp.Kind != disk.Directory {
		return
	}
	w.dirs = append(w.dirs, StampedName{Name: name, Stamp: TrustedFolderStamp(stamp)})
	children, _ := os.ReadDir(w.folder.home.Path(ProjectsDir, w.folder.Name, name)) // Take what can be listed.
	for _, child := range children {
		switch {
		case !IsName(child.Name()):
			continue
		case child.IsDir():
			w.addTree(name + "/" + child.Name())
		default:
			w.addFile(name + "/" + child.Name())
		}
	}
}

// SideFileStamps is an earlier result of SideFiles, in a form that needs no copy.
type SideFileStamps struct {
	Names []string
	// StampOf gives the stamp of Names[i].
	StampOf func(i int) disk.Stamp
	Dirs    []StampedName
}

// SideFilesUnchanged reports whether a session's side files are as they were. It lists no folder. dir is from OpenDir.
func (f *ProjectFolder) SideFilesUnchanged(dir *disk.Dir, id string, before SideFileStamps) bool {
	hadSidecar := len(before.Dirs) > 0
	if f.hasSidecar[id] != hadSidecar {
		return false
	}
	for _, sidecarDir := range before.Dirs {
		if dir.Stamp(sidecarDir.Name) != sidecarDir.Stamp {
			return false
		}
	}
	agentFiles := 0
	for i, name := range before.Names {
		// A subagent's description changes only along with a transcript, so it is not worth a stat.
		if !strings.HasSuffix(name, AgentMetaExt) && dir.Stamp(name) != before.StampOf(i) {
			return false
		}
		if IsAgentFile(name) {
			agentFiles++
		}
	}
	return agentFiles == len(f.agentFilesByOwner()[id])
}

// TrustedFolderStamp returns a stamp to remember a folder's listing by. One that is not settled gets a stamp that no later one equals.
func TrustedFolderStamp(stamp disk.Stamp) disk.Stamp {
	if !stamp.IsSettled() {
		stamp.ModTime = 0
	}
	return stamp
}

// TitleInSideFiles returns the title in a session's custom-title.json, or nothing.
func TitleInSideFiles(s *sessions.Session) string {
	name := s.ID + "/" + TitleFile
	if !slices.Contains(s.Files, name) {
		return ""
	}
	return ReadTitleFile(s.Source, s.PathOf(name))
}
