package launch

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"

	"ccs/internal/shell"
	"ccs/sessions/claude"
)

// tmuxTimeout leaves a server that is starting the time to load its plugins.
const tmuxTimeout = 10 * time.Second

// Pane is a tmux pane. An empty Socket means the default server.
type Pane struct{ Socket, ID string }

// HasTmux reports whether tmux is installed.
func HasTmux() bool {
	_, err := exec.LookPath("tmux")
	return err == nil
}

// InTmux reports whether this process runs in tmux.
func InTmux() bool { return OwnPane().Socket != "" }

// OwnPane is the pane that this process runs in. It is zero outside tmux.
func OwnPane() Pane {
	pane, _ := ownPaneAndServer()
	return pane
}

func ownPaneAndServer() (pane Pane, serverPID string) {
	fields := strings.Split(os.Getenv("TMUX"), ",") // The socket, the server's pid, and the session.
	if len(fields) < 3 {
		return Pane{}, ""
	}
	socket := strings.Join(fields[:len(fields)-2], ",") // Its path can have commas too.
	return Pane{Socket: socket, ID: os.Getenv("TMUX_PANE")}, fields[len(fields)-2]
}

// tmux runs a tmux command on the server at socket, or on the default server, and returns its output.
func tmux(socket string, args ...string) (string, error) { return tmuxWithInput(socket, "", args...) }

func tmuxWithInput(socket, input string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), tmuxTimeout)
	defer cancel()
	if socket != "" {
		args = append([]string{"-S", socket}, args...)
	}
	cmd := exec.CommandContext(ctx, "tmux", args...)
	cmd.Stdin = strings.NewReader(input)
	cmd.WaitDelay = time.Second
	cmd.Env = slices.DeleteFunc(os.Environ(), claude.IsSessionVariable) // A server that this starts would give them to every pane.
	if socket == "" {
		cmd.Env = append(cmd.Env, "TMUX=") // Otherwise tmux would use the server that ccs runs in.
	}
	output, err := cmd.CombinedOutput()
	if err != nil {
		err = fmt.Errorf("tmux: %w: %s", err, strings.TrimSpace(string(output)))
	}
	return string(output), err
}

// FindPane returns the pane that a process runs in, on this server, the given one or the default one.
// It looks for a pane whose process is an ancestor, because a recorded pane ID may by now belong to another pane.
func FindPane(pid int, socket string) *Pane {
	lineage := claude.Lineage(pid)
	for _, socket := range slices.Compact([]string{OwnPane().Socket, socket, ""}) {
		panes, _ := tmux(socket, "list-panes", "-a", "-F", "#{pane_pid} #{pane_id} #{socket_path}")
		for line := range strings.Lines(panes) {
			fields := strings.SplitN(strings.TrimSuffix(line, "\n"), " ", 3)
			panePID, _ := strconv.Atoi(fields[0])
			if len(fields) == 3 && slices.Contains(lineage, panePID) {
				return &Pane{ID: fields[1], Socket: fields[2]}
			}
		}
	}
	return nil
}

// AttachCommand is the shell line that shows the pane in a terminal outside tmux.
func (p Pane) AttachCommand() string { return shell.Join(p.attachArgs()...) }

func (p Pane) attachArgs() []string {
	return []string{"tmux", "-S", p.Socket, "attach-session", "-t", p.ID}
}

// Show brings the pane to this terminal. From outside its server, it returns only on failure.
func (p Pane) Show() error {
	if _, err := tmux(p.Socket, "select-window", "-t", p.ID, ";", "select-pane", "-t", p.ID); err != nil {
		return err
	}
	if OwnPane().Socket == p.Socket {
		_, err := tmux(p.Socket, "switch-client", "-t", p.ID)
		return err
	}
	program, err := exec.LookPath("tmux")
	if err != nil {
		return err
	}
	env := slices.DeleteFunc(os.Environ(), func(entry string) bool { return strings.HasPrefix(entry, "TMUX=") })
	return replaceProcess(program, p.attachArgs(), env)
}
