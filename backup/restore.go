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

// describeRestore fills in how to take the change back. The steps by hand destroy nothing:
// what the change published is set aside in its backup folder.
func (m *Manifest) describeRestore(home claude.Home) {
	m.Restore = UndoCommand(home, m.ID)
	folder := Dir + "/" + m.ID
	steps := []string{"# Run these in the data dir, with the sessions closed. Newer versions are set aside in " + shell.Quote(folder+"/replaced") + "."}
	into := func(name string) string { return shell.Join("mkdir", "-p", "./"+path.Dir(name)) + " && " }
	for _, f := range m.Files {
		original, aside := folder+"/"+originalsDir+"/"+f.Source, folder+"/replaced/"+f.Destination
		if IsTemp(f.Source) || IsTemp(f.Destination) {
			continue // A session works without its temporary files.
		}
		if f.EditsOnly {
			edits := shell.Quote(folder + "/" + editsName)
			steps = append(steps, "# Other sessions write to "+f.Destination+", so it stays. The edited lines are in "+edits+".")
			continue
		}
		if f.Shared {
			if f.Source != "" {
				steps = append(steps, "# Other sessions have written to "+f.Source+" since, so it stays. Its original is "+shell.Quote(original)+".")
			}
			continue
		}
		if f.Destination != "" && !f.Kept {
			steps = append(steps, into(aside)+shell.Join("mv", f.Destination, aside))
		}
		switch {
		case f.Source == "":
		case f.Before != nil && f.Before.Link != "":
			steps = append(steps, into(f.Source)+shell.Join("ln", "-s", "--", f.Before.Link, f.Source))
		case f.Destination == "" && claude.SweptByOwnAge(f.Source):
			steps = append(steps, into(f.Source)+shell.Join("cp", "-n", original, f.Source))
		default:
			steps = append(steps, into(f.Source)+shell.Join("cp", "-pn", original, f.Source))
		}
	}
	for _, a := range m.Appends {
		lines := strings.Split(strings.Trim(a.Revert, "\n"), "\n")
		steps = append(steps, shell.Join(append([]string{"printf", `%s\n`}, lines...)...)+" >> "+shell.Quote(a.Path))
	}
	m.RestoreByHand = steps
}
