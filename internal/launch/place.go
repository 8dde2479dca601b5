package launch

import (
	"strconv"
	"strings"
	"time"
)

// Place is where in tmux a client runs. It is zero outside tmux.
type Place struct {
	// Socket is the server's. It is empty for the default server.
	Socket string `json:"socket,omitempty"`
	// Group is the name of the tmux session.
	Group string `json:"group,omitempty"`
	// Window orders the windows of a group.
	Window int `json:"window,omitempty"`
}

// OwnPlace asks tmux where this process's pane is now. It is zero if tmux does not know the pane.
func OwnPlace() Place {
	for _, pane := range ownServersPanes() {
		if pane.id == OwnPane().ID {
			return pane.place
		}
	}
	return Place{}
}

// OwnPaneWasClosed reports whether this process's pane has been closed while its server goes on, which only a person does.
func OwnPaneWasClosed() bool {
	// A shutdown can end the panes a moment before it ends the server.
	const shutdownLead = 300 * time.Millisecond
	if !InTmux() || OwnPlace() != (Place{}) {
		return false
	}
	time.Sleep(shutdownLead)
	return len(ownServersPanes()) > 0
}

type placedPane struct {
	id    string
	place Place
}

// ownServersPanes lists the panes of the server that this process was started in. A later server on its socket does not count.
func ownServersPanes() (panes []placedPane) {
	own, serverPID := ownPaneAndServer()
	if own.Socket == "" {
		return nil
	}
	listing, _ := tmux(own.Socket, "-u", "list-panes", "-a", "-F", "#{pid} #{pane_id} #{window_index} #{session_name}")
	for line := range strings.Lines(listing) {
		fields := strings.SplitN(strings.TrimSuffix(line, "\n"), " ", 4)
		if len(fields) < 4 || fields[0] != serverPID {
			continue
		}
		window, _ := strconv.Atoi(fields[2])
		panes = append(panes, placedPane{id: fields[1], place: Place{Socket: own.Socket, Group: fields[3], Window: window}})
	}
	return panes
}
