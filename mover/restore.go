package mover

import (
	"fmt"
	"io"
	"slices"

	"ccs/backup"
	"ccs/internal/archive"
	"ccs/internal/disk"
	"ccs/sessions"
)

// Unarchive plans bringing back from the archive whatever of a session the client no longer has: all of it,
// sidecars that were swept, or lines that its transcript lost. The archive must have all that is live.
func (p *Plan) Unarchive(s *sessions.Session) error {
	m, err := p.engine.Archive().Load(s.ID)
	if err != nil {
		return err
	}
	if m == nil {
		return fmt.Errorf("%q was never saved", s.Title)
	}
	p.Action = backup.Restore
	if p.begin(s, &backup.Location{Folder: m.Folder, Dir: m.Dir, Title: s.Title}); s.Standing != sessions.Live {
		p.Sessions[len(p.Sessions)-1].Before = nil
	}
	return p.restoreFiles(m, s.Facts, nil)
}

// CatchUp plans bringing a live session up to its manifest, which has come from another machine.
// The outdated files, by their names in the manifest, are replaced even if they lack no record.
func (p *Plan) CatchUp(s *sessions.Session, m *archive.Manifest, outdated map[string]bool) error {
	if len(outdated) == 0 {
		if lacks, err := p.lacksRecords(s.Transcript(), p.engine.Archive().SourceOf(m)); !lacks {
			return err
		}
	}
	p.Action = backup.Sync
	p.begin(s, &backup.Location{Folder: m.Folder, Dir: m.Dir, Title: m.Title})
	return p.restoreFiles(m, s.Facts, outdated)
}

// restoreFiles takes the facts of the saved transcript, to tell what the lines lack of a later move or rename.
func (p *Plan) restoreFiles(m *archive.Manifest, facts *sessions.Facts, outdated map[string]bool) error {
	store := p.engine.Archive()
	for i, f := range m.Files {
		name, source := m.PathOf(f), ""
		if exists := disk.Exists(p.home().Path(name)); exists && outdated[f.Name] {
			source = name
		} else if exists {
			if lacks, err := p.lacksRecords(name, store.SourceOf(m)); err != nil {
				return err
			} else if !lacks {
				continue
			}
			source = name
		}
		if p.published[name] != nil || m.Renamed && name == m.Place().Sidecar()+"/"+sessions.TitleFile {
			continue
		}
		s, err := p.add(source, name, writtenPart(f.Size(), func(w io.Writer) error { return store.Write(w, m, f) }))
		if err != nil {
			return err
		}
		if s.After.ModTime = f.ModTime; !sessions.HoldsRecords(name) {
			s.After.Mode = f.Mode&0o777 | disk.FileMode
		}
		if p.freshen(s); i == 0 {
			s.content = append(s.content, trailerFor(m, facts)...)
		}
	}
	return nil
}

// trailerFor is empty for a session that is as it was saved, which so comes back byte for byte.
func trailerFor(m *archive.Manifest, facts *sessions.Facts) (parts []part) {
	pieces := m.Files[0].Pieces
	movedSince := len(pieces) > 0 && slices.ContainsFunc(m.Moves[pieces[len(pieces)-1].Moves:], func(move sessions.Splice) bool { return move.To != "" })
	if movedSince || facts.Dir() != m.Dir && facts.Dir() != "" && len(m.Moves) > 0 {
		parts = append(parts, linesPart(sessions.Relocated(m.ID, m.Dir, facts.Worktree != "")))
	}
	if m.Renamed {
		parts = append(parts, linesPart(sessions.Titled(m.ID, m.Title, m.Title)))
	}
	return parts
}

// lacksRecords reports whether the saved file has all the live one's records, and more.
func (p *Plan) lacksRecords(name string, saved sessions.Source) (bool, error) {
	if !sessions.HoldsRecords(name) {
		return false, nil
	}
	liveKeys, err := sessions.KeysIn(p.home(), name)
	if err != nil {
		return false, err
	}
	savedKeys, err := sessions.KeysIn(saved, name)
	return err == nil && savedKeys.Covers(liveKeys) && !liveKeys.Covers(savedKeys), err
}

// Repair plans the least edit that lets a transcript be resumed.
func (p *Plan) Repair(s *sessions.Session, damage sessions.Damage) error {
	p.Action = backup.Repair
	p.begin(s, &backup.Location{Folder: s.Folder, Dir: s.Dir, Title: s.Title})
	step, err := p.carry(s.Transcript(), s.Transcript(), transfer{})
	if err != nil {
		return err
	}
	if step.Before.Size != s.Bytes {
		return fmt.Errorf("%s %w", s.Transcript(), ErrDisturbed)
	}
	step.content = []part{{s.Bytes, func(o *output) error {
		return p.engine.withCurrent(s.Transcript(), func(f sessions.File) error { return o.editLines(f, 0, s.Bytes, damage.Mend) })
	}}}
	return nil
}
