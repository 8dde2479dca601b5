package catalog

import (
	"ccs/internal/disk"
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
			listed = append(listed, listedSession{key: entryKey{origin: promptsOnlyID, id: id}, version: promptsVersion(o.home, lines)})
		}
	}
	return listed
}

func (o promptsOnlyOrigin) open(key entryKey) sessionFiles {
	lines := o.history[key.id]
	version := promptsVersion(o.home, lines)
	transcript := Mark{Version: generatedVersion(lines.Bytes, 0, version)}
	return sessionFiles{version: version, files: fileSet{transcript: transcript}, source: o.source(key.id)}
}

func (o promptsOnlyOrigin) locate(s *sessions.Session, _ *entry) {
	s.Source = o.source(s.ID)
	s.Folder = claude.FolderName(s.Dir)
}

func (o promptsOnlyOrigin) source(id string) claude.LostSession {
	return claude.LostSession{Home: o.home, Place: claude.Place{ID: id}, Prompts: o.history[id]}
}

// promptsVersion covers a session's lines in the prompt history, and the pastes that they name, which the client deletes in time.
func promptsVersion(home claude.Home, lines claude.HistoryRange) uint64 {
	version := lines.Hash
	for _, name := range lines.Pastes {
		version = version*31 + hashOfStamp(disk.StampOf(home.Path(name)))
	}
	return version
}
