package sessions

// Process is a client that has a session open.
type Process struct {
	PID  int
	Busy bool
	// Tmux is "session:@window.%pane" when the client runs in tmux.
	Tmux string
	// Job is set for a background session. It is the id by which the client attaches to it.
	Job string
	// Unsure says why the process could not be checked. It is empty for a process known to be alive.
	Unsure string
}

// State is "busy", "idle", or "unknown" for a process that could not be checked.
func (p *Process) State() string {
	switch {
	case p.Unsure != "":
		return "unknown"
	case p.Busy:
		return "busy"
	}
	return "idle"
}
