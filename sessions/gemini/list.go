package gemini

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"ccs/internal/disk"
	"ccs/internal/parallel"
	"ccs/internal/text"
	"ccs/sessions"
)

// chatFile is a transcript directly in a project's chats.
type chatFile struct {
	// path is relative to the data dir.
	path    string
	stamp   disk.Stamp
	project *project
	identity
}

// project is one folder of projectsDir.
type project struct {
	path string
	// dir is the working directory, if the folder says.
	dir   string
	chats []chatFile
	// subagents has what is in each folder of its chats, by the folder's name, which is the id of their parent.
	subagents map[string][]sessions.ListedFile
	// outputs has what is in each folder of saved tool output, by the folder's path in the project's.
	outputs  map[string][]sessions.ListedFile
	problems []error
}

// folderEntry is a file or a folder in a listed folder.
type folderEntry struct {
	sessions.ListedFile
	children []sessions.ListedFile
}

type lister struct {
	source
	request sessions.ListRequest
	listing sessions.Listing
	dirs    dirFinder
	// claimed has the ids of the sessions and subagents that are in the listing.
	claimed map[string]bool
}

func (agent) List(request sessions.ListRequest) sessions.Listing {
	if request.Memo == nil {
		request.Memo = sessions.NoMemo{}
	}
	l := lister{source: source{dataDir: request.DataDir}, request: request, claimed: map[string]bool{}}
	l.listing.Watch = []string{l.pathOf(projectsDir), l.pathOf(registryFile)}
	l.dirs = newDirFinder(l.source, request)
	var projects []*project
	for _, folder := range l.entries(projectsDir, &l.listing.Problems) {
		if folder.Stamp.Kind == disk.Directory {
			projects = append(projects, &project{path: projectsDir + "/" + folder.Name})
		}
	}
	parallel.Each(projects, l.scan)
	copies := map[string][]chatFile{}
	for _, p := range projects {
		p.dir = l.dirs.ofProject(p.path)
		l.listing.Watch = append(l.listing.Watch, l.pathOf(p.path+"/"+chatsDir), l.pathOf(p.path+"/"+projectRootFile))
		l.listing.Problems = append(l.listing.Problems, p.problems...)
		for _, file := range p.chats {
			copies[file.id] = append(copies[file.id], file)
		}
	}
	l.listing.Sessions = make([]sessions.Listed, 0, len(copies))
	for _, id := range slices.Sorted(maps.Keys(copies)) {
		l.addSession(copies[id])
	}
	for _, p := range projects {
		l.reportOrphans(p)
	}
	return l.listing
}

// entries lists a folder in the order of its names, each folder in it with its own entries. A folder that is missing has none.
func (l *lister) entries(folder string, problems *[]error) []folderEntry {
	dir, err := disk.OpenDir(l.pathOf(folder))
	var names []string
	if err == nil {
		defer dir.Close()
		names, err = sortedNames(dir)
	}
	noteProblem(err, problems)
	entries := make([]folderEntry, len(names))
	for i, name := range names {
		e := &entries[i]
		e.Name = name
		e.Stamp = dir.Stamp(name)
		if e.Stamp.Kind != disk.Directory {
			continue
		}
		children, err := l.namesIn(folder+"/"+name, e.Stamp)
		noteProblem(err, problems)
		e.children = make([]sessions.ListedFile, len(children))
		for j, child := range children {
			e.children[j] = sessions.ListedFile{Name: child, Stamp: dir.Stamp(name + "/" + child)}
		}
	}
	return entries
}

// namesIn lists a folder, unless the memo has it. Many sessions have a small one, and opening them all takes longer than the rest.
func (l *lister) namesIn(folder string, stamp disk.Stamp) ([]string, error) {
	list := func() ([]string, error) {
		dir, err := disk.OpenDir(l.pathOf(folder))
		if err != nil {
			return nil, err
		}
		defer dir.Close()
		return sortedNames(dir)
	}
	if !stamp.IsSettled() {
		return list()
	}
	return l.request.Memo.Recall(folder, stamp, list)
}

func sortedNames(dir *disk.Dir) ([]string, error) {
	names, err := dir.Names()
	slices.Sort(names)
	return names, err
}

func noteProblem(err error, problems *[]error) {
	if err != nil && !disk.IsMissing(err) {
		*problems = append(*problems, err)
	}
}

