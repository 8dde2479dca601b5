package archive

import (
	"crypto/sha256"
	"encoding/hex"
	"io"
	"maps"
	"slices"

	"ccs/internal/disk"
	"ccs/internal/scrub"
)

// patch is text to write over a pack's unpacked bytes at an offset.
type patch struct {
	offset int64
	text   string
}

// PackReplacement is a pack with markers over a text. All else in it is where it was.
type PackReplacement struct {
	// Old is the pack that holds the text. New is named after its content, so every machine gives it the same name.
	Old, New *Pack

	source  string
	patches []patch
}

// Write writes the new pack's file. The old one must still be there.
func (r PackReplacement) Write(w io.Writer) error {
	_, err := r.write(w)
	return err
}

// write returns the sizes of the frames that it wrote. A frame that cannot be unpacked might hold the text, so it
// is written as zeros, and stays a gap.
func (r PackReplacement) write(w io.Writer) (sizes []int64, err error) {
	buffer := frames.Get().(*frame)
	defer frames.Put(buffer)
	for index, size := range r.Old.Frames {
		switch err := buffer.load(r.source, r.Old, int64(index)); {
		case disk.IsMissing(err):
			return nil, err
		case err != nil:
			buffer.packed = make([]byte, size)
		case applyPatches(buffer.plain, int64(index)*frameSize, r.patches):
			buffer.packed = compressor().EncodeAll(buffer.plain, buffer.packed[:0])
		}
		if _, err := w.Write(buffer.packed); err != nil {
			return nil, err
		}
		sizes = append(sizes, int64(len(buffer.packed)))
	}
	return sizes, nil
}

// applyPatches patches the bytes that start at an offset in their pack, and reports whether any patch touched them.
func applyPatches(plain []byte, start int64, patches []patch) (touched bool) {
	for _, p := range patches {
		at := p.offset - start
		if at < int64(len(plain)) && at+int64(len(p.text)) > 0 {
			copy(plain[max(at, 0):], p.text[max(-at, 0):])
			touched = true
		}
	}
	return touched
}

// replacementFor works out the pack that the patches make of old.
func (s Store) replacementFor(old *Pack, patches []patch) (r PackReplacement, err error) {
	r = PackReplacement{Old: old, New: &Pack{}, source: s.PackPath(old.Name), patches: patches}
	sum := sha256.New()
	r.New.Frames, err = r.write(sum)
	if err != nil {
		return r, err
	}
	r.New.SHA256 = hex.EncodeToString(sum.Sum(nil))

	const uniqueLength = 12
	name, _ := parsePackName(old.Name)
	name.unique = r.New.SHA256[:uniqueLength]
	r.New.Name = name.String()
	if !old.IsAt(r.source) {
		// A hash that no file has keeps the pack known as damaged, so that a save or a sync still mends it.
		r.New.SHA256, r.New.Lost = "", old.Lost
	}
	return r, nil
}

// textSearch finds a text in one session's packs.
type textSearch struct {
	store    Store
	manifest *Manifest
	matcher  *scrub.Matcher
	// isClean, if set, picks the packs that are known not to hold the text.
	isClean func(pack string) bool

	patches map[string][]patch
	// unreadable has the packs that could not be searched in full.
	unreadable map[string]bool
}

func (t *textSearch) skips(pack string) bool {
	return pack == lineFeedPack || t.isClean != nil && t.isClean(pack)
}

// run searches whole packs, since those can hold bytes that no version needs, and then the seams between pieces.
func (t *textSearch) run() error {
	for {
		known := t.matcher.Known()
		t.patches, t.unreadable = map[string][]patch{}, map[string]bool{}
		for _, pack := range t.manifest.Packs {
			if err := t.searchPack(pack); err != nil {
				return err
			}
		}
		for _, pieces := range t.manifest.versions {
			if err := t.searchSeams(*pieces); err != nil {
				return err
			}
		}
		if t.matcher.Known() == known {
			break
		}
	}
	for f, pieces := range t.manifest.versions {
		if !f.HoldsRecords() {
			continue
		}
		if err := t.patchRecords(*pieces); err != nil {
			return err
		}
	}
	return nil
}

func (t *textSearch) searchPack(pack *Pack) error {
	if t.skips(pack.Name) || len(pack.Frames) == 0 {
		return nil
	}
	// If the last frame is damaged, this is the size of those before it.
	size, err := t.store.unpackedSize(t.manifest, pack)
	if err != nil {
		size = int64(len(pack.Frames)-1) * frameSize
		t.unreadable[pack.Name] = true
	}
	r := t.store.open(t.manifest, Pieces{{Pack: pack.Name, Size: size}}, blankGap)
	defer r.Close()
	err = t.matcher.Scan(io.NewSectionReader(r, 0, size), func(offset int64, size int) {
		t.patches[pack.Name] = append(t.patches[pack.Name], patch{offset: offset, text: scrub.Marker(size)})
	})
	if r.damage != nil {
		t.unreadable[pack.Name] = true
	}
	return err
}

// searchSeams finds the text where it starts in one piece and ends in another.
func (t *textSearch) searchSeams(pieces Pieces) error {
	r := t.store.open(t.manifest, pieces, blankGap)
	defer r.Close()
	reach := int64(t.matcher.Reach())
	for i := 1; i < len(pieces); i++ {
		if t.skips(pieces[i-1].Pack) && t.skips(pieces[i].Pack) {
			continue
		}
		seam := r.ends[i-1]
		start := max(seam-reach, 0)
		err := t.matcher.Scan(io.NewSectionReader(r, start, seam+reach-start), func(offset int64, size int) {
			from, to := start+offset, start+offset+int64(size)
			if from < seam && seam < to {
				t.patchAcross(pieces.cut(from, to), scrub.Marker(size))
			}
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// patchAcross spreads a text over the pieces that it is to cover.
func (t *textSearch) patchAcross(match Pieces, text string) {
	for _, piece := range match {
		if piece.Pack != lineFeedPack {
			t.patches[piece.Pack] = append(t.patches[piece.Pack], patch{offset: piece.Offset, text: text[:piece.Size]})
		}
		text = text[piece.Size:]
	}
}

// replacements works out a new pack for each that the search has patches for.
func (t *textSearch) replacements() (list []PackReplacement, err error) {
	for _, name := range slices.Sorted(maps.Keys(t.patches)) {
		replacement, err := t.store.replacementFor(t.manifest.Pack(name), t.patches[name])
		if err != nil {
			return nil, err
		}
		list = append(list, replacement)
	}
	return list, nil
}
