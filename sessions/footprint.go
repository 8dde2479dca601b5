package sessions

import (
	"bytes"
	"path/filepath"

	"ccs/internal/disk"
)

const largestTraced = 4 << 20

// Footprint is what sessions left in their directory: the evidence for where that directory is now.
type Footprint struct {
	// Files is keyed by slash-separated paths relative to the directory.
	Files    map[string]Trace
	Branches []string
}

// Trace is what is known of one file.
type Trace struct {
	// Written is set for a file that /rewind could write to.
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
	var m Match
	for name, trace := range f.Files {
		if onlyWritten && !trace.Written {
			continue
		}
		m.Files++
		path := filepath.Join(dir, filepath.FromSlash(name))
		if !disk.Exists(path) {
			continue
		}
		m.Present++
		if len(trace.Lines) == 0 {
			continue
		}
		content, _ := disk.ReadSmall(path, largestTraced)
		found := 0
		for _, line := range trace.Lines {
			if bytes.Contains(content, []byte(line)) {
				found++
			}
		}
		if found*2 >= len(trace.Lines) {
			m.Same++
		} else {
			m.Different++
		}
	}
	return m
}
