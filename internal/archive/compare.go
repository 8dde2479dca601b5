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

// comparison is the result of comparing a live file with its saved copy. Both saving and reading use it.
type comparison struct {
	// combined is the content of both copies combined. Its pieces can point into the live file.
	combined Pieces
	// liveHasAll is set when the saved copy adds nothing, so that reading the live file is enough.
	liveHasAll bool
	// replacesSaved is set when the saved copy has text that combined lacks.
	replacesSaved bool
	// partialLive is set when the live file is torn or slimmed, and has text that combined lacks.
	partialLive bool
	// grew is set when combined is the saved copy followed by any new bytes at the end of the live file.
	grew bool
	// liveBytesRead counts the bytes of the live file that were taken into account.
	liveBytesRead int64
	// ahead is the new value of File.Ahead.
	ahead int64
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

// livePieces describes the live file from an offset to its end.
func (c comparer) livePieces(from int64) Pieces {
	return Pieces{}.plus(Piece{Pack: livePack, Offset: from, Size: c.live.Size() - from, MovesApplied: len(c.manifest.Moves)})
}

// unchangedStart reports whether the live file still starts as it did at the last save.
func (c comparer) unchangedStart() bool {
	seen := c.saved.Seen
	untouched := seen.Stamp == c.stamp && seen.Read <= c.live.Size()
	return untouched || seen.StillStarts(c.live)
}

// compare works out what the live file and the saved copy hold together. It tries the cheap cases first, in which the live
// file has only grown. Otherwise it merges a transcript line by line, or chooses one version of any other file.
func (c comparer) compare() (comparison, error) {
	if c.saved.Edited {
		c.preference = claude.PreferNewer
	}
	// A saved copy that has more than the live file can only be appended to if it is a transcript whose fuller lines are wanted.
	keepsFullerLines := c.saved.HoldsRecords() && c.preference == claude.PreferFuller
	canContinue := c.saved.Ahead == 0 || keepsFullerLines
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

// continued returns the result for a live file that has only grown: the saved copy, followed by the live bytes from offset
// on.
func (c comparer) continued(offset, ahead int64) comparison {
	whole := slices.Clone(c.saved.Pieces).plus(c.livePieces(offset)...)
	return comparison{combined: whole, liveHasAll: ahead == 0, grew: true, liveBytesRead: c.live.Size(), ahead: ahead}
}

// replaced returns the result for a live file that takes the saved copy's place.
// savedHasOwnText says that the saved copy has to be kept as an earlier version.
func (c comparer) replaced(savedHasOwnText bool) comparison {
	return comparison{combined: c.livePieces(0), liveHasAll: true, replacesSaved: savedHasOwnText, liveBytesRead: c.live.Size()}
}

// compareRecords merges the saved and the live lines of a transcript. If the live file has every line, it replaces the saved
// copy.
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
	savedHasOwnText := merged.Replaced || tornEnd
	gapsAreFilled := !hasGaps || fillsGaps(live, c.saved)
	if merged.NewerHasAll() && gapsAreFilled {
		return c.replaced(savedHasOwnText && !hasGaps), nil
	}
	result := comparison{
		combined: mergedPieces(merged, c.saved.Pieces, c.livePieces(0)), liveHasAll: merged.NewerHasAll(),
		replacesSaved: savedHasOwnText, partialLive: merged.Slimmed || merged.Junk,
		liveBytesRead: live.Length,
	}
	// All of the merged file counts as ahead, except a last piece that is also the end of the live file.
	result.ahead = result.combined.Size()
	if last := result.combined[len(result.combined)-1]; last.Pack == livePack && last.Offset+last.Size == live.Length {
		result.ahead -= last.Size
	}
	return result, nil
}

// fillsGaps reports whether other, which has every readable line of a saved file, can be trusted to have the unreadable
// lines too. It must be undamaged, and go at least as far as the saved file did.
func fillsGaps(other claude.Outline, saved *File) bool {
	return other.Reaches(saved.Extent.Last, saved.Extent.LastLine) && !other.Damaged()
}

// compareContent chooses between the live and the saved version of a file that is not a transcript. The live version wins,
// unless it is a degraded form of the saved version or is known to be older.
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
	liveIsDegraded, err := isDegraded(c.saved.Name, c.live, saved)
	if err != nil {
		return comparison{}, err
	}
	if saved.damage != nil && !liveIsDegraded {
		return c.replaced(false), nil
	}
	// A live file that has not caught up with a sync or a restore is an old version, and no edit.
	neverCaughtUp := c.saved.Seen.Stamp.Kind == disk.Missing || c.saved.Ahead > 0
	outdated := neverCaughtUp && c.saved.hasEarlier(sum)
	if !liveIsDegraded && !outdated {
		return c.replaced(true), nil
	}
	return comparison{
		combined: c.saved.Pieces, partialLive: liveIsDegraded && c.live.Size() > 0,
		liveBytesRead: c.live.Size(), ahead: c.saved.Size(),
	}, nil
}

// hasEarlier reports whether one of the file's earlier versions has this checksum.
func (f *File) hasEarlier(sum string) bool {
	return slices.ContainsFunc(f.Earlier, func(version Earlier) bool { return version.Sum == sum })
}

// A file that people or the client edit is far smaller than this.
const largestEdited = 16 << 20

// isDegraded reports whether candidate is an emptied, torn or slimmed form of other. Both are versions of the named file,
// which is not a transcript. NUL bytes count as damage, since a crash can leave them in place of text.
func isDegraded(name string, candidate, other sessions.File) (bool, error) {
	mayBeEdited := isEditedInPlace(name) && max(candidate.Size(), other.Size()) <= largestEdited
	if !mayBeEdited && candidate.Size() != other.Size() {
		return candidate.Size() < other.Size(), nil
	}
	candidateNULs, err := countNULs(candidate)
	if err != nil {
		return false, err
	}
	otherNULs, err := countNULs(other)
	if err != nil || candidateNULs != otherNULs || !mayBeEdited {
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

// isCutShort reports whether candidate is blank while other is not, or is a prefix of other that ends in the middle of a
// line.
func isCutShort(candidate, other []byte) bool {
	otherLength := len(bytes.TrimSpace(other))
	if len(bytes.TrimSpace(candidate)) == 0 {
		return otherLength > 0
	}
	isStart := len(candidate) < otherLength && bytes.HasPrefix(other, candidate)
	return isStart && !bytes.HasSuffix(candidate, []byte("\n")) && other[len(candidate)] != '\n'
}

// isEditedInPlace reports whether a file is a plan, a task or the like, which an edit can make shorter. Other files are
// written once.
func isEditedInPlace(name string) bool {
	extension := path.Ext(name)
	isDocument := extension == ".md" || extension == ".json"
	isToolResult := path.Base(path.Dir(name)) == claude.ToolResultsDir
	if isDocument && !isToolResult {
		return true
	}
	isHidden := path.Base(name)[0] == '.'
	return isHidden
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

// prefixCheck is a writer that compares its input with the start of the live file. It returns errDiffers at the first
// difference.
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
