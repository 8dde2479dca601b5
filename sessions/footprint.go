package sessions

import (
	"bytes"
	"path/filepath"

	"ccs/internal/disk"
)

// largestTraced is the size of the largest file that is searched for a trace's lines.
const largestTraced = 4 << 20

// Footprint is what sessions left in their directory: the evidence for where that directory is now.
type Footprint struct {
	// Files is keyed by slash-separated paths relative to the directory.
	Files    map[string]Trace
	Branches []string
}

// Trace is what is known of one file.
type Trace struct {
	// Written is set for a file that a session changed, and so could change back.
	Written bool
	// Lines are a few of those that were last written to it or read from it.
	Lines []string
}

// Match counts how much of a footprint a directory has.
type Match struct {
	Files, Present int
	// Same counts present files that still hold the remembered lines, and Different those that do not.
	Same, Different int
}

// Convincing reports whether the directory has the files, and not just files of the same names.
func (m Match) Convincing() bool {
	return m.Present > 0 && m.Present*2 >= m.Files && m.Same*2 >= m.Different
}

// MatchIn compares the footprint with dir: all of it, or only the files that were written.
func (f Footprint) MatchIn(dir string, onlyWritten bool) Match {
	var match Match
	for name, trace := range f.Files {
		if onlyWritten && !trace.Written {
			continue
		}
		match.Files++
		path := filepath.Join(dir, filepath.FromSlash(name))
		if !disk.Exists(path) {
			continue
		}
		match.Present++
		if len(trace.Lines) == 0 {
			continue
		}
		if trace.isStillIn(path) {
			match.Same++
		} else {
			match.Different++
		}
	}
	return match
}

// isStillIn reports whether a file has at least half of the trace's lines. An unreadable file has none.
func (t Trace) isStillIn(path string) bool {
	content, _ := disk.ReadSmall(path, largestTraced)
	found := 0
	for _, line := range t.Lines {
		if bytes.Contains(content, []byte(line)) {
			found++
		}
	}
	return found*2 >= len(t.Lines)
}
