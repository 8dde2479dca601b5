package mover

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"slices"
	"strings"

	"ccs/backup"
	"ccs/internal/archive"
	"ccs/internal/disk"
	"ccs/sessions/claude"
)

// scrubBackups takes the text out of the backups, and keeps their changes undoable: wherever a manifest has
// the hash of a version that held the text, it gets the hash of that version with the marker.
func (s *scrubPlanner) scrubBackups() error {
	store := s.plan.engine.Backups()
	ids, err := store.IDs()
	if err != nil {
		return err
	}
	var manifests []*backup.Manifest
	for _, id := range ids {
		m, err := store.Load(id)
		if err == nil && m.State != backup.Done {
			for _, name := range s.takeHolders(isBelow(backup.Dir + "/" + id)) {
				s.leave(name, unsettledReason)
			}
			continue
		}
		// A manifest that cannot be read undoes nothing, so it is scrubbed below like any other file.
		if err == nil {
			manifests = append(manifests, m)
		}
		if err := s.scrubOriginals(id); err != nil {
			return err
		}
	}
	for _, m := range manifests {
		if err := s.scrubManifest(m); err != nil {
			return err
		}
	}
	for _, name := range s.takeHolders(isInBackups) {
		if err := s.scrubFile(name, ""); err != nil {
			return err
		}
	}
	return nil
}

func isBelow(folder string) func(name string) bool {
	return func(name string) bool { return strings.HasPrefix(name, folder+"/") }
}

// scrubOriginals plans the new versions of the files that one change retired.
func (s *scrubPlanner) scrubOriginals(id string) error {
	folder := backup.OriginalsName(id)
	if err := s.scrubArchiveIn(folder); err != nil {
		return err
	}
	for _, name := range s.takeHolders(isBelow(folder)) {
		liveName := strings.TrimPrefix(name, folder+"/")
		if claude.IsCheckpoint(liveName) {
			s.leave(name, checkpointReason)
		} else if err := s.scrubFile(name, liveName); err != nil {
			return err
		}
	}
	return nil
}

// scrubManifest plans a backup's new manifest and history edits, if either differs.
func (s *scrubPlanner) scrubManifest(m *backup.Manifest) error {
	store := s.plan.engine.Backups()
	before, err := store.Encode(m)
	if err != nil {
		return err
	}
	if err := s.scrubEdits(m); err != nil {
		return err
	}
	for _, f := range m.Files {
		if err := s.updateFile(m.ID, f); err != nil {
			return err
		}
	}
	s.scrubTitles(m)
	after, err := store.Encode(m)
	if err != nil {
		return err
	}
	name := backup.ManifestName(m.ID)
	if s.matcher.Contains(after) {
		return s.inPathOrID(name)
	}
	if bytes.Equal(before, after) && !s.holders[name] {
		return nil
	}
	delete(s.holders, name)
	step, err := s.replaceFile(name)
	if err != nil {
		return err
	}
	step.appendLines(string(after))
	return nil
}

// updateFile makes a manifest's entry describe what the scrub makes of the file before and after the change.
func (s *scrubPlanner) updateFile(id string, f *backup.File) error {
	original := backup.OriginalsName(id) + "/" + f.Source
	if manifest, found := s.newManifests[original]; found {
		setContent(f.Before, manifest)
	} else if s.plan.bySource[original] != nil {
		if err := s.updateHash(f.Source, f.Before); err != nil {
			return err
		}
		f.Source = cmp.Or(s.newPacks[f.Source], f.Source)
	}
	// A manifest of the archive that replaced another keeps its old hash. An undo then edits it,
	// and does not put back the original, whose packs were not searched with it.
	if f.Source != "" && strings.HasPrefix(f.Destination, archive.ManifestsDir+"/") {
		return nil
	}
	err := s.updateHash(f.Destination, f.After)
	f.Destination = cmp.Or(s.newPacks[f.Destination], f.Destination)
	return err
}

