package catalog

import (
	"cmp"

	"ccs/internal/archive"
	"ccs/sessions"
)

// archivedOrigin is the saved sessions that the client no longer has.
type archivedOrigin struct {
	store     archive.Store
	manifests manifestMap
}

func (o archivedOrigin) list(request listRequest) (listed []listedSession) {
	for id, manifest := range o.manifests {
		if manifest.problem == "" && !request.isTaken(id) {
			listed = append(listed, listedSession{key: entryKey{origin: archivedID, id: id}, version: hashOfStamp(manifest.stamp)})
		}
	}
	return listed
}

func (o archivedOrigin) open(key entryKey) sessionFiles {
	manifest := o.manifests[key.id]
	opened := sessionFiles{version: hashOfStamp(manifest.stamp), source: o.store.Source(key.id), folder: manifest.info.folder}
	m, _ := o.store.Load(key.id)
	if m == nil {
		// The manifest has just gone. Reading the transcript will say so.
		opened.files.transcript.Version = generatedVersion(0, manifest.stamp.ModTime, opened.version)
		return opened
	}
	for i, saved := range m.Files {
		version := versionOfSaved(o.store.AsSaved(m, saved))
		if i == 0 {
			opened.files.transcript.Version = version
		} else if name, inFolder := saved.InFolder(); inFolder {
			opened.files.add(name, version)
		}
	}
	return opened
}

func (o archivedOrigin) locate(s *sessions.Session, _ *entry) {
	info := &o.manifests[s.ID].info
	s.Source = o.store.Source(s.ID)
	s.Folder = info.folder
	s.Dir = info.dir
	s.Title = cmp.Or(info.newTitle, s.Title)
}
