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

const (
	tmuxTimeout = 3 * time.Second
	// A tmux session is named after the start of a title.
	maxNameWords  = 4
	maxNameLength = 32
)

// Pane is a tmux pane. An empty Socket means the default server.
type Pane struct{ Socket, ID string }

// OwnPane is the pane that this process runs in. It is zero outside tmux.
func OwnPane() Pane {
	fields := strings.Split(os.Getenv("TMUX"), ",") // The socket, the server's pid, and the session.
	if len(fields) < 3 {
		return Pane{}
	}
	socket := strings.Join(fields[:len(fields)-2], ",") // Its path can have commas too.
	return Pane{Socket: socket, ID: os.Getenv("TMUX_PANE")}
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
	if socket == "" {
		cmd.Env = append(os.Environ(), "TMUX=") // Otherwise tmux would use the server that ccs runs in.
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

// show brings the pane to this terminal. From outside its server, it returns only on failure.
func (p Pane) show() error {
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
	return replaceProcess(program, []string{"tmux", "-S", p.Socket, "attach-session", "-t", p.ID}, env)
}

// tmux sets these for each pane.
var paneVariables = []string{"TMUX", "TMUX_PANE", "TERM", "TERM_PROGRAM", "TERM_PROGRAM_VERSION", "COLUMNS", "LINES"}

// openSession runs the command in a new tmux session, with this process's environment and not the server's.
// The command goes to tmux on its input, since other users can read arguments.
func (c Command) openSession(program string) (Pane, error) {
	socket := OwnPane().Socket
	var line strings.Builder
	for _, word := range c.newSessionCommand(socket, program) {
		line.WriteString(tmuxQuote(word) + " ")
	}
	id, err := tmuxWithInput(socket, line.String()+"\n", "source-file", "-")
	if err != nil {
		return Pane{}, err
	}
	pane := Pane{Socket: socket, ID: strings.TrimSpace(id)}
	// When the client exits, the user goes back to where they were, and is not thrown out of tmux.
	_, _ = tmux(socket, "set-option", "-t", pane.ID, "detach-on-destroy", "off")
	// Later panes of the session must not inherit the prompt.
	_, _ = tmux(socket, "set-environment", "-t", pane.ID, "-u", promptVariable)
	return pane, nil
}

// newSessionCommand returns the words of the tmux command that starts the client in a new session, and prints its pane's ID.
func (c Command) newSessionCommand(socket, program string) []string {
	dir := strings.ReplaceAll(c.Dir, "#", "##") // tmux expands formats in it.
	words := []string{"new-session", "-d", "-P", "-F", "#{pane_id}", "-s", unusedSessionName(socket, c.Name), "-c", dir}
	args, env := c.unixProcess(program)
	for _, entry := range env {
		if name, _, _ := strings.Cut(entry, "="); !slices.Contains(paneVariables, name) {
			words = append(words, "-e", entry)
		}
	}
	// If the client fails, the pane stays open so that its message can be read.
	script := `"$@" || { echo "Press enter to close."; read -r _; }`
	unwanted := sessionVariablesOf(socket)
	if c.Home.Implicit {
		unwanted = append(unwanted, claude.ConfigDirVariable)
	}
	if len(unwanted) > 0 {
		script = "unset " + shell.Join(unwanted...) + "; " + script
	}
	return slices.Concat(words, []string{"--", "/bin/sh", "-c", script, "sh"}, args)
}

// sessionVariablesOf names the variables that a server has from being started inside Claude Code. It gives them to every pane.
func sessionVariablesOf(socket string) (names []string) {
	entries, _ := tmux(socket, "show-environment", "-g")
	for entry := range strings.Lines(entries) {
		if name, _, found := strings.Cut(entry, "="); found && claude.IsSessionVariable(entry) {
			names = append(names, name)
		}
	}
	return names
}

// tmuxQuote writes every byte of a word as an octal escape, so that tmux's parser finds nothing in it to act on.
func tmuxQuote(word string) string {
	var quoted strings.Builder
	for _, b := range []byte(word) {
		fmt.Fprintf(&quoted, `\%03o`, b)
	}
	return `"` + quoted.String() + `"`
}

// unusedSessionName makes a name such as "ccs-fix-the-login" out of a title, and adds a number if the server has that name already.
func unusedSessionName(socket, title string) string {
	words := strings.FieldsFunc(strings.ToLower(title), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) })
	words = append([]string{"ccs"}, words[:min(len(words), maxNameWords)]...)
	letters := []rune(strings.Join(words, "-"))
	base := string(letters[:min(len(letters), maxNameLength)])

	listing, _ := tmux(socket, "-u", "list-sessions", "-F", "#{session_name}")
	taken := strings.Split(listing, "\n")
	name := base
	for number := 2; slices.Contains(taken, name); number++ {
		name = fmt.Sprint(base, "-", number)
	}
	return name
}
