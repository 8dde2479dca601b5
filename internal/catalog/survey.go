package catalog

import (
	"cmp"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"ccs/internal/disk"
	"ccs/sessions"
	"ccs/sessions/claude"
)

// A folder this recently changed could change again within the same tick of the disk's clock.
const settleTime = 2 * time.Second

// folder is one project folder: what its listing shows, and what the cache holds on it.
type folder struct {
	name        string
	standing    sessions.Origin
	transcripts map[string]disk.Stamp
	sidecars    map[string]bool
	agentFiles  []string
	entries     map[string]*entry
	err         error
}

// job is a session whose files are not as the cache has them.
type job struct {
	place  claude.Place
	files  fileSet
	old    *entry
	source sessions.Source
	// saved is the session's manifest, if it has one. The other two are as in an entry.
	saved        *card
	live         *fileSet
	comparedWith uint64
}

// folderNames lists the project folders. A symlink to another of them is the same folder.
func folderNames(home claude.Home) ([]string, error) {
	children, err := os.ReadDir(home.Path(claude.ProjectsDir))
	if disk.IsMissing(err) {
		return nil, nil
	}
	var names, links []string
	for _, child := range children {
		if child.IsDir() {
			names = append(names, child.Name())
		} else if child.Type()&fs.ModeSymlink != 0 && disk.IsDir(home.Path(claude.ProjectsDir, child.Name())) {
			links = append(links, child.Name())
		}
	}
	for _, link := range links {
		same := func(name string) bool {
			return disk.Same(home.Path(claude.ProjectsDir, name), home.Path(claude.ProjectsDir, link))
		}
		if !slices.ContainsFunc(names, same) {
			names = append(names, link)
		}
	}
	return names, err
}

// list reads the folder and stamps its transcripts.
func (f *folder) list(home claude.Home) {
	dir, err := disk.OpenDir(home.Path(claude.ProjectsDir, f.name))
	if err != nil {
		f.err = err
		return
	}
	defer dir.Close()
	var names []string
	names, f.err = dir.Names()
	f.transcripts, f.sidecars = make(map[string]disk.Stamp, len(names)/2), make(map[string]bool, len(names)/3)
	for _, name := range names {
		id, isTranscript := strings.CutSuffix(name, claude.TranscriptExt)
		switch {
		case claude.IsAgentFile(name):
			f.agentFiles = append(f.agentFiles, name)
		case !claude.IsID(id):
		case !isTranscript:
			f.sidecars[id] = true
		default:
			if stamp := dir.Stamp(name); stamp.Kind == disk.Regular {
				f.transcripts[id] = stamp
			}
		}
	}
}

// inspection compares sessions' other files with the cache.
type inspection struct {
	*folder
	home   claude.Home
	dir    *disk.Dir
	agents map[string][]string
}

// stale finds the sessions to read again. A session whose transcript is unchanged has its other
// files checked only if thorough says so.
func (f *folder) stale(home claude.Home, savedCopy func(id string) *card, thorough func(id string) bool, strays bool) (jobs []job) {
	in := inspection{folder: f, home: home}
	defer in.close()
	check := func(id string, stamp disk.Stamp) {
		old := f.entries[id]
		var saved *card
		if stamp.Kind == disk.Regular {
			saved = savedCopy(id)
		}
		changed := old == nil || old.liveFiles().transcript.Stamp != stamp || old.needsComparing(saved)
		if (!changed && !thorough(id)) || !in.open() || (!changed && in.unchanged(old)) {
			return
		}
		files := in.files(id)
		files.transcript.Stamp = stamp
		if stamp.Kind == disk.Regular || len(files.names) > 0 || old != nil {
			jobs = append(jobs, job{place: claude.Place{Folder: f.name, ID: id}, files: files, old: old, saved: saved})
		}
	}
	for id, stamp := range f.transcripts {
		check(id, stamp)
	}
	if strays && in.open() {
		for id := range in.strays() {
			check(id, disk.Stamp{})
		}
	}
	return jobs
}

func (in *inspection) strays() map[string]bool {
	ids := map[string]bool{}
	add := func(id string) {
		if in.transcripts[id].Kind == disk.Missing {
			ids[id] = true
		}
	}
	for id := range in.sidecars {
		add(id)
	}
	for id := range in.agents {
		add(id)
	}
	for id := range in.entries {
		add(id)
	}
	return ids
}

func (in *inspection) open() bool {
	if in.agents == nil {
		in.dir, _ = disk.OpenDir(in.home.Path(claude.ProjectsDir, in.name)) // It vanished; the next listing will say.
		in.groupAgents()
	}
	return in.dir != nil
}

func (in *inspection) close() {
	if in.dir != nil {
		_ = in.dir.Close()
	}
}

// groupAgents ties older clients' agent files to their sessions.
func (in *inspection) groupAgents() {
	in.agents = map[string][]string{}
	if len(in.agentFiles) == 0 {
		return
	}
	owners := make(map[string]string, len(in.agentFiles))
	for id, e := range in.entries {
		for _, name := range e.names {
			if claude.IsAgentFile(name) && id != unowned {
				owners[name] = id
			}
		}
	}
	for _, name := range in.agentFiles {
		owner := owners[name]
		if owner == "" {
			if f, err := in.home.Open(claude.Place{Folder: in.name}.InFolder(name)); err == nil {
				owner = claude.AgentOwner(f)
				_ = f.Close()
			}
		}
		owner = cmp.Or(owner, unowned)
		in.agents[owner] = append(in.agents[owner], name)
	}
}

// unowned stands for the session of agent files that name none. It is not a valid id.
const unowned = "."

func (in *inspection) unchanged(e *entry) bool {
	live := e.liveFiles()
	if in.sidecars[e.place.ID] != (len(live.dirs) > 0) {
		return false
	}
	for _, dir := range live.dirs {
		if in.dir.Stamp(dir.name) != dir.stamp {
			return false
		}
	}
	loose := 0
	for i, name := range live.names {
		// A subagent's description changes only along with a transcript, and a stat saved is time saved.
		if !strings.HasSuffix(name, claude.AgentMetaExt) && in.dir.Stamp(name) != live.marks[i].Stamp {
			return false
		}
		if claude.IsAgentFile(name) {
			loose++
		}
	}
	return loose == len(in.agents[e.place.ID])
}

func (in *inspection) files(id string) (set fileSet) {
	var add func(name string, enter bool)
	add = func(name string, enter bool) {
		switch stamp := in.dir.Stamp(name); {
		case stamp.Kind == disk.Regular && name != id:
			set.names, set.marks = append(set.names, name), append(set.marks, stamped(stamp))
		case stamp.Kind == disk.Directory && enter:
			set.dirs = append(set.dirs, sidecarDir{name, settled(stamp)})
			children, _ := os.ReadDir(in.home.Path(claude.ProjectsDir, in.name, name))
			for _, child := range children {
				if claude.IsName(child.Name()) {
					add(name+"/"+child.Name(), child.IsDir()) // Not through symlinks, which can loop.
				}
			}
		}
	}
	slices.Sort(in.agents[id])
	for _, name := range in.agents[id] {
		add(name, false)
	}
	if in.sidecars[id] {
		add(id, true)
	}
	return set
}

// settled returns a folder's stamp if it can be trusted to change with the folder's listing.
func settled(stamp disk.Stamp) disk.Stamp {
	if time.Since(stamp.Modified()) < settleTime {
		stamp.ModTime = 0
	}
	return stamp
}
