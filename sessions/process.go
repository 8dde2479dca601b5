package sessions

import (
	"fmt"
	"time"
)

// Process is a client that has a session open.
type Process struct {
	PID  int
	Busy bool
	// Wait is set while the client cannot go on without the user.
	Wait *Wait
	// Tmux is "session:@window.%pane" when the client runs in tmux.
	Tmux string
	// Job is set for a background session. It is the id by which the client attaches to it.
	Job string
	// Unsure says why the process could not be checked. It is empty for a process known to be alive.
	Unsure string
}

// Wait is what a client wants from the user.
type Wait struct {
	// For is one of the WaitsFor constants, or the client's own words for anything else.
	For string
	// Request is the command or the question itself, on one line. It is empty if the session's files do not have it.
	Request string
	// Since is when the wait began, if the client says.
	Since time.Time
}

// The usual things that a client waits for.
const (
	WaitsForPermission   = "permission"
	WaitsForAnswer       = "answer"
	WaitsForPlanApproval = "plan approval"
	// WaitsForDialog is for one of the client's own dialogs, which most often the user has opened.
	WaitsForDialog = "dialog"
)

// The states of a running session.
const (
	StateBusy    = "busy"
	StateWaiting = "waiting"
	StateIdle    = "idle"
	// StateUnknown is for a process that could not be checked.
	StateUnknown = "unknown"
)

// State is StateBusy, StateWaiting, StateIdle or StateUnknown.
func (p *Process) State() string {
	switch {
	case p.Unsure != "":
		return StateUnknown
	case p.Wait != nil:
		return StateWaiting
	case p.Busy:
		return StateBusy
	}
	return StateIdle
}

// Fingerprint changes with the state, and from one wait to the next.
func (p *Process) Fingerprint() string {
	if p.Wait == nil {
		return p.State()
	}
	return fmt.Sprint(p.State(), p.Wait.For, p.Wait.Request, p.Wait.Since.UnixMilli())
}
