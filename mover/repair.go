package mover

import (
	"fmt"

	"ccs/backup"
	"ccs/sessions"
	"ccs/sessions/claude"
)

// Repair plans the smallest edit that lets a transcript be resumed. damage must have been found in the live file.
func (p *Plan) Repair(s *sessions.Session, damage claude.Damage) error {
	if err := s.Allow(sessions.Repairing); err != nil {
		return err
	}
	p.Action = backup.Repair
	p.beginSession(s, locationOf(s))
	step, err := p.transferFile(s.Transcript(), s.Transcript(), transferOptions{})
	if err != nil {
		return err
	}
	if step.Before.Size != damage.FileSize {
		return fmt.Errorf("%s %w", s.Transcript(), ErrDisturbed)
	}
	mend := func(w *lineWriter) error {
		return p.engine.withFile(s.Transcript(), func(f sessions.File) error {
			return w.editLines(f, 0, damage.FileSize, damage.Mend)
		})
	}
	step.content = []part{{size: damage.FileSize, write: mend}}
	return p.markEdited(s, s.Transcript())
}
