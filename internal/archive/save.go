package archive

import (
	"archive/tar"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"ccs/internal/disk"
	"ccs/sessions"
	"ccs/sessions/claude"
)

// saving is one session on its way into the archive.
type saving struct {
	*saveRun
	session  *sessions.Session
	manifest *Manifest
	// lines takes the transcript's new bytes, and others those of every other file.
	lines, others *packWriter

	// changed is set once the manifest is ready to be published.
	changed bool
	// written and obsolete name the new packs, and those that the new manifest no longer needs.
	written, obsolete []string
	// spared names the packs that stay even so.
	spared   []string
	outcome  Outcome
	problems []error
}

var errNothingReadable = errors.New("the archive has nothing of it that can be read")

// run writes the packs, and prepares the manifest. It returns only failures to write, which stop the whole save.
func (s *saving) run() error {
	before, err := s.load()
	if errors.Is(err, errNothingReadable) {
		return nil // The files stay, and doctor names them.
	}
	if err != nil {
		s.fail(err)
		return nil
	}
	damaged := s.store.Verify(s.manifest)
	if err := s.mend(damaged); err != nil {
		return err
	}
	if s.session.IsLive() {
		if err := s.saveLiveFiles(); err != nil || s.outcome == Failed {
			return err
		}
		s.updateMetadata()
	}
	s.obsolete = append(s.obsolete, s.manifest.dropUnusedPacks()...)
	s.markLost(damaged)
	if s.outcome != New && len(s.written) > 0 {
		s.outcome = Updated
	}
	if len(s.written) > 0 {
		if err := s.compact(); err != nil {
			return err
		}
	}
	s.obsolete = slices.DeleteFunc(s.obsolete, func(name string) bool { return slices.Contains(s.spared, name) })
	// A manifest that is newer than its packs says that those have been checked.
	s.changed = s.manifest.Encode() != before || len(s.obsolete) > 0 || s.session.ArchiveSuspect
	s.manifest.SavedAt = time.Now().UTC().Truncate(time.Second)
	return nil
}

// fail gives up on the session. The packs that were written for it go again.
func (s *saving) fail(cause error) {
	s.outcome, s.obsolete = Failed, s.written
	s.problems = []error{fmt.Errorf("%q was not saved: %w", s.title(), cause)}
}

func (s *saving) title() string { return cmp.Or(s.session.Title, s.session.ID) }

// load reads the manifest, rebuilds it from the packs, or starts one. It returns the stored one's encoding.
func (s *saving) load() (stored string, err error) {
	id := s.session.ID
	s.manifest, err = s.store.Load(id)
	if err != nil && !errors.Is(err, disk.ErrDamaged) {
		return "", err
	}
	if s.manifest != nil {
		stored = s.manifest.Encode()
	}
	if s.manifest == nil || s.request.Reclaim {
		if err := s.recoverPacks(); err != nil {
			return "", err
		}
	}
	switch {
	case s.manifest == nil && !s.session.IsLive():
		return "", errNothingReadable
	case s.manifest == nil:
		s.manifest, s.outcome = &Manifest{ID: id}, New
		s.manifest.RenewEpoch()
	case stored == "":
		s.outcome = Updated
	}
	return stored, nil
}

