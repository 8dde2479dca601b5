package catalog

import (
	"ccs/sessions"
	"ccs/sessions/claude"
)

// sideFilesOnlyOrigin is the strays that no earlier origin has a session for. Their prompts are read along with them.
// The live origin goes on listing every stray, so statistics count each once, whichever origin has its session.
type sideFilesOnlyOrigin struct {
	home      claude.Home
	folders   map[string]*claude.ProjectFolder
	manifests manifestMap
	history   map[string]claude.HistoryRange
}

func (o sideFilesOnlyOrigin) list(request listRequest) (listed []listedSession) {
	registry := o.home.ReadRegistry()
	for _, folder := range o.folders {
		for _, id := range folder.IDsWithoutTranscript() {
			// A running session may only not have written its transcript yet, and a damaged manifest may be mended.
			if !claude.IsID(id) || request.isTaken(id) || registry.Running(id) != nil || o.manifests[id] != nil {
				continue
			}
			key := entryKey{origin: sideFilesOnlyID, folder: folder.Name, id: id}
			if opened := o.open(key); len(opened.files.names) > 0 {
				listed = append(listed, listedSession{key: key, version: opened.version})
			}
		}
	}
	return listed
}

func (o sideFilesOnlyOrigin) open(key entryKey) sessionFiles {
	var files fileSet
	var newest int64
	sideFiles, _ := o.folders[key.folder].SideFiles(key.id)
	for _, file := range sideFiles {
		files.add(file.Name, FileVersion{Stamp: file.Stamp})
		newest = max(newest, file.Stamp.ModTime)
	}
	lines := o.history[key.id]
	version := files.revision() + promptsVersion(o.home, lines)
	files.transcript.Version = generatedVersion(lines.Bytes, newest, version)
	return sessionFiles{version: version, files: files, source: o.source(key, files.names), folder: key.folder}
}

func (o sideFilesOnlyOrigin) locate(s *sessions.Session, e *entry) {
	s.Source = o.source(e.key, s.Files)
	s.Bytes = s.DiskBytes // With no transcript, the side files are the session's size.
}

func (o sideFilesOnlyOrigin) source(key entryKey, sideFiles []string) claude.LostSession {
	place := claude.Place{Folder: key.folder, ID: key.id}
	return claude.LostSession{Home: o.home, Place: place, Prompts: o.history[key.id], SideFiles: sideFiles}
}
