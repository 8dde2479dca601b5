package changes

import (
	"fmt"
	"slices"
)

// Content is a file as a session's last edit left it.
type Content struct {
	Path, Text string
	// Turn is that of the last edit.
	Turn int
	// ChangedLater is set when the file is seen to have changed after it.
	ChangedLater bool
	// LaterCommands counts the shell commands that may have changed it.
	LaterCommands int
}

// Content gives a file as it was at the end of a turn or, if that is 0, of the session.
func (s *Session) Content(name string, lastTurn int) (Content, error) {
	steps, err := s.replay(name)
	if err != nil {
		return Content{}, err
	}
	if lastTurn > 0 {
		steps = slices.DeleteFunc(steps, func(edit step) bool { return edit.Turn > lastTurn })
		// What a later turn rewound was still there, which is how rewound work is got back.
		for i := range steps {
			steps[i].undone = steps[i].undone && steps[i].RewoundIn <= lastTurn
		}
	}
	standing := standingSteps(steps)
	switch {
	case len(steps) == 0:
		return Content{}, fmt.Errorf("the session had not edited %s by the end of turn %d", name, lastTurn)
	case len(standing) == 0:
		const message = "every edit of %s was rewound; --turns %d gives the file as it was before that"
		return Content{}, fmt.Errorf(message, name, steps[len(steps)-1].Turn)
	}
	last := standing[len(standing)-1]
	if !last.after.known {
		const message = "neither the transcript nor a checkpoint has all of %s as turn %d edited it; without --content, the edits are shown"
		return Content{}, fmt.Errorf(message, name, last.Turn)
	}
	found := Content{Path: name, Text: last.after.text, Turn: last.Turn, ChangedLater: last.changedAfter}
	for _, turn := range s.commandTurns {
		if turn >= last.Turn && (lastTurn == 0 || turn <= lastTurn) {
			found.LaterCommands++
		}
	}
	return found, nil
}