// saveLiveFiles saves each live file of the session. A file that is gone stays as it was saved. An unreadable transcript
// fails the session, and any other unreadable file is only noted. It returns an error if writing fails or is cancelled.
func (s *saving) saveLiveFiles() error {
	m := s.manifest
	m.Folder, m.Unreadable = s.session.Folder, nil
	paths, listErr := s.store.Home.SessionFiles(s.session, s.todos)
	if listErr != nil {
		s.noteUnreadable(listErr)
	}
	if len(paths) == 0 || paths[0] != s.session.Transcript() {
		s.fail(errors.New("its name is one that other systems refuse"))
		return nil
	}

	s.lines = s.store.newPackOfFiles(m.nextPackName(linesPack))
	s.others = s.store.newPackOfFiles(m.nextPackName(tarPack))
	notLive := m.filesByName()
	var transcriptErr error
	for i, path := range paths {
		if transcriptErr != nil || s.lines.err != nil || s.others.err != nil || s.ctx.Err() != nil {
			break
		}
		err := s.saveFile(path, notLive[nameOf(path)])
		switch {
		case err != nil && i == 0:
			transcriptErr = err
		case disk.IsMissing(err):
			continue
		case err != nil:
			s.noteUnreadable(err)
		}
		delete(notLive, nameOf(path))
	}
	for _, f := range notLive {
		f.Seen, f.Ahead = sessions.Mark{}, 0
	}

	if err := errors.Join(s.closePack(s.lines), s.closePack(s.others), s.ctx.Err()); err != nil {
		return err
	}
	if transcriptErr != nil {
		s.fail(transcriptErr)
	}
	return nil
}

func (s *saving) noteUnreadable(cause error) {
	s.manifest.Unreadable = append(s.manifest.Unreadable, cause.Error())
	s.problems = append(s.problems, fmt.Errorf("%q was saved without one of its files: %w", s.title(), cause))
}

// closePack closes a pack, and adds it to the manifest if it has anything in it.
func (s *saving) closePack(w *packWriter) error {
	pack, err := w.close()
	if pack != nil {
		s.manifest.Packs = append(s.manifest.Packs, pack)
		s.written = append(s.written, pack.Name)
	}
	return err
}

// updateMetadata copies the live session's directory, title, revision and last activity to the manifest, and adds the request's
// tag.
func (s *saving) updateMetadata() {
	m, live := s.manifest, s.session
	// A rename of the archived session stands until the live file has the saved lines again.
	m.Renamed = m.Renamed && m.Files[0].Ahead > 0 && m.Title == live.Title
	m.Dir, m.Title, m.Revision = live.Dir, live.Title, live.LiveRevision
	if live.LastActiveAt.After(m.LastActiveAt) {
		m.LastActiveAt = live.LastActiveAt.UTC()
	}
	if tag := s.request.Tag; tag != "" && !slices.Contains(m.Tags, tag) {
		m.Tags = append(m.Tags, tag)
	}
	m.scrubText(s.scrubbed)
}

// saveFile saves the live file at path if it has changed. saved is its entry in the manifest, or nil if it is new. After an
// error the manifest is unchanged.
func (s *saving) saveFile(path string, saved *File) error {
	stamp := disk.StampOf(s.store.Home.Path(path))
	if saved != nil && saved.Seen.Stamp == stamp && stamp.Kind != disk.Missing {
		return nil
	}
	file, err := s.store.FS.Open(s.store.Home.Path(path))
	if err != nil {
		return err
	}
	defer file.Close()

	next := &File{Name: nameOf(path)}
	if saved != nil {
		next = saved.clone()
	}
	live, err := s.withoutScrubbed(file, next.Seen)
	if err != nil {
		return err
	}
	result, err := comparer{store: s.store, manifest: s.manifest, saved: next, live: live, stamp: stamp}.compare()
	if err != nil {
		return err
	}
	if err := s.recordEarlierVersions(next, live, result); err != nil {
		return err
	}
	if result.combined.usesPack(livePack) || saved == nil {
		next.Mode = live.info.Mode().Perm()
		next.ModTime = live.info.ModTime().UTC()
	}
	if err := s.takeLivePieces(next, live, result); err != nil {
		return err
	}
	next.Seen.Stamp, next.Ahead, next.Edited = stamp, result.ahead, false

	if saved == nil {
		s.manifest.Files = append(s.manifest.Files, next)
	} else {
		*saved = *next
	}
	return nil
}

