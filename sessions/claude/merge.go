package claude

import "slices"

// Stretch is a run of whole lines from one of two copies of a file.
type Stretch struct {
	FromNewer bool
	From, To  int64
	// Unterminated is set when the last line has no line feed.
	Unterminated bool
}

// Merged is all that two copies of a file hold together, and how the newer copy differs from the older.
type Merged struct {
	// Stretches make up the merged file.
	Stretches []Stretch

	// Lost is set when the newer copy lacks a record, and Slimmed when it has a lesser version of one that was not taken.
	Lost, Slimmed bool
	// LostMessage is set when a record that the newer copy lacks is a message.
	LostMessage bool
	// Replaced is set when the older copy has text that the newer one has in another form, or as junk not at all.
	Replaced bool
	// Junk is set when the newer copy has damaged lines of its own, which the merged file leaves out.
	Junk bool
	// Diverged is set when both copies went on by themselves after their last common message.
	Diverged bool
}

// NewerHasAll reports whether the newer copy can stand for both.
func (m Merged) NewerHasAll() bool { return !m.Lost && !m.Slimmed }

// Preference says which version of a line to take where the two copies differ.
type Preference uint8

const (
	// PreferFuller takes the newer line unless it is torn or slimmed.
	PreferFuller Preference = iota
	// PreferNewer takes the newer line unless it is torn. It is for edits that were made on purpose.
	PreferNewer
)

const unmatched = -1

// merger pairs the lines of two copies.
type merger struct {
	older, newer []outlinedLine
	// inOlder has, for each newer line, the index of the same line in the older copy. inNewer is the reverse.
	inOlder, inNewer []int
	// lastCommon is the index in the newer copy of the last message that both have.
	lastCommon int
	merged     Merged
}

// Merge keeps the older copy's order. A line that only the newer copy has goes before the next message
// that both have or, if there is none, to the end.
func Merge(older, newer Outline, preference Preference) Merged {
	m := merger{
		older: older.lines, inNewer: slices.Repeat([]int{unmatched}, len(older.lines)),
		newer: newer.lines, inOlder: slices.Repeat([]int{unmatched}, len(newer.lines)),
	}
	m.matchMessages()
	m.matchTail()
	m.matchOtherLines()
	m.matchEditedLines()

	// The client writes a file again with only its new lines, so the copy that was seen first can be the later part.
	newerGoesFirst := m.lastCommon == unmatched && older.firstParent != 0 && newer.First != 0 &&
		(newer.firstParent == 0 || newer.has(older.firstParent))
	insertions := m.placeNewLines(newerGoesFirst)
	for i := range m.older {
		m.takeNewer(insertions[i]...)
		m.takeBetter(i, preference)
	}
	m.takeNewer(insertions[len(m.older)]...)

	if m.lastCommon != unmatched {
		olderTail := m.inOlder[m.lastCommon]
		m.merged.Diverged = hasOwnMessage(m.newer[m.lastCommon:], m.inOlder[m.lastCommon:]) &&
			hasOwnMessage(m.older[olderTail:], m.inNewer[olderTail:])
	}
	return m.merged
}

// hasOwnMessage reports whether any of the lines is a message that the other copy lacks.
func hasOwnMessage(lines []outlinedLine, matches []int) bool {
	for i, line := range lines {
		if line.kind == messageLine && matches[i] == unmatched {
			return true
		}
	}
	return false
}

func (m *merger) match(older, newer int) {
	m.inNewer[older] = newer
	m.inOlder[newer] = older
}

// matchMessages pairs the messages that have the same uuid.
func (m *merger) matchMessages() {
	byKey := make(map[uint64]int, len(m.older))
	for i, line := range m.older {
		if line.kind == messageLine {
			byKey[line.key] = i
		}
	}
	m.lastCommon = unmatched
	for j, line := range m.newer {
		if i, found := byKey[line.key]; found && line.kind == messageLine {
			m.match(i, j)
			m.lastCommon = j
		}
	}
}

// unmatchedByKey lists the older copy's lines from an index on that are not messages, and have no match yet.
func (m *merger) unmatchedByKey(from int) map[uint64][]int {
	byKey := map[uint64][]int{}
	for i := from; i < len(m.older); i++ {
		if line := m.older[i]; line.kind != messageLine && m.inNewer[i] == unmatched {
			byKey[line.key] = append(byKey[line.key], i)
		}
	}
	return byKey
}

