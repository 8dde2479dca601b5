package archive

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"path"
	"slices"

	"ccs/internal/disk"
	"ccs/sessions"
	"ccs/sessions/claude"
)

// comparison is how a live file stands to its saved copy. Saving and reading both go by it.
type comparison struct {
	// whole is all that the two hold together. Some of its pieces can be of the live file.
	whole Pieces
	// liveHasAll is set when the live file alone will do for a reader.
	liveHasAll bool
	// replacesSaved is set when the saved copy has text that whole lacks, and partialLive when the live file has.
	replacesSaved, partialLive bool
	// grew is set when whole is the saved copy, and then the end of the live file.
	grew bool
	// read is how much of the live file is accounted for, and ahead is the new File.Ahead.
	read, ahead int64
	// checked is the start of the live file whose checksum is known.
	checked sessions.Mark
}

// comparer compares one live file with its saved copy.
type comparer struct {
	store    Store
	manifest *Manifest
	saved    *File
	live     sessions.File
	// stamp is the live file's, from before it was opened.
	stamp      disk.Stamp
	preference claude.Preference
}

func (c comparer) livePieces(from int64) Pieces {
	return Pieces{}.plus(Piece{Pack: livePack, Offset: from, Size: c.live.Size() - from, Moves: len(c.manifest.Moves)})
}

// unchangedStart reports whether the live file still starts as it did at the last save.
func (c comparer) unchangedStart() bool {
	seen := c.saved.Seen
	return seen.Stamp == c.stamp && seen.Read <= c.live.Size() || seen.StillStarts(c.live)
}

func (c comparer) compare() (comparison, error) {
	if c.saved.Edited {
		c.preference = claude.PreferNewer
	}
	// Where the saved copy is ahead, it has the fuller lines, and a file that holds no records cannot be continued.
	canContinue := c.saved.Ahead == 0 || c.saved.HoldsRecords() && c.preference == claude.PreferFuller
	if canContinue && c.unchangedStart() {
		result := c.continued(c.saved.Seen.Read, c.saved.Ahead)
		result.checked = c.saved.Seen
		return result, nil
	}

	start := &prefixCheck{live: c.live}
	err := c.store.Write(start, c.manifest, c.saved)
	switch {
	case err == nil:
		return c.continued(start.matched, 0), nil
	case !errors.Is(err, errDiffers) && !errors.As(err, new(*DamageError)):
		return comparison{}, err
	case c.saved.HoldsRecords():
		return c.compareRecords()
	}
	return c.compareContent()
}

// continued is for a live file that is accounted for up to an offset.
func (c comparer) continued(offset, ahead int64) comparison {
	whole := slices.Clone(c.saved.Pieces).plus(c.livePieces(offset)...)
	return comparison{whole: whole, liveHasAll: ahead == 0, grew: true, read: c.live.Size(), ahead: ahead}
}

// replaced is for a live file that takes the saved one's place.
func (c comparer) replaced(differs bool) comparison {
	return comparison{whole: c.livePieces(0), liveHasAll: true, replacesSaved: differs, read: c.live.Size()}
}

func (c comparer) compareRecords() (comparison, error) {
	saved, hasGaps, err := c.store.outline(c.manifest, c.saved.Pieces)
	if err != nil {
		return comparison{}, err
	}
	live, err := claude.OutlineOf(c.live)
	if err != nil {
		return comparison{}, err
	}
	merged := claude.Merge(saved, live, c.preference)
	tornEnd := saved.Length < c.saved.Size()
	if merged.NewerHasAll() && (!hasGaps || fillsGaps(live, c.saved)) {
		return c.replaced(!hasGaps && (merged.Replaced || tornEnd)), nil
	}
	result := comparison{
		whole: mergedPieces(merged, c.saved.Pieces, c.livePieces(0)), liveHasAll: merged.NewerHasAll(),
		replacesSaved: merged.Replaced || tornEnd, partialLive: merged.Slimmed || merged.Junk,
		read: live.Length,
	}
	result.ahead = result.whole.Size()
	if last := result.whole[len(result.whole)-1]; last.Pack == livePack && last.Offset+last.Size == live.Length {
		result.ahead -= last.Size
	}
	return result, nil
}

// fillsGaps reports whether a copy that has every intact line of a saved file can be trusted to have the others too.
func fillsGaps(other claude.Outline, saved *File) bool {
	return other.Reaches(saved.Extent.Last, saved.Extent.LastLine) && !other.Damaged()
}

