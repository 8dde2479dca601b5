package catalog

import (
	"ccs/internal/notes"
	"ccs/sessions"
	"ccs/sessions/claude"
)

// summaryOnlyOrigin is the sessions that retention has dropped from the archive. Their notes still describe them.
type summaryOnlyOrigin struct {
	home  claude.Home
	notes map[string]*notesFile
}

func (o summaryOnlyOrigin) list(request listRequest) (listed []listedSession) {
	for id, file := range o.notes {
		if file.info.hasRemains && !request.isTaken(id) {
			listed = append(listed, listedSession{key: entryKey{origin: summaryOnlyID, id: id}, version: hashOfStamp(file.stamp)})
		}
	}
	return listed
}

func (o summaryOnlyOrigin) open(key entryKey) sessionFiles {
	stamp := o.notes[key.id].stamp
	version := hashOfStamp(stamp)
	transcript := Mark{Version: generatedVersion(stamp.Size, stamp.ModTime, version)}
	return sessionFiles{version: version, files: fileSet{transcript: transcript}, source: sourceFromNotes(o.home, key.id)}
}

func (o summaryOnlyOrigin) locate(s *sessions.Session, _ *entry) {
	s.Source = sourceFromNotes(o.home, s.ID)
	s.Folder = claude.FolderName(s.Dir)
}

func sourceFromNotes(home claude.Home, id string) claude.MadeUpSource {
	return func() (string, error) {
		n, err := notes.Load(home, id)
		if n.Remains == nil {
			return "", err
		}
		session := claude.SummarizedSession{
			ID:           id,
			Title:        n.Remains.Title,
			Dir:          n.Remains.Dir,
			Branch:       n.Remains.Branch,
			StartedAt:    n.Remains.StartedAt,
			LastActiveAt: n.Remains.LastActiveAt,
			Summary:      "The transcript is gone.",
		}
		if n.Summary != nil {
			session.Summary = n.Summary.Plain()
		}
		return session.Transcript(), nil
	}
}