// scrubTitles replaces the text in the only parts of a manifest that quote a session.
func (s *scrubPlanner) scrubTitles(m *backup.Manifest) {
	for _, session := range m.Sessions {
		for _, location := range []*backup.Location{session.Before, session.After} {
			if location != nil {
				location.Title = s.matcher.ReplaceString(location.Title)
			}
		}
	}
	for i, appended := range m.Appends {
		m.Appends[i].Lines = s.matcher.ReplaceString(appended.Lines)
		m.Appends[i].Revert = s.matcher.ReplaceString(appended.Revert)
	}
}

// updateHash gives a recorded version of a file its hash after the scrub, if one of the scrubbed files starts with that version.
func (s *scrubPlanner) updateHash(liveName string, version *backup.Content) error {
	if version == nil || version.SHA256 == "" {
		return nil
	}
	key := fileVersion{name: liveName, sha256: version.SHA256}
	if known, found := s.newVersions[key]; found {
		setContent(version, known)
		return nil
	}
	for _, name := range s.copies[liveName] {
		drift, err := version.Compare(s.plan.ctx, s.plan.engine.FS, s.plan.engine.path(name))
		if err != nil {
			return err
		}
		if drift != backup.Unchanged && drift != backup.Grown {
			continue
		}
		digest := backup.NewDigest()
		if err := s.writeScrubbed(digest, name, liveName, version.Size); err != nil {
			return err
		}
		s.newVersions[key] = contentOf(digest)
		setContent(version, s.newVersions[key])
		return nil
	}
	return nil
}

// setContent gives a version the hash and the length of another, and keeps its mode and mtime.
func setContent(version *backup.Content, from backup.Content) {
	version.SHA256 = from.SHA256
	version.Size = from.Size
	version.Lines = from.Lines
}

func contentOf(digest *backup.Digest) backup.Content {
	return backup.Content{SHA256: digest.Sum(), Size: digest.Size, Lines: digest.Lines}
}

// scrubEdits plans a backup's new history edits, with a new checksum. Those of format 1 are converted, since they are in base64.
// Edits that are damaged are scrubbed like any other file, or named if they are of format 1.
func (s *scrubPlanner) scrubEdits(m *backup.Manifest) error {
	store := s.plan.engine.Backups()
	name, nameV1 := backup.EditsNames(m.ID)
	differs := false
	write := func(w io.Writer) error {
		return backup.EncodeEdits(w, func(record func(backup.HistoryEdit) error) error {
			return store.EachEdit(m.ID, func(edit backup.HistoryEdit) error {
				scrubbed, err := s.scrubEdit(edit)
				if err != nil {
					return err
				}
				differs = differs || scrubbed != edit
				return record(scrubbed)
			})
		})
	}
	if !slices.ContainsFunc([]string{name, nameV1}, s.plan.exists) {
		return nil
	}
	digest := backup.NewDigest()
	err := write(digest)
	if errors.Is(err, backup.ErrDamagedEdits) {
		if s.plan.exists(nameV1) {
			s.leave(nameV1, "is damaged, and may hold the text")
		}
		return nil
	}
	if err != nil || !differs {
		return err
	}
	delete(s.holders, name)
	m.Version = backup.Version
	m.EditsBytes = digest.Size
	if s.plan.exists(nameV1) {
		if _, err := s.plan.addStep(nameV1, ""); err != nil {
			return err
		}
	}
	source := name
	if !disk.Exists(store.EditsFile(m.ID)) {
		source = ""
	}
	_, err = s.plan.addStep(source, name, streamPart(digest.Size, write))
	return err
}

func (s *scrubPlanner) scrubEdit(edit backup.HistoryEdit) (backup.HistoryEdit, error) {
	var beforeErr, afterErr error
	edit.Before, beforeErr = claude.ScrubLine(edit.Before, s.matcher.ReplaceString)
	edit.After, afterErr = claude.ScrubLine(edit.After, s.matcher.ReplaceString)
	return edit, cmp.Or(beforeErr, afterErr)
}
