package sessions

import (
	"bytes"
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"ccs/internal/disk"
)

const (
	// A footprint comes from the end of a transcript, which is closest to how the files are now.
	footprintWindow = 16 << 20
	enoughTraces    = 24
	linesPerTrace   = 8
	largestTraced   = 4 << 20
)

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

// FootprintIn gathers the footprint in dir of a list of sessions, newest first, until it has enough.
func FootprintIn(dir string, list []*Session) Footprint {
	all := Footprint{Files: map[string]Trace{}}
	written := 0
	for _, s := range list {
		if branch := s.Facts.Branch; branch != "" && !slices.Contains(all.Branches, branch) {
			all.Branches = append(all.Branches, branch)
		}
		if written >= enoughTraces {
			continue
		}
		for name, trace := range tracesOf(s, dir) {
			known := all.Files[name]
			if trace.Written && !known.Written {
				known.Written = true
				written++
			}
			if known.Lines == nil {
				known.Lines = trace.Lines
			}
			all.Files[name] = known
		}
	}
	return all
}

// tracesOf is empty for a session that cannot be read: no evidence is the safe answer.
func tracesOf(s *Session, dir string) map[string]Trace {
	byPath, formerDirs := touchedFiles(s)
	traces := map[string]Trace{}
	for path, trace := range byPath {
		if name, inside := Within(dir, path); inside && filepath.IsLocal(name) {
			traces[name] = trace
		}
	}
	// A move leaves the model's own paths as they were, so after one they are below a former directory.
	noOthers := len(traces) == 0
	for _, former := range formerDirs {
		for path, trace := range byPath {
			now, wasThere := Rebase(path, former, s.Dir)
			name, inside := Within(dir, now)
			if known, ok := traces[name]; wasThere && inside && filepath.IsLocal(name) && known.Lines == nil && (ok || noOthers) {
				traces[name] = Trace{known.Written, trace.Lines}
			}
		}
	}
	return traces
}

// touchedFiles gives traces by absolute path, and the directories that the session has been in.
func touchedFiles(s *Session) (traces map[string]Trace, dirs []string) {
	f, err := s.Open()
	if err != nil {
		return nil, nil
	}
	defer f.Close()
	traces = map[string]Trace{}
	note := func(path string, written bool, text string) {
		if !IsAbs(path) {
			path = Join(s.Dir, slashedFor(s.Dir, path))
		}
		trace := traces[path]
		trace.Written = trace.Written || written
		if lines := tellingLines(text); len(lines) > 0 {
			trace.Lines = lines
		}
		traces[strings.Clone(path)] = trace
	}
	wasIn := func(dir value) {
		if dir.text() != "" && dir.text() != s.Dir && !slices.Contains(dirs, dir.text()) {
			dirs = append(dirs, dir.kept())
		}
	}
	_ = Records(f, max(0, f.Size()-footprintWindow), f.Size(), func(line Line, r *Record) error {
		switch r.kind {
		case "file-history-snapshot", "file-history-delta":
			r.checkpoints(func(path, _ value) { note(path.text(), true, "") })
		case "relocated":
			wasIn(r.raw.get("relocatedCwd"))
		case "attachment":
			wasIn(r.attachment.get("snapshot.workingDirectory"))
		case "user":
			if read := r.toolResult.get("file"); read.isObject() {
				note(read.get("filePath").text(), false, read.get("content").text())
			}
		case "assistant":
			r.entries(line, func(e Entry) {
				for _, edit := range e.Edits() {
					note(e.EditedFile(), true, edit.New)
				}
				if path := e.ReadFile(); path != "" {
					note(path, false, "")
				}
			})
		}
		return nil
	})
	return traces, dirs
}

func tellingLines(text string) []string {
	var lines []string
	for line := range strings.Lines(text[:min(len(text), 4096)]) {
		if line = strings.TrimSpace(line); line != "" {
			lines = append(lines, line)
		}
	}
	slices.SortStableFunc(lines, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	// A part of the slice would keep the whole text alive.
	kept := make([]string, min(len(lines), linesPerTrace))
	for i := range kept {
		kept[i] = strings.Clone(lines[i])
	}
	return kept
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
