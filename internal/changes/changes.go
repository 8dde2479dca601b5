// Package changes works out what a session did to files, from its transcripts and the client's checkpoints.
package changes

import (
	"context"
	"maps"
	"slices"
	"strings"

	"ccs/sessions"
)

// Set is what a session changed in some of its turns.
type Set struct {
	// Root is the directory at which the paths start.
	Root string
	// Files are sorted by path, with those outside Root last.
	Files []File
	// Commands counts the shell commands that may have changed more.
	Commands int
	// Rewound counts the edits that are left out because the user went back to before them.
	Rewound int
}

// File is the change to one file.
type File struct {
	// Path has forward slashes, and starts at the Root unless the file is Outside it.
	Path    string
	Outside bool
	Created bool
	// Whole is set when the file is known before the first edit and after the last. Otherwise Hunks has the edits one by one.
	Whole bool
	// ChangedElsewhere is set when something other than the session's edits is seen to have changed the file too.
	ChangedElsewhere bool
	Added, Removed   int
	// Turns are those that edited it.
	Turns []int
	Hunks []sessions.Hunk
}

// Applies reports whether git can apply the change.
func (f File) Applies() bool { return f.Whole && !f.Outside }

// Totals adds up the lines of all files.
func (s Set) Totals() (added, removed int) {
	for _, file := range s.Files {
		added += file.Added
		removed += file.Removed
	}
	return added, removed
}

// Session is a session whose edits have been gathered by file. It must be closed.
type Session struct {
	*evidence
	tree tree
	// edits has each file's edits in order, by the file's name in the tree.
	edits map[string][]sessions.FileEdit
}

// Open reads a session's edits, and finds what else tells of the same files.
func Open(ctx context.Context, session *sessions.Session) (*Session, error) {
	var edits []sessions.FileEdit
	err := session.Edits(func(edit sessions.FileEdit) error {
		edits = append(edits, edit)
		return ctx.Err()
	})
	if err != nil {
		return nil, err
	}
	s := &Session{evidence: newEvidence(session), tree: treeOf(session, edits), edits: map[string][]sessions.FileEdit{}}
	for _, edit := range edits {
		name := s.tree.nameOf(edit.File)
		s.edits[name] = append(s.edits[name], edit)
	}
	if err := s.gather(ctx); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// Turns counts the session's turns.
func (s *Session) Turns() int { return len(s.turnStarts) }

// Select finds the edited files that a path means: a file, or all in a folder. The path is tried as absolute,
// which is how the caller reads it, then from the root, and then as the end of a path.
func (s *Session) Select(typed, absolute string) []string {
	names := slices.Sorted(maps.Keys(s.edits))
	fromRoot := cleanSlashed(typed)
	for _, wanted := range []string{s.tree.nameOf(absolute), s.tree.nameOf(typed), fromRoot} {
		found := slices.DeleteFunc(slices.Clone(names), func(name string) bool {
			isInRoot := wanted == "." && !isOutside(name)
			return name != wanted && !strings.HasPrefix(name, wanted+"/") && !isInRoot
		})
		if len(found) > 0 {
			return found
		}
	}
	return slices.DeleteFunc(names, func(name string) bool { return !strings.HasSuffix(name, "/"+fromRoot) })
}

// ProjectFiles lists the edited files, but for the client's own, such as plans.
func (s *Session) ProjectFiles() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s.edits)), func(name string) bool { return s.edits[name][0].ClientsOwn })
}

// Diff compares the named files before and after a range of turns.
func (s *Session) Diff(ctx context.Context, names []string, turns sessions.TurnRange) (Set, error) {
	set := Set{Root: s.tree.roots[0]}
	for _, turn := range s.commandTurns {
		if turns.Has(turn) {
			set.Commands++
		}
	}
	var outside []File
	for _, name := range names {
		if err := ctx.Err(); err != nil {
			return Set{}, err
		}
		steps, err := s.replay(name)
		if err != nil {
			return Set{}, err
		}
		steps = slices.DeleteFunc(steps, func(edit step) bool { return !turns.Has(edit.Turn) })
		standing := standingSteps(steps)
		set.Rewound += len(steps) - len(standing)
		if len(standing) == 0 {
			continue
		}
		switch file := describe(name, steps[0].before, standing); {
		case file.Whole && !file.Created && len(file.Hunks) == 0: // The edits cancel out.
		case file.Outside:
			outside = append(outside, file)
		default:
			set.Files = append(set.Files, file)
		}
	}
	set.Files = append(set.Files, outside...)
	return set, nil
}

func standingSteps(steps []step) []step {
	return slices.DeleteFunc(slices.Clone(steps), func(edit step) bool { return edit.undone })
}

// describe sums up the steps that led on from a file's first content.
func describe(name string, first content, steps []step) File {
	last := steps[len(steps)-1].after
	file := File{Path: name, Outside: isOutside(name), Created: first.absent, Whole: first.known && last.known}
	for _, edit := range steps {
		file.Turns = append(file.Turns, edit.Turn)
		file.ChangedElsewhere = file.ChangedElsewhere || edit.changedAfter
		if !file.Whole {
			file.Hunks = append(file.Hunks, edit.hunks()...)
		}
	}
	slices.Sort(file.Turns)
	file.Turns = slices.Compact(file.Turns)
	if file.Whole {
		file.Hunks = compare(first.text, last.text)
	}
	for _, hunk := range file.Hunks {
		file.Added += countSigns(hunk, "+")
		file.Removed += countSigns(hunk, "-")
	}
	return file
}
