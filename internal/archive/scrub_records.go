package archive

import (
	"slices"
	"strings"

	"ccs/internal/scrub"
	"ccs/sessions"
	"ccs/sessions/claude"
)

// recordPatches finds the records that need more than the markers, such as signed thinking. It returns a patch for each,
// to be applied after the markers, so that a saved line comes out as a scrub leaves the live one.
func recordPatches(f sessions.File, matcher *scrub.Matcher, markers []patch) (patches []patch, err error) {
	if len(markers) == 0 {
		return nil, nil
	}
	var offsets []int64
	for _, marker := range markers {
		offsets = append(offsets, marker.offset)
	}
	slices.Sort(offsets)
	err = sessions.Lines(f, 0, f.Size(), func(line sessions.Line) error {
		next, _ := slices.BinarySearch(offsets, line.Offset)
		if next == len(offsets) {
			return sessions.ErrStop
		}
		if offsets[next] >= line.End() {
			return nil
		}
		// If the text is part of the line's structure, the markers alone have to do: the text must go all the same.
		scrubbed, refusal := claude.ScrubLine(line.Text, matcher.ReplaceString)
		if refusal == nil && len(scrubbed) == len(line.Text) && scrubbed != matcher.ReplaceString(line.Text) {
			patches = append(patches, patch{offset: line.Offset, text: strings.Clone(scrubbed)})
		}
		return nil
	})
	return patches, err
}

// patchRecords adds the record patches of one version of a file to those of its packs.
func (t *textSearch) patchRecords(pieces Pieces) error {
	r := t.store.open(t.manifest, pieces, blankGap)
	defer r.Close()
	patches, err := recordPatches(r, t.matcher, t.patchesIn(pieces))
	for _, p := range patches {
		t.patchAcross(pieces.cut(p.offset, p.offset+int64(len(p.text))), p.text)
	}
	return err
}
