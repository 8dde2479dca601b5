package mover

import (
	"errors"
	"io"
	"math"
	"path"
	"slices"
	"strings"

	"ccs/backup"
	"ccs/internal/archive"
	"ccs/sessions/claude"
)

// scrubArchiveIn plans the new packs and manifests of the archive below root, which is empty for the data dir itself.
// The originals of a backup have an archive of their own if the change took a saved session away.
func (s *scrubPlanner) scrubArchiveIn(root string) error {
	if !s.plan.exists(path.Join(root, archive.Dir)) {
		return nil
	}
	store := archive.Store{Home: claude.Home{Dir: s.plan.home().Path(root)}, FS: s.plan.engine.FS}
	changes, err := store.PlanScrub(s.plan.ctx, s.matcher)
	if err != nil {
		return err
	}
	for _, change := range changes {
		if err := s.scrubPacks(root, change); err != nil {
			return err
		}
	}
	if root != "" {
		changes, err = s.withReplacedPacks(store, changes)
		if err != nil {
			return err
		}
	}
	for _, change := range changes {
		if err := s.scrubSavedManifest(store, root, change); err != nil {
			return err
		}
	}
	// A manifest that is whole and still holds the text has it in a path or an id.
	for name := range s.holders {
		id, isManifest := strings.CutSuffix(path.Base(name), ".json")
		if !isManifest || name != path.Join(root, archive.ManifestFile(id)) {
			continue
		}
		if m, _ := store.Load(id); m != nil {
			return s.inPathOrID(name)
		}
	}
	return nil
}

func (s *scrubPlanner) inPathOrID(name string) error {
	return &claude.StructureError{Part: "a path or an id in " + s.matcher.ReplaceString(name)}
}

// withReplacedPacks adds the changes to a backup's manifests whose packs are in the archive or in a newer backup.
// Without them, putting such a manifest back by hand would leave it naming packs that are gone.
func (s *scrubPlanner) withReplacedPacks(store archive.Store, changes []archive.Scrubbed) ([]archive.Scrubbed, error) {
	listing, err := store.List()
	for _, id := range listing.IDs {
		if at := slices.IndexFunc(changes, func(c archive.Scrubbed) bool { return c.ID == id && c.Manifest != nil }); at >= 0 {
			changes[at].Manifest.FollowScrub(s.replacements)
		} else if m, _ := store.Load(id); m != nil && m.FollowScrub(s.replacements) {
			changes = append(changes, archive.Scrubbed{ID: id, Manifest: m})
		}
	}
	return changes, err
}

// scrubPacks plans the new packs of one saved session.
func (s *scrubPlanner) scrubPacks(root string, change archive.Scrubbed) error {
	for _, pack := range change.Unreadable {
		s.leave(path.Join(root, archive.PackFile(pack)), "is damaged, and may hold the text")
	}
	if root == "" && s.unsettled[change.ID] && change.Changes() {
		delete(s.holders, archive.ManifestFile(change.ID))
		s.leave(archive.ManifestFile(change.ID), unsettledReason)
		return nil
	}
	for _, replacement := range change.Packs {
		if err := s.replacePack(root, replacement); err != nil {
			return err
		}
	}
	return nil
}

// scrubSavedManifest plans the new manifest of one saved session, if it gets one.
func (s *scrubPlanner) scrubSavedManifest(store archive.Store, root string, change archive.Scrubbed) error {
	if change.Manifest == nil || root == "" && s.unsettled[change.ID] {
		return nil
	}
	name := path.Join(root, archive.ManifestFile(change.ID))
	if err := s.checkSavedStructure(store, change); err != nil {
		return err
	}
	content := change.Manifest.Encode()
	if s.matcher.ReplaceString(content) != content {
		return s.inPathOrID(name)
	}
	delete(s.holders, name)
	step, err := s.replaceFile(name)
	if err != nil {
		return err
	}
	step.appendLines(content)
	if root == "" {
		s.changed[change.ID] = change.Manifest.Title
	}
	digest := backup.NewDigest()
	_, _ = io.WriteString(digest, content) // Writing to a digest cannot fail.
	s.newManifests[name] = contentOf(digest)
	// A manifest that a backup has without its packs was not searched, so it does not stand for other copies of itself.
	if !s.plan.exists(path.Join(root, archive.PacksDir)) {
		return nil
	}
	return s.noteNewVersion(root, archive.ManifestFile(change.ID), s.newManifests[name])
}

// checkSavedStructure refuses a text that is part of the structure of a session's saved records, which may be their only copy.
func (s *scrubPlanner) checkSavedStructure(store archive.Store, change archive.Scrubbed) error {
	m, err := store.Load(change.ID)
	if err != nil || len(change.Packs) == 0 {
		return err
	}
	for _, saved := range m.Files {
		if !claude.HasRecordStructure(m.PathOf(saved)) {
			continue
		}
		f, err := store.AsSaved(m, saved).Open()
		if err != nil {
			return err
		}
		err = s.writeScrubbedRecords(io.Discard, f, f.Size(), m.PathOf(saved))
		_ = f.Close() // It was only read.
		// A damaged pack is named elsewhere, and must not stop the scrub.
		if errors.As(err, new(*claude.StructureError)) {
			return err
		}
	}
	return nil
}

// replacePack plans retiring a pack, and publishing the one that has markers in place of the text.
func (s *scrubPlanner) replacePack(root string, replacement archive.PackReplacement) error {
	oldName := archive.PackFile(replacement.Old.Name)
	newName := archive.PackFile(replacement.New.Name)
	s.newPacks[oldName] = newName
	s.replacements[replacement.Old.Name] = replacement.New
	source := path.Join(root, oldName)
	destination := path.Join(root, newName)
	if s.plan.isTaken(destination) {
		destination = "" // A pack's name comes from its content, so the same one is there already.
	}
	step, err := s.plan.addStep(source, destination, streamPart(replacement.New.Size(), replacement.Write))
	if err != nil {
		return err
	}
	if destination != "" {
		step.After.ModTime = step.Before.ModTime
	}
	digest := backup.NewDigest()
	if err := replacement.Write(digest); err != nil {
		return err
	}
	return s.noteNewVersion(root, oldName, contentOf(digest))
}

// noteNewVersion records what the present version of a file below root becomes.
func (s *scrubPlanner) noteNewVersion(root, liveName string, after backup.Content) error {
	before, _, err := backup.DigestFile(s.plan.ctx, s.plan.engine.FS, s.plan.home().Path(root, liveName), math.MaxInt64)
	if err != nil {
		return err
	}
	s.newVersions[fileVersion{name: liveName, sha256: before.Sum()}] = after
	return nil
}
