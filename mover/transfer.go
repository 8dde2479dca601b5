package mover

import (
	"io/fs"
	"strings"

	"ccs/backup"
	"ccs/sessions/claude"
)

// transferOptions says how files get from one place to another. The zero value moves them unchanged.
type transferOptions struct {
	// keepSource makes the transfer a copy.
	keepSource bool
	// splice, if set, is applied to the files that hold records.
	splice *claude.Splice
}

// transferFile plans moving or copying a file, with its mtime. With no destination, a move only retires
// the source, and a copy does nothing and returns no step.
func (p *Plan) transferFile(source, destination string, options transferOptions) (*step, error) {
	if options.keepSource && destination == "" {
		return nil, nil
	}
	s, before, err := p.addTransferStep(source, destination, options)
	if err != nil || destination == "" {
		return s, err
	}
	if claude.HoldsRecords(source) {
		s.Splice = options.splice
	}
	s.After.ModTime = before.ModTime
	s.After.Link = before.Link
	s.content = []part{p.engine.filePart(p.engine.path(source), 0, before.Size, s.Splice)}
	if strings.HasPrefix(source, claude.CheckpointsDir+"/") {
		s.After.Mode = before.Mode // A checkpoint's mode is that of the file it restores.
	}
	return s, nil
}

// addTransferStep adds the step of a move or a copy, and also returns its source as it is now.
func (p *Plan) addTransferStep(source, destination string, options transferOptions) (s *step, before *backup.Content, err error) {
	if !options.keepSource {
		s, err = p.addStep(source, destination)
		if err != nil {
			return nil, nil, err
		}
		return s, s.Before, nil
	}
	before, _, err = p.engine.inspect(source)
	if err != nil {
		return nil, nil, err
	}
	s, err = p.addStep("", destination)
	return s, before, err
}

// transferTree is transferFile for everything at and below source. If wanted is set, it picks the files,
// and empty directories are left out.
func (p *Plan) transferTree(source, destination string, options transferOptions, wanted func(name string) bool) error {
	if destination != "" && source != destination {
		tree := backup.Tree{Session: p.currentSession, Source: source, Destination: destination, Splice: options.splice}
		if options.keepSource {
			tree.Source = ""
		}
		p.Trees = append(p.Trees, tree)
	}
	return p.engine.walk(source, func(name string, info fs.FileInfo) error {
		target := ""
		if destination != "" {
			target = destination + strings.TrimPrefix(name, source)
		}
		if info.IsDir() {
			if target != "" && wanted == nil {
				p.requiredDirs = append(p.requiredDirs, target)
			}
			if !options.keepSource && target != name {
				p.EmptiedDirs = append(p.EmptiedDirs, name)
			}
			return nil
		}
		isSocketOrPipe := !info.Mode().IsRegular() && info.Mode()&fs.ModeSymlink == 0
		staysAsItIs := target == name && !claude.HoldsRecords(name)
		if isSocketOrPipe || staysAsItIs || (wanted != nil && !wanted(name)) {
			return nil
		}
		_, err := p.transferFile(name, target, options)
		return err
	})
}
