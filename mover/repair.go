package mover

import (
	"fmt"

	"ccs/backup"
	"ccs/sessions"
	"ccs/sessions/claude"
)

// Repair plans the least edit that lets a transcript be resumed. The damage must be that of the live file.
func (p *Plan) Repair(s *sessions.Session, damage claude.Damage) error {
	p.Action = backup.Repair
	p.begin(s, &backup.Location{Folder: s.Folder, Dir: s.Dir, Title: s.Title})
	step, err := p.carry(s.Transcript(), s.Transcript(), transfer{})
	if err != nil {
		return err
	}
	if step.Before.Size != damage.FileSize {
		return fmt.Errorf("%s %w", s.Transcript(), ErrDisturbed)
	}
	mend := func(o *output) error {
		return p.engine.withCurrent(s.Transcript(), func(f sessions.File) error {
			return o.editLines(f, 0, damage.FileSize, damage.Mend)
		})
	}
	step.content = []part{{size: damage.FileSize, write: mend}}
	return p.markEdited(s, s.Transcript())
}
