package catalog

import (
	"ccs/sessions"
	"ccs/sessions/claude"
)

// promptsOnlyOrigin is the sessions that were deleted before they were saved. The client's prompt history still has what was typed.
type promptsOnlyOrigin struct {
	home    claude.Home
	history map[string]claude.HistoryRange
}

func (o promptsOnlyOrigin) list(request listRequest) (listed []listedSession) {
	registry := o.home.ReadRegistry()
	for id, lines := range o.history {
		// A running session is not lost. It may only not have written its transcript yet.
		if lines.HasPrompt && !request.isTaken(id) && registry.Running(id) == nil {
			listed = append(listed, listedSession{key: entryKey{origin: promptsOnlyID, id: id}, version: lines.Hash})
		}
	}
	return listed
}

func (o promptsOnlyOrigin) open(key entryKey) sessionFiles {
	lines := o.history[key.id]
	transcript := Mark{Version: generatedVersion(lines.Bytes, 0, lines.Hash)}
	return sessionFiles{version: lines.Hash, files: fileSet{transcript: transcript}, source: o.source(key.id)}
}

func (o promptsOnlyOrigin) locate(s *sessions.Session, _ *entry) {
	s.Source = o.source(s.ID)
	s.Folder = claude.FolderName(s.Dir)
}

func (o promptsOnlyOrigin) source(id string) claude.MadeUpSource {
	home, lines := o.home, o.history[id]
	return func() (string, error) { return home.TranscriptFromHistory(id, lines) }
}
