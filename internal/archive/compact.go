package archive

import (
	"errors"
	"slices"
)

// Each save adds a pack, so the latest ones are joined from time to time. A pack is left alone while it is much
// larger than all after it together. Each byte is so rewritten, and sent again, only a few times.
const (
	fewestToJoin = 8
	muchLarger   = 4
	alwaysSmall  = 16 << 10
	neverSmall   = 4 << 20
)

// A tar ends with two empty blocks.
const tarEndSize = 1024

// compact joins the small packs at the end of each kind.
func (s *saving) compact() error {
	for _, kind := range []packKind{linesPack, tarPack} {
		if packs := smallLatestPacks(s.manifest, kind); len(packs) >= fewestToJoin {
			if err := s.join(packs, kind); err != nil {
				return err
			}
		}
	}
	return nil
}

// smallLatestPacks returns the newest packs of a kind, oldest first, back to the first pack that is large or lost.
func smallLatestPacks(m *Manifest, kind packKind) (small []*Pack) {
	var total int64
	for _, pack := range slices.Backward(m.Packs) {
		if name, _ := parsePackName(pack.Name); name.kind != kind {
			continue
		}
		dwarfsLaterPacks := total > 0 && pack.Size() > max(alwaysSmall, muchLarger*total)
		if pack.Size() > neverSmall || dwarfsLaterPacks || pack.Lost {
			break
		}
		small = append(small, pack)
		total += pack.Size()
	}
	slices.Reverse(small)
	return small
}

// join concatenates the packs into a new pack, points the manifest's pieces at it, and marks the old packs as obsolete.
func (s *saving) join(packs []*Pack, kind packKind) error {
	name, _ := parsePackName(packs[len(packs)-1].Name)
	joined := s.store.newPack(name)
	starts := map[string]int64{}
	var err error
	for i := 0; i < len(packs) && err == nil; i++ {
		starts[packs[i].Name] = joined.written
		dropEnd := kind == tarPack && i < len(packs)-1
		err = s.copyUnpacked(joined, packs[i], dropEnd)
	}
	if err := errors.Join(err, s.closePack(joined)); err != nil {
		return err
	}

	for _, pieces := range s.manifest.versions {
		var moved Pieces
		for _, piece := range *pieces {
			if start, isJoined := starts[piece.Pack]; isJoined {
				piece.Pack, piece.Offset = joined.pack.Name, start+piece.Offset
			}
			moved = moved.plus(piece)
		}
		*pieces = moved
	}
	s.obsolete = append(s.obsolete, s.manifest.dropUnusedPacks()...)
	return nil
}

// copyUnpacked appends a pack's unpacked bytes to another pack. dropEnd leaves out a tar's end marker, so that more entries
// can follow.
func (s *saving) copyUnpacked(to *packWriter, pack *Pack, dropEnd bool) error {
	size, err := s.store.unpackedSize(s.manifest, pack)
	if err != nil {
		return err
	}
	if dropEnd {
		size -= tarEndSize
	}
	piece := Piece{Pack: pack.Name, Size: size}
	_, err = s.copyStored(to, entryFor(&File{Name: pack.Name}, 0, size), piece)
	return err
}

func (s Store) unpackedSize(m *Manifest, pack *Pack) (int64, error) {
	r := s.open(m, nil, failOnGap)
	defer r.Close()
	last := int64(len(pack.Frames) - 1)
	plain, err := r.unpack(pack.Name, last)
	return last*frameSize + int64(len(plain)), err
}
