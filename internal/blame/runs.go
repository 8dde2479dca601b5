package blame

import "strings"

// A run is a stretch of an edit's lines that stands in a target in the same order.
type run struct {
	// first and last are lines of the edit, and start and end bound them in the target's text.
	first, last int
	start, end  int
}

// The weight of a run is about how many characters it has that could not be anyone's.
const (
	// heaviestLine keeps one long line from counting as much as several.
	heaviestLine = 50
	// These are the least weights that count: at the file's path, at that path in what may be another project,
	// in another file of the repository just before the commit, the same at any time, and in any other file.
	leastAtPath       = 3
	leastAbroad       = 20
	leastIfRecent     = 40
	leastInRepository = 90
	leastAnywhere     = 400
	// convincing is the weight at which chance is ruled out.
	convincing = 100
	// mostAnchors is how often a line may stand in a file, and still be followed up.
	mostAnchors = 64
)

// claim says that an edit may have written, or removed, a line.
type claim struct {
	placedEdit
	// weight is that of the run in which the line is.
	weight float64
	// isPartial is set if the edit wrote only a part of the line.
	isPartial bool
}

// extend grows a run from one line of an edit, for as long as the lines around it follow in the text.
func (t *target) extend(written fingerprints, line, position int) run {
	r := run{first: line, last: line, start: position, end: position + written.at(line).length()}
	for r.first > 0 && t.hasAt(r.start-written.at(r.first-1).length(), written.at(r.first-1)) {
		r.first--
		r.start -= written.at(r.first).length()
	}
	for r.last+1 < written.count() && t.hasAt(r.end, written.at(r.last+1)) {
		r.last++
		r.end += written.at(r.last).length()
	}
	return r
}

// runsOf finds the runs of an edit that have one of the anchors.
func (t *target) runsOf(written fingerprints, anchors map[fingerprint][]int) (runs []run) {
	type step struct{ line, position int }
	var covered map[step]bool
	for i := range written.count() {
		f := written.at(i)
		positions := anchors[f.key()]
		if !f.has(telling) || len(positions) > mostAnchors {
			continue
		}
		for _, position := range positions {
			if covered[step{i, position}] {
				continue
			}
			r := t.extend(written, i, position)
			runs = append(runs, r)
			if covered == nil {
				covered = map[step]bool{}
			}
			for line := i; line <= r.last; line++ {
				covered[step{line, position}] = true
				position += written.at(line).length()
			}
		}
	}
	return runs
}

// claimRuns lets an edit claim the lines of each of its runs that weighs enough.
func (m *matcher) claimRuns(t *target, e placedEdit, anchors map[fingerprint][]int) {
	for _, r := range t.runsOf(e.written, anchors) {
		var weight float64
		for i := r.first; i <= r.last; i++ {
			if f := e.written.at(i); f.has(telling) {
				// A line says less the more often it stands in this file, and the more files it was written to.
				repeats := max(1, len(anchors[f.key()])) * max(1, len(m.namesWith[f.key()])-1)
				weight += float64(min(f.length(), heaviestLine)) / float64(repeats*repeats)
			}
		}
		if m.isEnough(weight, t, e) {
			t.claimLines(r, claim{placedEdit: e, weight: weight})
		}
	}
}

func (m *matcher) isEnough(weight float64, t *target, e placedEdit) bool {
	isRecent := m.isRecent(e.place().Time)
	if e.isDraft && !isRecent {
		return false
	}
	if e.match == otherPath {
		isEnoughHere := weight >= leastInRepository || isRecent && weight >= leastIfRecent
		return weight >= leastAnywhere || isEnoughHere && m.checkouts.workedIn(e.by, e.by.session.Dir)
	}
	// Many projects have a main.go, and few share a path of several folders.
	isRarePath := strings.Count(t.Path, "/") >= 2
	return weight >= leastAbroad || weight >= leastAtPath && (isRarePath || m.checkouts.workedIn(e.by, e.root))
}

func (t *target) claimLines(r run, c claim) {
	// A piece of a line counts if it is this long, or a good share of the line.
	const longPiece, shortestPiece, shareOfLine = 24, 8, 3
	for i := t.lineAt(r.start); i < len(t.lines) && t.lines[i].start < r.end; i++ {
		line := &t.lines[i]
		lacksStart, lacksEnd := line.start < r.start, line.end > r.end
		c.isPartial = lacksStart || lacksEnd
		piece := min(line.end, r.end) - max(line.start, r.start)
		isLongEnough := piece >= longPiece || piece >= shortestPiece && piece*shareOfLine >= line.end-line.start
		endsFit := (!lacksStart || c.written.at(r.first).has(openStart)) && (!lacksEnd || c.written.at(r.last).has(openEnd))
		if !c.isPartial || isLongEnough && endsFit {
			line.claims = append(line.claims, c)
		}
	}
}
