package changes

import (
	"io"
	"slices"
	"strings"
	"time"

	"ccs/internal/anypath"
	"ccs/internal/disk"
	"ccs/sessions"
)

// step is an edit, with the file as it found it and as it left it.
type step struct {
	sessions.FileEdit
	record        sessions.FileRecord
	before, after content
	// undone is set for a rewound edit, unless the file is seen to have kept it: the user can rewind the conversation alone.
	undone bool
	// changedAfter is set when the file was next seen otherwise than the edit left it.
	changedAfter bool
}

// replayer follows one file through a session.
type replayer struct {
	*evidence
	name  string
	steps []step
	// current is the file as far as the steps tell, and since is the time just after the last of them.
	current content
	since   time.Time
	// unsettled has the indexes of the rewound steps whose rewind is yet to come.
	unsettled []int
	// assumeCRLF is set when a text whose line endings were not recorded is taken to have had CRLF.
	assumeCRLF bool
}

// replay makes a file's edits again, one by one.
func (s *Session) replay(name string) ([]step, error) {
	r := replayer{evidence: s.evidence, name: name, assumeCRLF: s.keptCRLF(name)}
	for _, edit := range s.edits[name] {
		record, err := s.recordOf(edit.Transcript, edit.CallID, edit.ResultOffset)
		if err != nil {
			return nil, err
		}
		r.add(step{FileEdit: edit, record: record})
	}
	r.settleRewinds(nil)
	r.noteChange(r.lastSeen(name, r.since, time.Time{}))
	return r.steps, nil
}

// keptCRLF reports whether a file has CRLF on the disk now, and not because the session wrote all of it.
// A transcript drops them, so without a checkpoint this is the only sign.
func (s *Session) keptCRLF(name string) bool {
	writesWhole := func(edit sessions.FileEdit) bool { return edit.Form == sessions.WritesWhole }
	if isOutside(name) || slices.ContainsFunc(s.edits[name], writesWhole) {
		return false
	}
	file, err := disk.Open(anypath.Join(s.tree.roots[0], name))
	if err != nil {
		return false
	}
	defer file.Close()
	start, _ := io.ReadAll(io.NewSectionReader(file, 0, endingsSample))
	return usesCRLF(string(start))
}

func (r *replayer) add(next step) {
	r.settleRewinds(&next)
	next.before = r.contentBefore(next)
	next.after = next.applyTo(next.before)
	next.record.Before = nil // It is in before now.
	r.noteChange(next.before)
	if next.before.known || next.after.known || len(r.steps) == 0 {
		r.current = next.after
	} else {
		r.noteMisfit()
	}
	r.since = next.Time.Add(time.Nanosecond)
	if next.Rewound {
		r.unsettled = append(r.unsettled, len(r.steps))
	}
	r.steps = append(r.steps, next)
}

// contentBefore picks the best account of the file as an edit found it.
func (r *replayer) contentBefore(next step) content {
	if next.Created {
		return noFile
	}
	seen := r.lastSeen(r.name, r.since, next.Time)
	before := contentFrom(next.record.Before)
	switch {
	case before.known:
	case next.fits(seen):
		before = seen
	case next.fits(r.current):
		before = r.current
	}
	// A replacement of nothing makes a file, or fills an empty one.
	if next.startsFile() && before.text == "" {
		if seen.known && !seen.absent || !seen.known && r.current.known && r.current.text == "" && !r.current.absent {
			return content{known: true, exact: true}
		}
		return noFile
	}
	before = before.withEndingsOf(seen).withEndingsOf(r.current)
	hadCRLF := usesCRLF(seen.text) || !seen.exact && (usesCRLF(r.current.text) || !r.current.known && r.assumeCRLF)
	if !before.exact && hadCRLF {
		before.text = withCRLF(before.text)
	}
	return before
}

// noteChange marks the last standing step if the file is now seen to be other than it should be.
func (r *replayer) noteChange(seen content) {
	if seen.known && r.current.known && !seen.sameAs(r.current) {
		r.markLastStanding()
	}
}

// noteMisfit is for an edit that cannot be made to the file as it was last known.
func (r *replayer) noteMisfit() {
	if r.current.known {
		r.markLastStanding()
	}
	r.current = content{}
}

func (r *replayer) markLastStanding() {
	for i := range slices.Backward(r.steps) {
		if !r.steps[i].undone {
			r.steps[i].changedAfter = true
			return
		}
	}
}

// settleRewinds decides whether the rewinds before the next step, or before the end if that is nil, restored the file.
// The transcript does not say, so the file is taken to be restored unless it is next seen as the rewound edits left it.
func (r *replayer) settleRewinds(next *step) {
	first := slices.IndexFunc(r.unsettled, func(i int) bool { return next == nil || r.steps[i].RewoundIn <= next.Turn })
	if first < 0 {
		return
	}
	rewound := r.unsettled[first:]
	r.unsettled = r.unsettled[:first]
	earliest := r.steps[rewound[0]]

	// The checkpoint of a prompt can be a moment older than the prompt.
	const moment = 500 * time.Millisecond
	if earliest.RewoundIn <= len(r.turnStarts) {
		if rewoundAt := r.turnStarts[earliest.RewoundIn-1].Add(-moment); rewoundAt.After(r.since) {
			r.since = rewoundAt
		}
	}
	if r.keptRewoundEdits(next, earliest.before) {
		return
	}
	for _, i := range rewound {
		r.steps[i].undone = true
	}
	r.current = earliest.before
}

func (r *replayer) keptRewoundEdits(next *step, restored content) bool {
	var seen content
	switch {
	case next == nil:
		seen = r.lastSeen(r.name, r.since, time.Time{})
	case next.Created:
		return false
	case next.record.Before != nil:
		seen = contentFrom(next.record.Before)
	default:
		seen = r.lastSeen(r.name, r.since, next.Time)
	}
	if seen.known {
		return seen.sameAs(r.current)
	}
	return next != nil && next.fits(r.current) && !next.fits(restored)
}

// hunks shows this one edit as well as it is known.
func (s step) hunks() (hunks []sessions.Hunk) {
	switch {
	case s.before.known && s.after.known:
		return compare(s.before.text, s.after.text)
	case len(s.record.Hunks) > 0:
		return s.record.Hunks
	}
	asLines := func(text string) string {
		if text == "" {
			return ""
		}
		return strings.TrimSuffix(text, "\n") + "\n"
	}
	for _, edit := range s.replacements() {
		for _, hunk := range compare(asLines(edit.Old), asLines(edit.New)) {
			hunks = append(hunks, sessions.Hunk{Lines: hunk.Lines}) // Where in the file it is, is not known.
		}
	}
	return hunks
}