// scan lists a project's folders. It changes nothing but the project, so several can run at once.
func (l *lister) scan(p *project) {
	p.outputs = map[string][]sessions.ListedFile{}
	for _, entry := range l.entries(p.path+"/"+toolOutputsDir, &p.problems) {
		p.outputs[toolOutputsDir+"/"+entry.Name] = entry.children
	}
	p.subagents = map[string][]sessions.ListedFile{}
	chats := p.path + "/" + chatsDir
	entries := l.entries(chats, &p.problems)
	p.chats = make([]chatFile, 0, len(entries))
	for _, entry := range entries {
		if entry.Stamp.Kind == disk.Directory {
			p.subagents[entry.Name] = entry.children
		}
		isSession := strings.HasPrefix(entry.Name, sessionPrefix) && isTranscript(entry.Name)
		if !isSession || entry.Stamp.Kind != disk.Regular || entry.Stamp.Size == 0 {
			continue
		}
		file := chatFile{path: chats + "/" + entry.Name, stamp: entry.Stamp, project: p}
		var err error
		file.identity, err = l.identify(file)
		if err != nil {
			p.problems = append(p.problems, err)
			continue
		}
		p.chats = append(p.chats, file)
	}
}

// addSession lists the files that have one id as one session.
func (l *lister) addSession(copies []chatFile) {
	current := l.currentOf(copies)
	listed := sessions.Listed{
		ID: current.id, Folder: current.path, Dir: current.project.dir, Source: l.source,
		Transcript: listedFile("", current.path, current.stamp),
	}
	if current.lacksMetadata {
		listed.Problem = "its first line is damaged, so its full id is unknown and Gemini CLI cannot resume it"
	}
	for _, other := range copies {
		listed.Dir = cmp.Or(listed.Dir, other.project.dir)
		// Some clients filed a subagent beside its parent, under the same id.
		if other.isSubagent && other.path != current.path && other.project == current.project {
			listed.Files = append(listed.Files, listedFile(chatsDir+"/"+path.Base(other.path), other.path, other.stamp))
		}
	}
	if listed.Dir == "" {
		listed.Dir = cmp.Or(l.dirs.ofHash(current.projectHash), l.dirs.ofHash(path.Base(current.project.path)))
	}
	listed.Files = l.appendSubagents(listed.Files, current.project, current.id, map[string]bool{})
	outputs := savedOutputsOf(current.id)
	for _, entry := range current.project.outputs[outputs] {
		if entry.Stamp.Kind == disk.Regular {
			listed.Files = append(listed.Files, sessions.ListedFile{Name: outputs + "/" + entry.Name, Stamp: entry.Stamp})
		}
	}
	l.listing.Sessions = append(l.listing.Sessions, listed)
}

func listedFile(name, filePath string, stamp disk.Stamp) sessions.ListedFile {
	file := sessions.ListedFile{Name: name, Stamp: stamp}
	if isLegacy(filePath) { // The client rewrites such a file whole.
		file.ContentKey = text.Hash(fmt.Sprint(stamp))
	}
	return file
}

// appendSubagents adds the transcripts of the subagents that a session or a subagent began, and of those that they began.
func (l *lister) appendSubagents(files []sessions.ListedFile, p *project, parent string, visited map[string]bool) []sessions.ListedFile {
	l.claimed[parent] = true
	if p.subagents[parent] == nil || visited[parent] {
		return files
	}
	visited[parent] = true
	folder := chatsDir + "/" + parent
	l.listing.Watch = append(l.listing.Watch, l.pathOf(p.path+"/"+folder))
	for _, entry := range p.subagents[parent] {
		if entry.Stamp.Kind == disk.Regular && isTranscript(entry.Name) {
			files = append(files, listedFile(folder+"/"+entry.Name, entry.Name, entry.Stamp))
			files = l.appendSubagents(files, p, Agent.SubagentID(entry.Name), visited)
		}
	}
	return files
}

// reportOrphans names the folders of subagents whose session is gone.
func (l *lister) reportOrphans(p *project) {
	for _, parent := range slices.Sorted(maps.Keys(p.subagents)) {
		folder := p.path + "/" + chatsDir + "/" + parent
		if !l.claimed[parent] && len(p.subagents[parent]) > 0 {
			l.listing.Problems = append(l.listing.Problems, fmt.Errorf("%s holds subagents whose session is missing", l.pathOf(folder)))
		}
	}
}
