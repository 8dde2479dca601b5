package catalog

import (
	"cmp"
	"maps"
	"slices"

	"ccs/internal/archive"
	"ccs/internal/disk"
	"ccs/internal/parallel"
	"ccs/sessions"
	"ccs/sessions/claude"
)

// liveOrigin is the sessions in Claude Code's project folders. Where the archive has lines or files
// that a live session has lost, the session is read as the two together.
type liveOrigin struct {
	home claude.Home
	// source is home, converted once and not for each session.
	source    sessions.Source
	folders   map[string]*claude.ProjectFolder
	manifests manifestMap
}

// readProjectFolders lists every project folder, on all cores.
func readProjectFolders(home claude.Home) (map[string]*claude.ProjectFolder, error) {
	names, err := home.ProjectFolderNames()
	if err != nil {
		return nil, err
	}
	folders := make([]*claude.ProjectFolder, len(names))
	parallel.Times(len(names), func(i int) { folders[i] = home.ReadProjectFolder(names[i]) })
	byName := make(map[string]*claude.ProjectFolder, len(folders))
	for _, f := range folders {
		byName[f.Name] = f
	}
	return byName, nil
}

func (o *liveOrigin) list(request listRequest) []listedSession {
	cachedByFolder := map[string][]*entry{}
	for _, e := range request.cached {
		if e.key.origin == liveID && len(e.files.names) > 0 {
			cachedByFolder[e.key.folder] = append(cachedByFolder[e.key.folder], e)
		}
	}
	// Looking for strays opens each agent file that the cache does not know, which is worth all cores.
	folders := slices.Collect(maps.Values(o.folders))
	listed := make([][]listedSession, len(folders))
	parallel.Times(len(folders), func(i int) { listed[i] = o.listFolder(folders[i], cachedByFolder[folders[i].Name], request) })
	return slices.Concat(listed...)
}

// listFolder is list for one folder. withSideFiles is its cached entries that have side files.
func (o *liveOrigin) listFolder(f *claude.ProjectFolder, withSideFiles []*entry, request listRequest) []listedSession {
	f.KnownOwners = func() map[string]string { return ownersOfAgentFiles(withSideFiles) }
	listed := make([]listedSession, 0, len(f.Transcripts))
	for id, stamp := range f.Transcripts {
		key := entryKey{origin: liveID, folder: f.Name, id: id}
		listed = append(listed, listedSession{key: key, version: o.expectedVersion(key, stamp, request), modTime: stamp.ModTime})
	}
	for _, id := range strayIDs(f, withSideFiles, request) {
		key := entryKey{origin: liveID, folder: f.Name, id: id}
		listed = append(listed, listedSession{key: key, version: liveVersion(disk.Stamp{}, nil), stray: true})
	}
	return listed
}

func ownersOfAgentFiles(entries []*entry) map[string]string {
	owners := map[string]string{}
	for _, e := range entries {
		for _, name := range e.files.names {
			if claude.IsAgentFile(name) {
				owners[name] = e.key.id
			}
		}
	}
	return owners
}

// strayIDs lists a folder's strays. cached is the folder's entries that have side files.
func strayIDs(f *claude.ProjectFolder, cached []*entry, request listRequest) (ids []string) {
	if !request.findStrays {
		for _, e := range cached {
			if e.isStray() && f.Transcripts[e.key.id].Kind == disk.Missing {
				ids = append(ids, e.key.id)
			}
		}
		return ids
	}
	isNewAndEmpty := func(id string) bool {
		if request.cached[entryKey{origin: liveID, folder: f.Name, id: id}] != nil {
			return false
		}
		files, _ := f.SideFiles(id)
		return len(files) == 0
	}
	return slices.DeleteFunc(f.IDsWithoutTranscript(), isNewAndEmpty)
}

// liveVersion covers a transcript, and the manifest that the live files have to be compared with, if there is one.
func liveVersion(transcript disk.Stamp, toCompare *manifestFile) uint64 {
	version := hashOfStamp(transcript) + 1
	if toCompare != nil {
		version = version*31 + hashOfStamp(toCompare.stamp)
	}
	return version
}

// expectedVersion is the version that open would give if the side files are as the cache has them.
func (o *liveOrigin) expectedVersion(key entryKey, transcript disk.Stamp, request listRequest) uint64 {
	manifest := o.manifestOf(key)
	if manifest == nil {
		return liveVersion(transcript, nil)
	}
	if cached := request.cached[key]; cached != nil && manifest.info.addsNothingTo(cached.liveRevision()) {
		return liveVersion(transcript, nil)
	}
	return liveVersion(transcript, manifest)
}

// manifestOf returns the manifest that belongs with a live transcript. Of one id in two folders, only one has it.
func (o *liveOrigin) manifestOf(key entryKey) *manifestFile {
	manifest := o.manifests.readable(key.id)
	if manifest == nil {
		return nil
	}
	savedFrom := o.folders[manifest.info.folder]
	if savedFrom != nil && savedFrom.Name != key.folder && savedFrom.Transcripts[key.id].Kind == disk.Regular {
		return nil
	}
	return manifest
}

