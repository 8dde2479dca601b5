package archive

import (
	"bytes"
	"context"
	"errors"
	"io"
	"maps"
	"slices"

	"github.com/klauspost/compress/zstd"

	"ccs/internal/disk"
	"ccs/internal/scrub"
	"ccs/sessions"
	"ccs/sessions/claude"
)

// ScrubsDir holds a record of each scrub, by its FileName. It is relative to the data dir.
const ScrubsDir = claude.OwnDir + "/scrubbed"

// ScrubRecords reads the records of the texts that must not enter the archive again.
func (s Store) ScrubRecords() ([]scrub.Record, error) {
	return scrub.ReadRecords(s.Home.Path(ScrubsDir))
}

// Scrubbed is what a scrub changes of one saved session. Write the new packs, then the manifest, then remove the old packs.
type Scrubbed struct {
	ID string
	// Manifest replaces the session's. It is nil if that stays as it is, or if there is none.
	Manifest *Manifest
	Packs    []PackReplacement
	// Unreadable names the damaged packs that stay, and of which only a part could be searched.
	Unreadable []string
}

// Changes reports whether the session holds the text.
func (c Scrubbed) Changes() bool { return c.Manifest != nil || len(c.Packs) > 0 }

// PlanScrub works out, without writing, the changes that take a text out of every saved session and every pack.
// It leaves the files in Listing.Others and damaged manifests to the caller, for whom there is FileHolds.
func (s Store) PlanScrub(ctx context.Context, matcher *scrub.Matcher) ([]Scrubbed, error) {
	listing, err := s.List()
	if err != nil {
		return nil, err
	}
	for {
		known := matcher.Known()
		var changes []Scrubbed
		for _, id := range slices.Concat(listing.IDs, listing.WithoutManifest()) {
			change, err := s.planSessionScrub(id, listing, matcher)
			if err := errors.Join(err, ctx.Err()); err != nil {
				return nil, err
			}
			if change.Changes() || len(change.Unreadable) > 0 {
				changes = append(changes, change)
			}
		}
		if matcher.Known() == known {
			return changes, nil
		}
	}
}

func (s Store) planSessionScrub(id string, listing Listing, matcher *scrub.Matcher) (change Scrubbed, err error) {
	m, err := s.Load(id)
	if err != nil && !errors.Is(err, disk.ErrDamaged) {
		return change, err
	}
	loose := listing.Packs[id]
	if m != nil {
		loose = listing.Unclaimed(m)
		change, err = s.ScrubManifest(m, matcher, nil)
		if err != nil {
			return change, err
		}
	}
	ofLoose, err := s.ScrubLoosePacks(id, loose, matcher)
	change.ID = id
	change.Packs = append(change.Packs, ofLoose.Packs...)
	change.Unreadable = append(change.Unreadable, ofLoose.Unreadable...)
	return change, err
}

// ScrubLoosePacks works out the replacements for packs of a session that no manifest names.
func (s Store) ScrubLoosePacks(id string, names []string, matcher *scrub.Matcher) (change Scrubbed, err error) {
	m := &Manifest{ID: id, Folder: "-"}
	transcript := &File{Name: nameOf(m.Place().Transcript())}
	m.Files = []*File{transcript}
	var torn []string
	for _, name := range slices.Sorted(slices.Values(names)) {
		pack, size := s.describePack(name)
		if pack.SHA256 == "" {
			torn = append(torn, name)
		}
		m.Packs = append(m.Packs, pack)
		content := Pieces{{Pack: name, Size: size}}
		if IsLinesPack(name) {
			transcript.Pieces = transcript.Pieces.plus(content...)
		} else if err := s.addEntries(m, content); err != nil {
			return change, err
		}
	}
	change, err = s.ScrubManifest(m, matcher, nil)
	change.Manifest = nil
	change.Unreadable = slices.DeleteFunc(torn, change.Replaces)
	return change, err
}

// Replaces reports whether the change replaces a pack.
func (c Scrubbed) Replaces(pack string) bool {
	return slices.ContainsFunc(c.Packs, func(r PackReplacement) bool { return r.Old.Name == pack })
}

// ScrubManifest works out, without writing, the changes that take a text out of a manifest and its packs.
// isClean, if set, picks the packs that need no search.
func (s Store) ScrubManifest(m *Manifest, matcher *scrub.Matcher, isClean func(pack string) bool) (change Scrubbed, err error) {
	change.ID = m.ID
	search := textSearch{store: s, manifest: m, matcher: matcher, isClean: isClean}
	if err := search.run(); err != nil {
		return change, err
	}
	change.Packs, err = search.replacements()
	if err != nil {
		return change, err
	}
	for _, name := range slices.Sorted(maps.Keys(search.unreadable)) {
		if !change.Replaces(name) && disk.Exists(s.PackPath(name)) {
			change.Unreadable = append(change.Unreadable, name)
		}
	}

	scrubbed := m.Clone()
	textChanged := scrubbed.scrubText(matcher)
	if !textChanged && len(change.Packs) == 0 {
		return change, nil
	}
	for _, f := range scrubbed.Files {
		if err := search.forgetChecksums(f); err != nil {
			return change, err
		}
	}
	for _, replacement := range change.Packs {
		scrubbed.replacePack(replacement.Old.Name, replacement.New)
	}
	scrubbed.Revision = 0 // The live files have to be compared again.
	change.Manifest = scrubbed
	return change, nil
}

