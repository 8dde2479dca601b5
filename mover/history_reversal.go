package mover

import (
	"cmp"
	"hash/maphash"
	"slices"

	"ccs/backup"
	"ccs/sessions"
	"ccs/sessions/claude"
)

// reversal takes back recorded edits during one pass over history.jsonl. The lines stay in the file
// of edits, and memory holds only a hash and an offset for each. The zero value takes back nothing.
type reversal struct {
	edits backup.Edits
	seed  maphash.Seed
	// changed finds an edit by the line that it wrote. It is sorted by hash.
	changed []editRef
	// dropped is the lines that are still to be put back, sorted by position.
	dropped []droppedLine
}

type editRef struct {
	hash   uint64
	offset int64
}

type droppedLine struct {
	editRef
	// position counts the lines that go before it.
	position int
}

func (r editRef) compare(hash uint64) int { return cmp.Compare(r.hash, hash) }

// newReversal indexes the edits, or with an id those of one session, against history.jsonl as it is now.
func newReversal(edits backup.Edits, onlyID string, current sessions.File) (*reversal, error) {
	r := &reversal{edits: edits, seed: maphash.MakeSeed()}
	var lines *historyOutline
	err := edits.Each(func(offset int64, edit backup.HistoryEdit) (err error) {
		if onlyID != "" && edit.SessionID() != onlyID {
			return nil
		}
		if edit.After != "" {
			r.changed = append(r.changed, editRef{hash: maphash.String(r.seed, edit.After), offset: offset})
			return nil
		}
		if lines == nil {
			lines, err = outline(current, r.seed)
			if err != nil {
				return err
			}
		}
		ref := editRef{hash: maphash.String(r.seed, edit.Before), offset: offset}
		if _, present := slices.BinarySearch(lines.hashes, ref.hash); !present {
			r.dropped = append(r.dropped, droppedLine{editRef: ref, position: lines.positionFor(edit)})
		}
		return nil
	})
	slices.SortFunc(r.changed, func(a, b editRef) int { return a.compare(b.hash) })
	slices.SortFunc(r.dropped, func(a, b droppedLine) int {
		return cmp.Or(cmp.Compare(a.position, b.position), cmp.Compare(a.offset, b.offset))
	})
	return r, err
}

// original returns what a line was before the edits. That is nothing for a line that they added.
func (r *reversal) original(line string) (text string, edited bool, err error) {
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

// putBack visits the dropped lines that are due once so many lines have been written.
func (r *reversal) putBack(position int, visit func(line string) error) error {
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

// historyOutline is enough of history.jsonl to tell whether it has a line, and where one belongs.
type historyOutline struct {
	// hashes is sorted.
	hashes []uint64
	// times[n] is the time of the line before position n.
	times []int64
}

func outline(history sessions.File, seed maphash.Seed) (*historyOutline, error) {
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

// positionFor is where a dropped line was, if the line before it is still there. Otherwise it goes by its time.
func (o *historyOutline) positionFor(edit backup.HistoryEdit) int {
	if edit.Position >= 0 && edit.Position < len(o.times) && o.times[edit.Position] == edit.Follows {
		return edit.Position
	}
	position, _ := slices.BinarySearch(o.times[1:], claude.ParseHistoryLine(edit.Before).At+1)
	return position
}
