package archive

import (
	"archive/tar"
	"errors"
	"fmt"
	"io"
	"slices"

	"ccs/internal/disk"
	"ccs/sessions"
)

// examinedPiece is a piece that is either fully readable or, if isGap is set, not readable at all.
type examinedPiece struct {
	Piece
	isGap bool
}

// examine finds out which parts of the pieces can be read. A piece in a damaged pack is split at frame boundaries, and each
// part is test-read. Other pieces are returned unchanged.
func (s Store) examine(m *Manifest, pieces Pieces, damaged []*Pack) (parts []examinedPiece) {
	r := s.open(m, nil, failOnGap)
	defer r.Close()
	for _, piece := range pieces {
		if !slices.ContainsFunc(damaged, func(pack *Pack) bool { return pack.Name == piece.Pack }) {
			parts = append(parts, examinedPiece{Piece: piece})
			continue
		}
		for piece.Size > 0 {
			part := piece
			part.Size = min(piece.Size, frameSize-piece.Offset%frameSize)
			_, err := r.readPiece(make([]byte, 1), part, part.Offset)
			parts = append(parts, examinedPiece{Piece: part, isGap: err != nil})
			piece.Offset += part.Size
			piece.Size -= part.Size
		}
	}
	return parts
}

// mend writes a replacement for each damaged pack, and points the manifest's pieces at it. The replacement gets the intact
// frames, and the lost bytes that a live file still has. Bytes that cannot be recovered stay in the damaged pack.
func (s *saving) mend(damaged []*Pack) error {
	for _, pack := range damaged {
		name, ok := parsePackName(pack.Name)
		if !ok {
			name = s.manifest.nextPackName(tarPack)
		}
		replacement := s.store.newPackOfFiles(name)
		var err error
		for f, pieces := range s.manifest.versions {
			if err == nil && pieces.usesPack(pack.Name) {
				isLatest := pieces == &f.Pieces
				*pieces, err = s.mendVersion(f, *pieces, isLatest, pack, replacement)
			}
		}
		if err := errors.Join(s.closePack(replacement), err); err != nil {
			return err
		}
	}
	return nil
}

// mendVersion copies what one version of a file has in the damaged pack to the replacement, and returns the version's new
// pieces. Only the latest version can have its gaps filled from the live file.
func (s *saving) mendVersion(
	f *File, pieces Pieces, isLatest bool, pack *Pack, replacement *packWriter,
) (mended Pieces, err error) {
	var live sessions.File
	if isLatest {
		live = s.openUnchanged(f)
	}
	if live != nil {
		defer live.Close()
	}
	// The live file ended with the same bytes as the saved one, unless a move has changed their length.
	shift := f.Seen.Read - pieces.Size()
	offsetsMatch := live != nil && (f.Ahead > 0 || shift == 0)
	if live != nil && !offsetsMatch {
		// No offset in the saved copy can be found in the live file, so all that was read of the live file is saved again.
		whole := Piece{Size: f.Seen.Read, MovesApplied: len(s.manifest.Moves)}
		whole, err = s.copyPiece(replacement, entryFor(f, 0, whole.Size), whole, live, io.Discard)
		return Pieces{whole}, err
	}

	var offset int64
	for _, part := range s.store.examine(s.manifest, pieces, []*Pack{pack}) {
		piece := part.Piece
		entry := entryFor(f, offset, piece.Size)
		if !isLatest {
			entry.Name += partialSuffix
		}
		switch {
		case piece.Pack != pack.Name:
			// The piece is in another pack, and stays there.
		case !part.isGap:
			piece, err = s.copyStored(replacement, entry, piece)
		case offsetsMatch && offset >= f.Ahead:
			// The live file still has the lost bytes.
			inLive := Piece{Offset: offset + shift, Size: piece.Size, MovesApplied: len(s.manifest.Moves)}
			piece, err = s.copyPiece(replacement, entry, inLive, live, io.Discard)
		case isLatest && !pack.Lost:
			f.Seen.Stamp = disk.Stamp{} // The live file, if there is one, has to be compared line by line.
		}
		if err != nil {
			return pieces, err
		}
		mended = mended.plus(piece)
		offset += piece.Size
	}
	return mended, nil
}

// copyStored copies a piece from its pack to another pack, and returns the new piece. It fails on a gap.
func (s *saving) copyStored(to *packWriter, entry *tar.Header, piece Piece) (Piece, error) {
	source := s.store.open(s.manifest, Pieces{piece}, failOnGap)
	defer source.Close()
	return s.copyPiece(to, entry, Piece{Size: piece.Size, MovesApplied: piece.MovesApplied}, source, io.Discard)
}

// openUnchanged returns the live file if it still starts as it did at the last save, and else nil.
func (s *saving) openUnchanged(f *File) sessions.File {
	path := s.store.Home.Path(s.manifest.PathOf(f))
	stamp := disk.StampOf(path)
	file, err := disk.Open(path)
	if err != nil {
		return nil
	}
	live, err := s.withoutScrubbed(file, f.Seen)
	if err == nil && (comparer{saved: f, live: live, stamp: stamp}).unchangedStart() {
		return live
	}
	_ = file.Close() // It was only read.
	return nil
}

// markLost sets Lost on the manifest's damaged packs, and clears it on the rest. For each newly lost pack, it renews the
// epoch and reports a problem.
func (s *saving) markLost(damaged []*Pack) {
	m := s.manifest
	for _, pack := range m.Packs {
		wasLost := pack.Lost
		pack.Lost = slices.Contains(damaged, pack)
		if !pack.Lost || wasLost {
			continue
		}
		m.RenewEpoch()
		s.problems = append(s.problems, fmt.Errorf(
			"part of the saved copy of %q is lost: %s is missing or damaged, and no live file has its content; "+
				"`ccs sync` fetches it if a remote has it", s.title(), s.store.PackPath(pack.Name)))
	}
}