// recordEarlierVersions adds to the file's earlier versions the saved content that is about to be replaced, and the live content if
// that is partial. It raises the generation if the file was edited.
func (s *saving) recordEarlierVersions(f *File, live liveFile, result comparison) error {
	lengthened := result.grew && !f.HoldsRecords() && f.Size() > 0 && result.combined.Size() > f.Size()
	if result.replacesSaved || lengthened {
		f.Generation++
	}
	lengthenedByEdit := lengthened && isEditedInPlace(f.Name)
	if result.replacesSaved || lengthenedByEdit {
		sum, err := s.store.sum(s.manifest, f.Pieces)
		if err != nil {
			return err
		}
		f.addEarlier(Earlier{ModTime: f.ModTime, Sum: sum, Pieces: f.Pieces})
	}
	if !result.partialLive {
		return nil
	}
	sum, err := sumOf(live)
	if err != nil || f.hasEarlier(sum) {
		return err
	}
	modTime := live.info.ModTime().UTC()
	entry := &tar.Header{Name: f.Name + partialSuffix, Size: live.Size(), Mode: int64(disk.FileMode), ModTime: modTime}
	piece, err := s.others.add(entry, func(w io.Writer) error { return disk.Copy(s.ctx, w, live, 0, live.Size()) })
	piece.MovesApplied = len(s.manifest.Moves)
	f.addEarlier(Earlier{ModTime: modTime, Partial: true, Sum: sum, Pieces: Pieces{piece}})
	return err
}

// addEarlier reports whether the version is new. An empty one is not worth keeping.
func (f *File) addEarlier(version Earlier) bool {
	if version.Pieces.Size() == 0 || f.hasEarlier(version.Sum) {
		return false
	}
	f.Earlier = append(f.Earlier, version)
	return true
}

// takeLivePieces makes the combined content the file's latest version, with the live file's pieces copied to a pack.
func (s *saving) takeLivePieces(f *File, live sessions.File, result comparison) (err error) {
	lineFeeds := byteCounter{wanted: '\n'}
	// Bytes that directly follow the checksummed part are added to the checksum as they are copied, which saves a second read.
	seen := result.checked
	savedBefore := f.Size()

	var pieces Pieces
	var offset int64
	for _, piece := range result.combined {
		if piece.Pack == livePack {
			var observer io.Writer = &lineFeeds
			if piece.Offset == seen.Read {
				observer = io.MultiWriter(&lineFeeds, &seen.Checksum)
				seen.Read += piece.Size
			}
			piece, err = s.copyPiece(s.packFor(f), entryFor(f, offset, piece.Size), piece, live, observer)
			if err != nil {
				return err
			}
		}
		pieces = pieces.plus(piece)
		offset += piece.Size
	}
	if err := disk.Copy(s.ctx, &seen.Checksum, live, seen.Read, result.liveBytesRead); err != nil {
		return err
	}
	seen.Read = result.liveBytesRead
	f.Pieces, f.Seen = pieces, seen

	if !result.grew {
		f.Extent = Extent{}
	}
	allLinesCounted := !result.grew || savedBefore == 0 || f.Extent.Lines > 0
	if f.HoldsRecords() && allLinesCounted && result.ahead == 0 {
		f.Extent = extentOf(live, f.Extent.Lines+lineFeeds.count)
	} else {
		f.Extent = Extent{}
	}
	return nil
}

// extentOf is zero for a file that cannot be read to its end. Without an extent, a gap only stays reported for longer.
func extentOf(f sessions.File, lines int64) Extent {
	last, fromLast, err := claude.LastRecord(f)
	if err != nil || last == 0 {
		return Extent{}
	}
	return Extent{Lines: lines, Last: last, LastLine: lines - fromLast + 1}
}

func (s *saving) packFor(f *File) *packWriter {
	if s.manifest.PathOf(f) == s.manifest.Place().Transcript() {
		return s.lines
	}
	return s.others
}

// copyPiece copies the range of source that piece describes to a pack and to observer, and returns the stored piece.
func (s *saving) copyPiece(to *packWriter, entry *tar.Header, piece Piece, source io.ReaderAt, observer io.Writer) (Piece, error) {
	stored, err := to.add(entry, func(w io.Writer) error {
		return disk.Copy(s.ctx, io.MultiWriter(w, observer), source, piece.Offset, piece.Offset+piece.Size)
	})
	stored.MovesApplied = piece.MovesApplied
	return stored, err
}
