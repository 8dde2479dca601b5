package mover

import (
	"cmp"
	"hash/maphash"
	"slices"

	"ccs/backup"
	"ccs/sessions"
	"ccs/sessions/claude"
)

// historyReversal takes back recorded edits during one pass over history.jsonl. The lines stay in the file
// of edits, and memory holds only a hash and an offset for each. The zero value takes back nothing.
type historyReversal struct {
	edits backup.Edits
	seed  maphash.Seed
	// changed finds an edit by the line that it wrote. It is sorted by hash.
	changed []editRef
	// dropped is the lines that are still to be put back, sorted by position.
	dropped []droppedLine
}

// editRef is the hash of a line, and the offset of its edit in the file of edits.
type editRef struct {
	hash   uint64
	offset int64
}

// droppedLine is a line that an edit dropped, and where it goes back.
type droppedLine struct {
	editRef
	// position counts the lines that go before it.
	position int
}

func (r editRef) compare(hash uint64) int { return cmp.Compare(r.hash, hash) }

// newHistoryReversal indexes the edits against history.jsonl as it is now. onlySession, if set, limits them to one session.
func newHistoryReversal(edits backup.Edits, onlySession string, current sessions.File) (*historyReversal, error) {
	r := &historyReversal{edits: edits, seed: maphash.MakeSeed()}
	var outline *historyOutline // It is read only if an edit dropped a line.
	err := edits.Each(func(offset int64, edit backup.HistoryEdit) (err error) {
		if onlySession != "" && edit.SessionID() != onlySession {
			return nil
		}
		if edit.After != "" {
			r.changed = append(r.changed, editRef{hash: maphash.String(r.seed, edit.After), offset: offset})
			return nil
		}
		if outline == nil {
			outline, err = outlineHistory(current, r.seed)
			if err != nil {
				return err
			}
		}
		ref := editRef{hash: maphash.String(r.seed, edit.Before), offset: offset}
		if _, present := slices.BinarySearch(outline.hashes, ref.hash); !present {
			r.dropped = append(r.dropped, droppedLine{editRef: ref, position: outline.positionFor(edit)})
		}
		return nil
	})
	slices.SortFunc(r.changed, func(a, b editRef) int { return a.compare(b.hash) })
	slices.SortFunc(r.dropped, func(a, b droppedLine) int {
		return cmp.Or(cmp.Compare(a.position, b.position), cmp.Compare(a.offset, b.offset))
	})
	return r, err
}

// original returns the text that a line had before the edits, which is empty for a line that they added.
// edited is false if they did not write the line.
func (r *historyReversal) original(line string) (text string, edited bool, err error) {
	if len(r.changed) == 0 {
		return "", false, nil
	}
	i, found := slices.BinarySearchFunc(r.changed, maphash.String(r.seed, line), editRef.compare)
	if !found {
		return "", false, nil
	}
	edit, err := r.edits.At(r.changed[i].offset)
	return edit.Before, edit.After == line, err
}

// putBack visits the dropped lines that belong at or before a position, and forgets them.
func (r *historyReversal) putBack(position int, visit func(line string) error) error {
	for len(r.dropped) > 0 && r.dropped[0].position <= position {
		edit, err := r.edits.At(r.dropped[0].offset)
		if err != nil {
			return err
		}
		if err := visit(edit.Before); err != nil {
			return err
		}
		r.dropped = r.dropped[1:]
	}
	return nil
}

// historyOutline has what is needed to tell whether history.jsonl has a line, and where a line belongs in it.
type historyOutline struct {
	// hashes is sorted.
	hashes []uint64
	// times[n] is the time of the line before position n.
	times []int64
}

func outlineHistory(history sessions.File, seed maphash.Seed) (*historyOutline, error) {
	o := &historyOutline{times: []int64{0}}
	err := sessions.Lines(history, 0, history.Size(), func(line sessions.Line) error {
		parsed := claude.ParseHistoryLine(line.Text)
		o.hashes = append(o.hashes, maphash.String(seed, parsed.Text))
		o.times = append(o.times, parsed.At)
		return nil
	})
	slices.Sort(o.hashes)
	return o, err
}

// positionFor returns the position that a dropped line had, if the line before it is still in its place.
// Otherwise it returns the position that the line's timestamp gives.
func (o *historyOutline) positionFor(edit backup.HistoryEdit) int {
	if edit.Position >= 0 && edit.Position < len(o.times) && o.times[edit.Position] == edit.PreviousTime {
		return edit.Position
	}
	position, _ := slices.BinarySearch(o.times[1:], claude.ParseHistoryLine(edit.Before).At+1)
	return position
}
