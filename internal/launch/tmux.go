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
	"unicode"

	"ccs/internal/shell"
	"ccs/sessions/claude"
)

const tmuxPatience = 3 * time.Second

// Pane is a tmux pane. An empty Socket means the default server.
type Pane struct{ Socket, ID string }

// OwnPane is the pane that this process runs in. It is zero outside tmux.
func OwnPane() Pane {
	fields := strings.Split(os.Getenv("TMUX"), ",") // The socket, the server's pid, and the session.
	if len(fields) < 3 {
		return Pane{}
	}
	return Pane{strings.Join(fields[:len(fields)-2], ","), os.Getenv("TMUX_PANE")}
}

func tmux(socket, script string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), tmuxPatience)
	defer cancel()
	if socket != "" {
		args = append([]string{"-S", socket}, args...)
	}
	cmd := exec.CommandContext(ctx, "tmux", args...)
	if cmd.Stdin, cmd.WaitDelay = strings.NewReader(script), time.Second; socket == "" {
		cmd.Env = append(os.Environ(), "TMUX=")
	}
	output, err := cmd.CombinedOutput()
	if err != nil {
		err = fmt.Errorf("tmux: %w: %s", err, strings.TrimSpace(string(output)))
	}
	return string(output), err
}

// FindPane returns the pane that a process runs in, on this server, the given one or the default one.
// It goes by ancestry, since a pane's id may have gone to another pane since it was recorded.
func FindPane(pid int, socket string) *Pane {
	lineage := claude.Lineage(pid)
	for _, socket := range slices.Compact([]string{OwnPane().Socket, socket, ""}) {
		panes, _ := tmux(socket, "", "list-panes", "-a", "-F", "#{pane_pid} #{pane_id} #{socket_path}")
		for line := range strings.Lines(panes) {
			fields := strings.SplitN(strings.TrimSuffix(line, "\n"), " ", 3)
			if root, _ := strconv.Atoi(fields[0]); len(fields) == 3 && slices.Contains(lineage, root) {
				return &Pane{fields[2], fields[1]}
			}
		}
	}
	return nil
}

// show brings the pane to this terminal. From outside its server, it returns only on failure.
func (p Pane) show() error {
	if _, err := tmux(p.Socket, "", "select-window", "-t", p.ID, ";", "select-pane", "-t", p.ID); err != nil {
		return err
	}
	if OwnPane().Socket == p.Socket {
		_, err := tmux(p.Socket, "", "switch-client", "-t", p.ID)
		return err
	}
	program, err := exec.LookPath("tmux")
	if err != nil {
		return err
	}
	env := slices.DeleteFunc(os.Environ(), func(entry string) bool { return strings.HasPrefix(entry, "TMUX=") })
	return replaceProcess(program, []string{"tmux", "-S", p.Socket, "attach-session", "-t", p.ID}, env)
}

// tmux sets these for each pane.
var paneVariables = []string{"TMUX", "TMUX_PANE", "TERM", "TERM_PROGRAM", "TERM_PROGRAM_VERSION", "COLUMNS", "LINES"}

// openSession runs the command in a new tmux session, with this process's environment and not the server's.
// The command goes to tmux on its input, since other users can read arguments.
func (c Command) openSession(program string) (Pane, error) {
	socket := OwnPane().Socket
	words := []string{"new-session", "-d", "-P", "-F", "#{pane_id}", "-s", freeName(socket, c.Name), "-c", strings.ReplaceAll(c.Dir, "#", "##")}
	args, env := c.unixProcess(program)
	for _, entry := range env {
		if name, _, _ := strings.Cut(entry, "="); !slices.Contains(paneVariables, name) {
			words = append(words, "-e", entry)
		}
	}
	// A client that fails at once would otherwise take its message with it.
	script := `"$@" || { echo "Press enter to close."; read -r _; }`
	unwanted := sessionVariablesOf(socket)
	if c.Home.Implicit {
		unwanted = append(unwanted, claude.ConfigDirVariable)
	}
	if len(unwanted) > 0 {
		script = "unset " + shell.Join(unwanted...) + "; " + script
	}
	var line strings.Builder
	for _, word := range slices.Concat(words, []string{"--", "/bin/sh", "-c", script, "sh"}, args) {
		line.WriteString(tmuxQuote(word) + " ")
	}
	id, err := tmux(socket, line.String()+"\n", "source-file", "-")
	pane := Pane{socket, strings.TrimSpace(id)}
	if err == nil {
		// When the client exits, the user goes back to where they were, and is not thrown out of tmux.
		_, _ = tmux(socket, "", "set-option", "-t", pane.ID, "detach-on-destroy", "off")
		// Later panes of the session would inherit it.
		_, _ = tmux(socket, "", "set-environment", "-t", pane.ID, "-u", promptVariable)
	}
	return pane, err
}

// sessionVariablesOf names the variables that a server has from being started inside Claude Code. It gives them to every pane.
func sessionVariablesOf(socket string) (names []string) {
	entries, _ := tmux(socket, "", "show-environment", "-g")
	for entry := range strings.Lines(entries) {
		if name, _, found := strings.Cut(entry, "="); found && claude.IsSessionVariable(entry) {
			names = append(names, name)
		}
	}
	return names
}

// tmuxQuote leaves nothing for tmux's parser to act on.
func tmuxQuote(word string) string {
	var quoted strings.Builder
	for _, b := range []byte(word) {
		fmt.Fprintf(&quoted, `\%03o`, b)
	}
	return `"` + quoted.String() + `"`
}

// freeName makes a name for a tmux session out of a title.
func freeName(socket, title string) string {
	words := strings.FieldsFunc(strings.ToLower(title), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) })
	stem := []rune(strings.Join(append([]string{"ccs"}, words[:min(len(words), 4)]...), "-"))
	taken, _ := tmux(socket, "", "-u", "list-sessions", "-F", "#{session_name}")
	base := string(stem[:min(len(stem), 32)])
	for name, n := base, 2; ; name, n = fmt.Sprint(base, "-", n), n+1 {
		if !slices.Contains(strings.Split(taken, "\n"), name) {
			return name
		}
	}
}
