package blame

import (
	"path"
	"sort"
	"strings"

	"ccs/internal/anypath"
)

// longestWrapped is the most bare text of an edit's line that is looked for in another wrapping.
const longestWrapped = 400

// target is a file of the question. Its lines are joined into one bare text, in which it does not matter where they were wrapped.
type target struct {
	*File
	text   []byte
	breaks []bool
	// lines is in step with the file's Lines.
	lines []targetLine
	// removals has the best claim to each telling line that the commit took out, by key.
	removals map[fingerprint]*claim
	// edits are those that were made to a file at this path.
	edits []placedEdit
}

type targetLine struct {
	fingerprint fingerprint
	// start and end bound the line in the target's text.
	start, end int
	isComment  bool
	// claims are the edits that may have written it.
	claims []claim
}

// pathMatch says how an edit's path compares with a target's.
type pathMatch uint8

const (
	otherPath pathMatch = iota
	earlierPath
	samePath
)

// placedEdit is an edit, as seen from one target.
type placedEdit struct {
	*edit
	by    *indexedSession
	match pathMatch
	// root is what comes before the target's path in the edit's, unless that is another path.
	root string
}

func newTarget(file *File) *target {
	t := &target{File: file, lines: make([]targetLine, len(file.Lines)), removals: map[fingerprint]*claim{}}
	var bare bareLine
	for i, line := range file.Lines {
		f := bare.fingerprintOf(line.Text)
		t.lines[i] = targetLine{fingerprint: f, start: len(t.text), end: len(t.text) + len(bare.text), isComment: bare.isComment}
		t.text = append(t.text, bare.text...)
		t.breaks = append(t.breaks, bare.breaks...)
	}
	t.breaks = append(t.breaks, true)
	for _, line := range file.Removed {
		if f := bare.fingerprintOf(line.Text); f.has(telling) && !line.Context {
			t.removals[f.key()] = nil
		}
	}
	return t
}

// baseName is what a path must share with a target's to be worth comparing.
func baseName(file string) string { return strings.ToLower(path.Base(file)) }

// compare says whether an edited file is the target, in whichever checkout.
func (t *target) compare(file string) (match pathMatch, root string) {
	if root, found := cutPath(file, t.Path); found {
		return samePath, root
	}
	for _, earlier := range t.EarlierPaths {
		if root, found := cutPath(file, earlier); found {
			return earlierPath, root
		}
	}
	return otherPath, ""
}

func cutPath(file, inside string) (root string, found bool) {
	slash := len(file) - len(inside) - 1
	if slash < 0 || file[slash] != '/' {
		return "", false
	}
	end := file[slash+1:]
	return file[:slash], end == inside || anypath.IsWindowsPath(file) && strings.EqualFold(end, inside)
}

// lineAt returns the index of the line that has a byte of the text.
func (t *target) lineAt(position int) int {
	return sort.Search(len(t.lines), func(i int) bool { return t.lines[i].end > position })
}

// hasAt reports whether the text goes on with an edit's line at a position.
func (t *target) hasAt(position int, f fingerprint) bool {
	end := position + f.length()
	if position < 0 || end > len(t.text) || !t.breaks[position] || !t.breaks[end] {
		return false
	}
	return keyOf(t.text[position:end], t.lines[t.lineAt(position)].isComment) == f.key()
}

// anchors says where in the text the telling lines of the target's own edits start, however they are wrapped now.
func (t *target) anchors() map[fingerprint][]int {
	anchors := map[fingerprint][]int{}
	filter := new(keyFilter)
	for _, e := range t.edits {
		for i := range e.written.count() {
			if f := e.written.at(i); f.has(telling) {
				anchors[f.key()] = nil
				filter.add(f.key())
			}
		}
	}
	if len(anchors) == 0 {
		return nil
	}
	for _, line := range t.lines {
		key := line.fingerprint.key()
		known, isWritten := anchors[key]
		for start := line.start; start < line.end; start++ {
			// A line that was written as it stands has nothing else starting inside it.
			if t.breaks[start] && (start == line.start || !isWritten) {
				t.addAnchorsFrom(start, line.isComment, filter, anchors)
			}
		}
		if isWritten && key.length() > longestWrapped {
			anchors[key] = append(known, line.start)
		}
	}
	return anchors
}

func (t *target) addAnchorsFrom(start int, isComment bool, filter *keyFilter, anchors map[fingerprint][]int) {
	hash := newHash(isComment)
	for i, b := range t.text[start:min(start+longestWrapped, len(t.text))] {
		hash = hash.add(b)
		key := hash.key(i + 1)
		if !filter.mayHave(key) || !t.breaks[start+i+1] {
			continue
		}
		if known, isWritten := anchors[key]; isWritten {
			anchors[key] = append(known, start)
		}
	}
}
