package claude

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"ccs/internal/anypath"
	"ccs/internal/rawjson"
	"ccs/sessions"
)

const (
	// A footprint comes from the end of a transcript, which is closest to how the files are now.
	footprintWindow = 16 << 20
	// Older sessions are not read once this many written files are known.
	enoughTraces = 24
	// A trace has so many lines, taken from so many bytes at the start of a text.
	linesPerTrace, bytesPerTrace = 8, 4096
)

// FootprintIn gathers the footprint in dir of a list of sessions, newest first, until it has enough.
func FootprintIn(dir string, list []*sessions.Session) sessions.Footprint {
	all := sessions.Footprint{Files: map[string]sessions.Trace{}}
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

// tracesOf gives the traces of the files in dir that a session touched, by their paths relative to dir.
// It is empty for a session that cannot be read: no evidence is the safe answer.
func tracesOf(s *sessions.Session, dir string) map[string]sessions.Trace {
	byPath, formerDirs := touchedFiles(s)
	traces := map[string]sessions.Trace{}
	for path, trace := range byPath {
		if name, inside := localName(dir, path); inside {
			traces[name] = trace
		}
	}
	// A move leaves the paths in tool calls as they were, so after one they are below a former directory.
	// Those supply the lines that a trace lacks. They add files only if none was found above.
	foundNone := len(traces) == 0
	for _, former := range formerDirs {
		for path, trace := range byPath {
			moved, wasThere := anypath.Rebase(path, former, s.Dir)
			name, inside := localName(dir, moved)
			if !wasThere || !inside {
				continue
			}
			known, isKnown := traces[name]
			if known.Lines == nil && (isKnown || foundNone) {
				traces[name] = sessions.Trace{Written: known.Written, Lines: trace.Lines}
			}
		}
	}
	return traces
}

// localName makes a path relative to dir, and reports whether it names something below dir.
func localName(dir, path string) (name string, inside bool) {
	name, inside = anypath.Within(dir, path)
	return name, inside && filepath.IsLocal(name)
}

// touchedFiles gives a session's traces by absolute path, and the other directories that it has been in.
func touchedFiles(s *sessions.Session) (traces map[string]sessions.Trace, formerDirs []string) {
	f, err := s.Open()
	if err != nil {
		return nil, nil
	}
	defer f.Close()
	t := tracer{dir: s.Dir, traces: map[string]sessions.Trace{}}
	_ = Records(f, max(0, f.Size()-footprintWindow), f.Size(), t.visit) // What was read before an error still counts.
	return t.traces, t.formerDirs
}

// tracer collects the files and directories that a session's records name.
type tracer struct {
	dir        string
	traces     map[string]sessions.Trace
	formerDirs []string
}

func (t *tracer) visit(line sessions.Line, r *Record) error {
	switch r.kind {
	case "file-history-snapshot", "file-history-delta":
		r.checkpoints(func(path, _ rawjson.Value) { t.addFile(path.Text(), sessions.Trace{Written: true}) })
	case "relocated":
		t.addDir(r.raw.Get("relocatedCwd").Text())
	case "attachment":
		t.addDir(r.attachment.Get("snapshot.workingDirectory").Text())
	case "user":
		if read := r.toolResult.Get("file"); read.IsObject() {
			t.addFile(read.Get("filePath").Text(), sessions.Trace{Lines: longestLines(read.Get("content").Text())})
		}
	case "assistant":
		r.messages(line, func(m sessions.Message) {
			for _, edit := range m.Call.Edits {
				t.addFile(m.Call.File, sessions.Trace{Written: true, Lines: longestLines(edit.New)})
			}
			if m.Call.Action == sessions.ReadsFile && m.Call.File != "" {
				t.addFile(m.Call.File, sessions.Trace{})
			}
		})
	}
	return nil
}

// addFile merges a newer trace of a file into what is known of it.
func (t *tracer) addFile(path string, newer sessions.Trace) {
	if !anypath.IsAbs(path) {
		path = anypath.Join(t.dir, slashedFor(t.dir, path))
	}
	trace := t.traces[path]
	trace.Written = trace.Written || newer.Written
	if len(newer.Lines) > 0 {
		trace.Lines = newer.Lines
	}
	t.traces[strings.Clone(path)] = trace
}

func (t *tracer) addDir(dir string) {
	if dir != "" && dir != t.dir && !slices.Contains(t.formerDirs, dir) {
		t.formerDirs = append(t.formerDirs, strings.Clone(dir))
	}
}

// longestLines copies the longest lines from the start of a text. Those are the least likely to be in another file by chance.
func longestLines(content string) []string {
	var lines []string
	for line := range strings.Lines(content[:min(len(content), bytesPerTrace)]) {
		if trimmed := strings.TrimSpace(line); trimmed != "" {
			lines = append(lines, trimmed)
		}
	}
	slices.SortStableFunc(lines, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	// A part of the slice would keep the whole text in memory.
	longest := make([]string, min(len(lines), linesPerTrace))
	for i := range longest {
		longest[i] = strings.Clone(lines[i])
	}
	return longest
}