// matchTail pairs the lines after the last common message. There the order counts, since the last title wins.
func (m *merger) matchTail() {
	next := 0
	if m.lastCommon != unmatched {
		next = m.inOlder[m.lastCommon] + 1
	}
	byKey := m.unmatchedByKey(next)
	for j := m.lastCommon + 1; j < len(m.newer) && m.newer[j].kind != messageLine; j++ {
		candidates := byKey[m.newer[j].key]
		if at, _ := slices.BinarySearch(candidates, next); at < len(candidates) {
			m.match(candidates[at], j)
			next = candidates[at] + 1
		}
	}
}

// matchOtherLines pairs the lines with no uuid that stand before the last common message.
func (m *merger) matchOtherLines() {
	byKey := m.unmatchedByKey(0)
	for j := range max(m.lastCommon, 0) {
		key := m.newer[j].key
		if candidates := byKey[key]; len(candidates) > 0 && m.newer[j].kind != messageLine {
			m.match(candidates[0], j)
			byKey[key] = candidates[1:]
		}
	}
}

// matchEditedLines pairs records with no uuid that differ, but are of one type and stand in the same place.
// A shorter one is not paired, since it may as well be a new title as a slimmed one. Both then stay.
func (m *merger) matchEditedLines() {
	j := 0
	for i, older := range m.older {
		if m.inNewer[i] != unmatched {
			j = m.inNewer[i] + 1
			continue
		}
		if j >= len(m.newer) || m.inOlder[j] != unmatched {
			continue
		}
		newer := m.newer[j]
		if older.kind != metadataLine || newer.kind != metadataLine || older.recordType != newer.recordType {
			continue
		}
		if m.lastCommon != unmatched && !newer.holdsLessThan(older) {
			m.match(i, j)
		}
		j++
	}
}

// placeNewLines lists the lines that only the newer copy has, by the index of the older line that they go before.
func (m *merger) placeNewLines(newerGoesFirst bool) map[int][]int {
	insertions := map[int][]int{}
	var waiting []int
	for j, line := range m.newer {
		switch {
		case m.inOlder[j] != unmatched && line.kind == messageLine && waiting != nil:
			insertions[m.inOlder[j]] = waiting
			waiting = nil
		case m.inOlder[j] != unmatched || line.kind == blankLine:
		case line.kind == junkLine:
			m.merged.Junk = true
		default:
			waiting = append(waiting, j)
		}
	}
	if newerGoesFirst {
		insertions[0] = waiting
	} else {
		insertions[len(m.older)] = waiting
	}
	return insertions
}

// takeBetter takes an older line, or the newer copy's version of it.
func (m *merger) takeBetter(index int, preference Preference) {
	older := m.older[index]
	if m.inNewer[index] == unmatched {
		m.merged.Lost = m.merged.Lost || older.kind == metadataLine || older.kind == messageLine
		m.merged.LostMessage = m.merged.LostMessage || older.kind == messageLine
		m.merged.Replaced = m.merged.Replaced || older.kind == junkLine
		m.take(older.stretch())
		return
	}
	newer := m.newer[m.inNewer[index]]
	switch {
	case newer.content == older.content:
		m.take(older.stretch())
	case newer.holdsLessThan(older) && (preference == PreferFuller || newer.damaged):
		m.merged.Slimmed = true
		m.take(older.stretch())
	default:
		m.merged.Replaced = true
		m.takeNewer(m.inNewer[index])
	}
}

// takeNewer adds lines of the newer copy to the merged file.
func (m *merger) takeNewer(indexes ...int) {
	for _, j := range indexes {
		stretch := m.newer[j].stretch()
		stretch.FromNewer = true
		m.take(stretch)
	}
}

// stretch is the stretch that holds just this line.
func (l outlinedLine) stretch() Stretch {
	return Stretch{From: l.from, To: l.to, Unterminated: !l.terminated}
}

// take adds a stretch to the merged file, and joins it to the last one if it continues that.
func (m *merger) take(stretch Stretch) {
	if n := len(m.merged.Stretches); n > 0 {
		last := &m.merged.Stretches[n-1]
		if last.FromNewer == stretch.FromNewer && last.To == stretch.From {
			last.To = stretch.To
			last.Unterminated = stretch.Unterminated
			return
		}
	}
	m.merged.Stretches = append(m.merged.Stretches, stretch)
}