func (o *liveOrigin) withChangedSideFiles(entries []*entry) []*entry {
	byFolder := map[string][]*entry{}
	for _, e := range entries {
		byFolder[e.key.folder] = append(byFolder[e.key.folder], e)
	}
	groups := make([][]*entry, 0, len(byFolder))
	for _, group := range byFolder {
		groups = append(groups, group)
	}
	// The largest folders go first, so that no core is left with one at the end.
	slices.SortFunc(groups, func(a, b []*entry) int { return len(b) - len(a) })
	parallel.Times(len(groups), func(i int) { groups[i] = o.changedInFolder(groups[i]) })
	return slices.Concat(groups...)
}

// changedInFolder is withChangedSideFiles for entries of one folder.
func (o *liveOrigin) changedInFolder(entries []*entry) (changed []*entry) {
	folder := o.folders[entries[0].key.folder]
	dir, err := folder.OpenDir()
	if err != nil {
		return nil // The folder has just vanished, and the next listing will say so.
	}
	defer dir.Close()
	for _, e := range entries {
		files := e.liveFiles()
		stampOf := func(i int) disk.Stamp { return files.marks[i].Version.Stamp }
		if !folder.SideFilesUnchanged(dir, e.key.id, claude.SideFileStamps{Names: files.names, StampOf: stampOf, Dirs: files.dirs}) {
			changed = append(changed, e)
		}
	}
	return changed
}

func (o *liveOrigin) open(key entryKey) sessionFiles {
	folder := o.folders[key.folder]
	transcript := folder.Transcripts[key.id]
	sideFiles, dirs := folder.SideFiles(key.id)
	files := fileSet{transcript: Mark{Version: FileVersion{Stamp: transcript}}, dirs: dirs}
	for _, file := range sideFiles {
		files.add(file.Name, FileVersion{Stamp: file.Stamp})
	}
	opened := sessionFiles{version: liveVersion(transcript, nil), files: files, source: o.source, folder: key.folder}

	manifest := o.manifestOf(key)
	if transcript.Kind == disk.Regular && manifest != nil && !manifest.info.addsNothingTo(files.revision()) {
		opened.version = liveVersion(transcript, manifest)
		o.addSavedCopy(key, &opened)
	}
	return opened
}

// addSavedCopy extends a session's files with the lines and files that only the archive has, if there are any.
func (o *liveOrigin) addSavedCopy(key entryKey, opened *sessionFiles) {
	store := archive.Store{Home: o.home}
	m, _ := store.LoadAt(claude.Place{Folder: key.folder, ID: key.id}) // The snapshot names a manifest that cannot be read.
	if m == nil {
		return
	}
	source := store.SourceWithLive(m)
	onDisk := opened.files
	whole := onDisk.clone()
	archiveAdds := false
	for i, saved := range m.Files {
		name, inFolder := saved.InFolder()
		if !inFolder {
			continue
		}
		file, err := source.Whole(saved)
		if err != nil || file.LiveHasAll {
			continue
		}
		archiveAdds = true
		switch position := slices.Index(onDisk.names, name); {
		case i == 0:
			whole.transcript.Version = versionOfSaved(file)
		case position >= 0:
			whole.marks[position].Version = versionOfSaved(file)
		default:
			whole.add(name, versionOfSaved(file))
		}
	}
	if archiveAdds {
		opened.files = whole
		opened.onDisk = &onDisk
		opened.source = source
	}
}

func (o *liveOrigin) locate(s *sessions.Session, e *entry) {
	s.Source = o.source
	if e.onDisk == nil {
		return
	}
	s.Source = archive.Store{Home: o.home}.SourceAt(claude.PlaceOf(s))
	archiveAddsLines := e.onDisk.transcript.Version != e.files.transcript.Version
	if manifest := o.manifests.readable(s.ID); manifest != nil && archiveAddsLines && manifest.info.folder == s.Folder {
		// The saved lines name the directory that they were written in, and a short live file may start in a subdirectory.
		s.Dir = manifest.info.dir
		s.Title = cmp.Or(manifest.info.newTitle, s.Title)
	}
}

// guessMissingDirs gives each session in a project folder that names no directory that of the live sessions there.
func guessMissingDirs(list []sessions.Session, entries entryMap) {
	guesses := map[string]string{}
	for i := range list {
		if list[i].Dir == "" && isInProjectFolder(&list[i]) {
			guesses[list[i].Folder] = ""
		}
	}
	if len(guesses) == 0 {
		return
	}
	for _, e := range entries {
		if best, needed := guesses[e.key.folder]; needed && e.key.origin == liveID {
			guesses[e.key.folder] = likelierDir(e.key.folder, best, e.dir())
		}
	}
	for i := range list {
		if list[i].Dir == "" && isInProjectFolder(&list[i]) {
			list[i].Dir = guesses[list[i].Folder]
		}
	}
}

// likelierDir prefers the directory that the folder is named after, and then the first in the alphabet.
func likelierDir(folder, a, b string) string {
	if a == "" || b == "" || a == b {
		return cmp.Or(a, b)
	}
	aFits := claude.FolderName(a) == folder
	bFits := claude.FolderName(b) == folder
	switch {
	case aFits == bFits:
		return min(a, b)
	case aFits:
		return a
	}
	return b
}
