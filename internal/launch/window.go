package launch

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"ccs/internal/disk"
	"ccs/internal/shell"
	"ccs/internal/text"
	"ccs/sessions/claude"
)

const (
	// A tmux session is named after the start of a command's Name, and a window after the start of its Title.
	maxNameWords  = 4
	maxNameLength = 32

	// sessionOption is the pane option that names the session which a pane was opened for, until its client ends.
	sessionOption = "@ccs-session"
	// spareGroup is the tmux session for windows that have no other.
	spareGroup = "ccs"
)

// tmux sets these for each pane.
var paneVariables = []string{"TMUX", "TMUX_PANE", "TERM", "TERM_PROGRAM", "TERM_PROGRAM_VERSION", "COLUMNS", "LINES"}

// Open runs the command in tmux, out of sight, with this process's environment and not the server's.
// It gets a window in the tmux session of place, which is made if need be. With a zero place, that is the current tmux session.
func (c Command) Open(place Place) (Pane, error) {
	program, err := c.Program()
	if err != nil {
		return Pane{}, err
	}
	socket := place.server()
	opening := c.openingWords(socket, place.Group)
	// The command goes to tmux on its input, since other users can read arguments.
	var line strings.Builder
	for _, word := range slices.Concat(opening, c.paneWords(socket, program)) {
		line.WriteString(tmuxQuote(word) + " ")
	}
	output, err := tmuxWithInput(socket, line.String()+"\n", "-u", "start-server", ";", "source-file", "-")
	if err != nil {
		return Pane{}, err
	}
	pane, found := printedPane(output)
	if !found {
		return Pane{}, fmt.Errorf("tmux opened no window: %s", strings.TrimSpace(output))
	}

	// The client is running by now, so a failure of these is no failure to open it.
	_, _ = tmux(socket, "set-option", "-p", "-t", pane.ID, sessionOption, c.SessionID)
	if opening[0] == "new-session" {
		// When the client exits, the user goes back to where they were, and is not thrown out of tmux.
		_, _ = tmux(socket, "set-option", "-t", pane.ID, "detach-on-destroy", "off")
		// Later panes of the session must not inherit the prompt.
		_, _ = tmux(socket, "set-environment", "-t", pane.ID, "-u", promptVariable)
	}
	return pane, nil
}

// printedPane finds the new pane in tmux's output, where a server that has just started can also complain of its configuration.
func printedPane(output string) (pane Pane, found bool) {
	for line := range strings.Lines(output) {
		id, socket, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		if strings.HasPrefix(id, "%") {
			return Pane{ID: id, Socket: socket}, true
		}
	}
	return Pane{}, false
}

// server is the socket to open a window on: the current server, else the one that the place was on, else the default one.
func (p Place) server() string {
	if InTmux() {
		return OwnPane().Socket
	}
	if p.Socket != "" && disk.IsDir(filepath.Dir(p.Socket)) { // A reboot can remove the directory.
		return p.Socket
	}
	return ""
}

// openingWords returns the start of the tmux command that makes a window, or a tmux session around it.
func (c Command) openingWords(socket, group string) []string {
	if group == "" && c.OwnTmuxSession {
		return []string{"new-session", "-s", unusedSessionName(socket, c.Name)}
	}
	if group == "" && InTmux() {
		id, _ := tmux(socket, "display-message", "-p", "-t", OwnPane().ID, "#{session_id}")
		return []string{"new-window", "-t", strings.TrimSpace(id) + ":"}
	}
	group = cmp.Or(group, spareGroup)
	// The name is not used as a target, since tmux would also take it for a pattern or an id.
	listing, _ := tmux(socket, "-u", "list-sessions", "-F", "#{session_id} #{session_name}")
	for line := range strings.Lines(listing) {
		if id, name, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " "); name == group && strings.HasPrefix(id, "$") {
			return []string{"new-window", "-t", id + ":"}
		}
	}
	return []string{"new-session", "-s", withoutFormats(group)}
}

// paneWords returns the rest of that command, which starts the client and prints its pane.
func (c Command) paneWords(socket, program string) []string {
	name := text.OneLine(cmp.Or(c.Title, c.Name), maxNameLength)
	words := []string{"-d", "-P", "-F", "#{pane_id} #{socket_path}", "-n", withoutFormats(name), "-c", withoutFormats(c.Dir)}
	args, env := c.unixProcess(program)
	for _, entry := range env {
		if name, _, _ := strings.Cut(entry, "="); !slices.Contains(paneVariables, name) {
			words = append(words, "-e", entry)
		}
	}
	// If the client fails, the pane stays open so that its message can be read.
	script := `"$@" || { tmux set-option -p -t "$TMUX_PANE" ` + sessionOption + ` ""; echo "Press enter to close."; read -r _; }`
	unwanted := sessionVariablesOf(socket)
	if c.Home.Implicit {
		unwanted = append(unwanted, claude.ConfigDirVariable)
	}
	if c.Other != nil && c.Other.Value == "" {
		unwanted = append(unwanted, c.Other.Program().Variable)
	}
	if len(unwanted) > 0 {
		script = "unset " + shell.Join(unwanted...) + "; " + script
	}
	return slices.Concat(words, []string{"--", "/bin/sh", "-c", script, "sh"}, args)
}

// withoutFormats escapes a name or a path, in which tmux would expand formats and run commands.
func withoutFormats(word string) string { return strings.ReplaceAll(word, "#", "##") }

// StartingPane returns the pane that was opened for a session whose client has not registered yet, as while it asks for trust.
// It looks on the server of place. registered lists the pids of the clients that have registered.
func StartingPane(sessionID string, place Place, registered []int) *Pane {
	const format = "#{?pane_dead,,#{" + sessionOption + "}} #{pane_pid} #{pane_id} #{socket_path}"
	panes, _ := tmux(place.server(), "-u", "list-panes", "-a", "-F", format)
	for line := range strings.Lines(panes) {
		fields := strings.SplitN(strings.TrimSuffix(line, "\n"), " ", 4)
		if len(fields) < 4 || fields[0] != sessionID {
			continue
		}
		// A registered client in the pane has gone on to another session.
		panePID, _ := strconv.Atoi(fields[1])
		runsInPane := func(pid int) bool { return slices.Contains(claude.Lineage(pid), panePID) }
		if !slices.ContainsFunc(registered, runsInPane) {
			return &Pane{ID: fields[2], Socket: fields[3]}
		}
	}
	return nil
}

// ShowBeside shows the command's client in the current tmux server, and leaves this process running in its own pane.
// It returns ErrOutOfSight if only the showing failed.
func (c Command) ShowBeside() error {
	if c.Pane != nil && c.Pane.Socket == OwnPane().Socket {
		return showPane(*c.Pane)
	}
	if c.Pane != nil { // A pane of another server can only be seen through a client of that server.
		attach := slices.Concat([]string{"env", "-u", "TMUX"}, c.Pane.attachArgs())
		c = Command{Home: c.Home, Dir: c.Home.Dir, Args: attach, Name: c.Name, Title: c.Title}
	}
	pane, err := c.Open(Place{})
	if err != nil {
		return err
	}
	return showPane(pane)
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