// scrubText scrubs the free text in a manifest, and reports whether that changed it.
func (m *Manifest) scrubText(matcher *scrub.Matcher) (changed bool) {
	replace := func(value *string) {
		scrubbed := matcher.ReplaceString(*value)
		changed = changed || scrubbed != *value
		*value = scrubbed
	}
	replace(&m.Title)
	m.Unreadable = slices.Clone(m.Unreadable)
	for _, list := range [][]string{m.Tags, m.Unreadable} {
		for i := range list {
			replace(&list[i])
		}
	}
	return changed
}

// FollowScrub makes an old manifest, whose packs lie elsewhere, name the packs that a scrub puts in their place.
// replacements is by the old packs' names. It reports whether it changed anything.
func (m *Manifest) FollowScrub(replacements map[string]*Pack) (changed bool) {
	for _, pack := range slices.Clone(m.Packs) {
		replacement := replacements[pack.Name]
		if replacement == nil {
			continue
		}
		for _, f := range m.Files {
			if f.Pieces.usesPack(pack.Name) {
				f.Seen, f.Ahead = sessions.Mark{}, 0
			}
		}
		m.replacePack(pack.Name, replacement)
		m.Revision = 0
		changed = true
	}
	return changed
}

func (m *Manifest) replacePack(old string, replacement *Pack) {
	m.Packs = slices.DeleteFunc(m.Packs, func(pack *Pack) bool { return pack.Name == old || pack.Name == replacement.Name })
	m.Packs = append(m.Packs, new(*replacement))
	for _, pieces := range m.versions {
		for i, piece := range *pieces {
			if piece.Pack == old {
				(*pieces)[i].Pack = replacement.Name
			}
		}
	}
	m.dropUnusedPacks()
}

// forgetChecksums renews or clears a file's checksums of content that held the text, which would confirm a guess at it.
// Earlier versions that differed only in the text become one.
func (t *textSearch) forgetChecksums(f *File) error {
	if len(t.patchesIn(f.Pieces)) > 0 {
		f.Seen, f.Ahead = sessions.Mark{}, 0
	}
	versions := f.Earlier
	f.Earlier = nil
	for _, version := range versions {
		if patches := t.patchesIn(version.Pieces); len(patches) > 0 {
			r := t.store.open(t.manifest, version.Pieces, blankGap)
			sum, err := sumOf(patchedFile{File: r, patches: patches})
			_ = r.Close() // It was only read.
			if err != nil {
				return err
			}
			version.Sum = sum
		}
		f.addEarlier(version)
	}
	return nil
}

// patchesIn returns the parts of the patches that fall in a version, with offsets in that version.
func (t *textSearch) patchesIn(pieces Pieces) (patches []patch) {
	var start int64
	for _, piece := range pieces {
		for _, p := range t.patches[piece.Pack] {
			from := max(p.offset, piece.Offset)
			to := min(p.offset+int64(len(p.text)), piece.Offset+piece.Size)
			if from < to {
				patches = append(patches, patch{offset: start + from - piece.Offset, text: p.text[from-p.offset : to-p.offset]})
			}
		}
		start += piece.Size
	}
	return patches
}

// patchedFile reads as a file does once it is patched.
type patchedFile struct {
	sessions.File
	patches []patch
}

func (f patchedFile) ReadAt(p []byte, offset int64) (int, error) {
	n, err := f.File.ReadAt(p, offset)
	applyPatches(p[:n], offset, f.patches)
	return n, err
}

// FileHolds reports whether any file holds a text, as it is or, if it is a zstd file, in as much as can be unpacked.
func FileHolds(path string, matcher *scrub.Matcher) (bool, error) {
	f, err := disk.Open(path)
	if err != nil {
		return false, err
	}
	defer f.Close()
	magic := make([]byte, 4)
	n, _ := f.ReadAt(magic, 0)
	if bytes.Equal(magic[:n], []byte("\x28\xb5\x2f\xfd")) {
		unpacked, err := zstd.NewReader(io.NewSectionReader(f, 0, f.Size()), zstd.WithDecoderConcurrency(1))
		if err != nil {
			return false, err
		}
		defer unpacked.Close()
		// A file that is cut short fails here, and is then searched as it is.
		if count, err := matcher.Copy(io.Discard, unpacked); count > 0 || err == nil {
			return count > 0, nil
		}
	}
	count, err := matcher.Copy(io.Discard, io.NewSectionReader(f, 0, f.Size()))
	return count > 0, err
}
