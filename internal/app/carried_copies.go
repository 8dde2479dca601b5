package app

import (
	"fmt"
	"path/filepath"
	"slices"

	"ccs/internal/notes"
	"ccs/mover"
	"ccs/sessions"
)

// carriedCopies names the sessions that `resume --in` made of one session in some other agents, as far as they still exist.
// An erasure cannot reach those, and the user may not think of them, so it must say that they stay.
func carriedCopies(id, notesPath string, among []sessions.Agent) (copies []mover.Remainder) {
	stored, _ := notes.LoadFile(notesPath) // Without the notes, no copy is known.
	for _, agent := range among {
		if !slices.ContainsFunc(stored.CarriedTo, func(link sessions.Link) bool { return link.Agent == agent.Name() }) {
			continue
		}
		dataDir, _ := agent.DataDir() // Without a data dir, the list is empty.
		for _, listed := range listWithoutCache(agent) {
			if slices.Contains(stored.CarriedTo, sessions.Link{Agent: agent.Name(), ID: listed.ID}) {
				const reason = "is a copy of %s that `resume --in` made; it stays, because ccs only reads %s's sessions"
				path := filepath.Join(dataDir, filepath.FromSlash(listed.Folder))
				copies = append(copies, mover.Remainder{Path: path, Reason: fmt.Sprintf(reason, id, agent.Label())})
			}
		}
	}
	return copies
}
