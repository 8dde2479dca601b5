package backup

import (
	"path"
	"strings"

	"ccs/internal/shell"
	"ccs/sessions/claude"
)

// UndoCommand is the command line that takes a change back.
func UndoCommand(home claude.Home, id string) string {
	if home.Implicit {
		return shell.Join("ccs", "undo", id)
	}
	return shell.Join("ccs", "undo", id, "--claude-dir", home.Dir)
}

// StepsByHand yields the shell commands and comments that take the change back without ccs. They destroy nothing:
// what the change published is set aside in its backup folder.
func (m *Manifest) StepsByHand(yield func(string) bool) {
	if m.Action == Scrub {
		yield("# A scrub cannot be undone.")
		return
	}
	if m.State == Planned {
		yield("# Nothing has been changed yet.")
		return
	}
	folder := Dir + "/" + m.ID
	aside := shell.Quote(folder + "/replaced")
	if !yield("# Run these in the data dir, with the sessions closed. Newer versions are set aside in " + aside + ".") {
		return
	}
	for _, f := range m.Files {
		for _, step := range f.restoreSteps(folder) {
			if !yield(step) {
				return
			}
		}
	}
	for _, appended := range m.Appends {
		lines := strings.Split(strings.Trim(appended.Revert, "\n"), "\n")
		command := append([]string{"printf", `%s\n`}, lines...)
		if !yield(shell.Join(command...) + " >> " + shell.Quote(appended.Path)) {
			return
		}
	}
}

// restoreSteps returns the shell commands and comments that take back one file. folder is the change's backup folder.
func (f *File) restoreSteps(folder string) []string {
	original := folder + "/" + originalsDir + "/" + f.Source
	switch {
	case f.InTemp():
		return nil // A session works without its temporary files.
	case f.EditsOnly:
		edits := shell.Quote(folder + "/" + editsName)
		return []string{"# Other sessions write to " + f.Destination + ", so it stays. The edited lines are in " + edits + "."}
	case f.Shared && f.Source == "":
		return nil
	case f.Shared:
		comment := "# Other sessions have written to " + f.Source + " since, so it stays. Its original is " + shell.Quote(original) + "."
		return []string{comment}
	}

	var steps []string
	if f.Destination != "" && !f.StaysInPlace {
		aside := folder + "/replaced/" + f.Destination
		steps = append(steps, commandCreating(aside, "mv", f.Destination))
	}
	switch {
	case f.Source == "":
		return steps
	case f.Before != nil && f.Before.Link != "":
		return append(steps, commandCreating(f.Source, "ln", "-s", "--", f.Before.Link))
	case f.Destination == "" && claude.SweptByOwnAge(f.Source):
		// Without -p the copy gets a new mtime, so the client's next cleanup leaves it alone.
		return append(steps, commandCreating(f.Source, "cp", "-n", original))
	default:
		return append(steps, commandCreating(f.Source, "cp", "-pn", original))
	}
}

// commandCreating returns a command line that makes target's directory, and then runs command with target as its last argument.
func commandCreating(target string, command ...string) string {
	return shell.Join("mkdir", "-p", "./"+path.Dir(target)) + " && " + shell.Join(append(command, target)...)
}
