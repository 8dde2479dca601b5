package changes

import (
	"slices"
	"sort"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"ccs/sessions"
)

const (
	contextLines   = 3
	noFinalNewline = `\ No newline at end of file`
)

// compare gives the hunks that turn one text into another.
func compare(before, after string) (hunks []sessions.Hunk) {
	diff, _ := udiff.ToUnifiedDiff("", "", before, lineEdits(before, after), contextLines) // It fails only for edits of another text.
	signs := map[udiff.OpKind]string{udiff.Equal: " ", udiff.Insert: "+", udiff.Delete: "-"}
	growth := 0
	for _, found := range diff.Hunks {
		hunk := sessions.Hunk{OldStart: found.FromLine, NewStart: found.FromLine + growth}
		for _, line := range found.Lines {
			text, isEnded := strings.CutSuffix(line.Content, "\n")
			hunk.Lines = append(hunk.Lines, signs[line.Kind]+text)
			if !isEnded {
				hunk.Lines = append(hunk.Lines, noFinalNewline)
			}
		}
		growth += countSigns(hunk, "+") - countSigns(hunk, "-")
		hunks = append(hunks, hunk)
	}
	return hunks
}

// lineEdits compares only the stretches between anchors. The library gives up after a hundred changed lines,
// and would then show much of a file as removed and added again.
func lineEdits(before, after string) (edits []udiff.Edit) {
	var oldStart, newStart int
	for _, next := range append(anchorsOf(before, after), anchor{inOld: len(before), inNew: len(after)}) {
		if oldText, newText := before[oldStart:next.inOld], after[newStart:next.inNew]; oldText != newText {
			for _, edit := range udiff.Lines(oldText, newText) {
				edits = append(edits, udiff.Edit{Start: oldStart + edit.Start, End: oldStart + edit.End, New: edit.New})
			}
		}
		oldStart, newStart = next.inOld, next.inNew
	}
	return edits
}

// anchor has the offsets of a line that each text has exactly once.
type anchor struct{ inOld, inNew int }

// anchorsOf gives as many anchors as stand in the same order in both texts.
func anchorsOf(before, after string) []anchor {
	inOld := uniqueLines(before)
	inNew := uniqueLines(after)
	var anchors []anchor
	for line := range strings.Lines(before) {
		if offset, isInNew := inNew[line]; isInNew && offset != repeated && inOld[line] != repeated {
			anchors = append(anchors, anchor{inOld: inOld[line], inNew: offset})
		}
	}

	// ends[n] is the anchor that ends the best run of n+1 so far, and previous leads back through a run.
	var ends []int
	previous := make([]int, len(anchors))
	for i, next := range anchors {
		length := sort.Search(len(ends), func(n int) bool { return anchors[ends[n]].inNew > next.inNew })
		if length > 0 {
			previous[i] = ends[length-1]
		}
		if length == len(ends) {
			ends = append(ends, i)
		}
		ends[length] = i
	}
	if len(ends) == 0 {
		return nil
	}
	run := make([]anchor, len(ends))
	i := ends[len(ends)-1]
	for n := range slices.Backward(run) {
		run[n] = anchors[i]
		i = previous[i]
	}
	return run
}

const repeated = -1

// uniqueLines gives each line's offset, or repeated.
func uniqueLines(text string) map[string]int {
	offsets := map[string]int{}
	offset := 0
	for line := range strings.Lines(text) {
		if _, seen := offsets[line]; seen {
			offsets[line] = repeated
		} else {
			offsets[line] = offset
		}
		offset += len(line)
	}
	return offsets
}