// compareContent is for files that hold no records, where one version is taken whole.
func (c comparer) compareContent() (comparison, error) {
	if c.saved.Edited {
		return c.replaced(true), nil
	}
	sum, err := sumOf(c.live)
	if err != nil {
		return comparison{}, err
	}
	saved := c.store.open(c.manifest, c.saved.Pieces, blankGap)
	defer saved.Close()
	// Reading all of the saved file shows whether it has a gap.
	if _, err := sumOf(saved); err != nil {
		return comparison{}, err
	}
	lesser, err := isLesser(c.saved.Name, c.live, saved)
	if err != nil {
		return comparison{}, err
	}
	if saved.damage != nil && !lesser {
		return c.replaced(false), nil
	}
	// A live file that has not caught up with a sync or a restore is an old version, and no edit.
	neverCaughtUp := c.saved.Seen.Stamp.Kind == disk.Missing || c.saved.Ahead > 0
	outdated := neverCaughtUp && c.saved.hasEarlier(sum)
	if !lesser && !outdated {
		return c.replaced(true), nil
	}
	return comparison{whole: c.saved.Pieces, partialLive: lesser && c.live.Size() > 0, read: c.live.Size(), ahead: c.saved.Size()}, nil
}

func (f *File) hasEarlier(sum string) bool {
	return slices.ContainsFunc(f.Earlier, func(version Earlier) bool { return version.Sum == sum })
}

// A file that people or the client edit is far smaller than this.
const largestEdited = 16 << 20

// isLesser reports whether a version of a file that holds no records is an emptied, torn or slimmed form of another.
func isLesser(name string, candidate, other sessions.File) (bool, error) {
	edited := isEditedInPlace(name) && max(candidate.Size(), other.Size()) <= largestEdited
	if !edited && candidate.Size() != other.Size() {
		return candidate.Size() < other.Size(), nil
	}
	candidateNULs, err := countNULs(candidate)
	if err != nil {
		return false, err
	}
	otherNULs, err := countNULs(other)
	if err != nil || candidateNULs != otherNULs || !edited {
		return candidateNULs > otherNULs, err
	}

	candidateText, err := io.ReadAll(io.NewSectionReader(candidate, 0, candidate.Size()))
	if err != nil {
		return false, err
	}
	otherText, err := io.ReadAll(io.NewSectionReader(other, 0, other.Size()))
	if err != nil {
		return false, err
	}
	brokenJSON := path.Ext(name) == ".json" && json.Valid(otherText) && !json.Valid(candidateText)
	return brokenJSON || isCutShort(candidateText, otherText), nil
}

// isCutShort reports whether a text is empty where another is not, or is the other's start up to the middle of a line.
func isCutShort(candidate, other []byte) bool {
	otherLength := len(bytes.TrimSpace(other))
	if len(bytes.TrimSpace(candidate)) == 0 {
		return otherLength > 0
	}
	isStart := len(candidate) < otherLength && bytes.HasPrefix(other, candidate)
	return isStart && !bytes.HasSuffix(candidate, []byte("\n")) && other[len(candidate)] != '\n'
}

// isEditedInPlace tells plans, tasks and the like, which can rightly get shorter, from files that are written once.
func isEditedInPlace(name string) bool {
	extension := path.Ext(name)
	return (extension == ".md" || extension == ".json") && path.Base(path.Dir(name)) != claude.ToolResultsDir ||
		path.Base(name)[0] == '.'
}

func countNULs(f sessions.File) (int64, error) {
	nuls := byteCounter{wanted: 0}
	_, err := io.Copy(&nuls, io.NewSectionReader(f, 0, f.Size()))
	return nuls.count, err
}

// byteCounter counts how often one byte is written to it.
type byteCounter struct {
	wanted byte
	count  int64
}

func (c *byteCounter) Write(p []byte) (int, error) {
	c.count += int64(bytes.Count(p, []byte{c.wanted}))
	return len(p), nil
}

var errDiffers = errors.New("the live file differs")

// prefixCheck fails unless what is written to it is how the live file starts.
type prefixCheck struct {
	live    sessions.File
	matched int64
	buffer  []byte
}

func (c *prefixCheck) Write(p []byte) (int, error) {
	if c.matched+int64(len(p)) > c.live.Size() {
		return 0, errDiffers
	}
	c.buffer = slices.Grow(c.buffer[:0], len(p))[:len(p)]
	n, _ := c.live.ReadAt(c.buffer, c.matched)
	if !bytes.Equal(c.buffer[:n], p) {
		return 0, errDiffers
	}
	c.matched += int64(len(p))
	return len(p), nil
}
