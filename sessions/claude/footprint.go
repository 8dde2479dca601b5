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
	enoughTraces    = 24
	linesPerTrace   = 8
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

// tracesOf is empty for a session that cannot be read: no evidence is the safe answer.
func tracesOf(s *sessions.Session, dir string) map[string]sessions.Trace {
	byPath, formerDirs := touchedFiles(s)
	traces := map[string]sessions.Trace{}
	for path, trace := range byPath {
		if name, inside := anypath.Within(dir, path); inside && filepath.IsLocal(name) {
			traces[name] = trace
		}
	}
	// A move leaves the model's own paths as they were, so after one they are below a former directory.
	noOthers := len(traces) == 0
	for _, former := range formerDirs {
		for path, trace := range byPath {
			now, wasThere := anypath.Rebase(path, former, s.Dir)
			name, inside := anypath.Within(dir, now)
			if known, ok := traces[name]; wasThere && inside && filepath.IsLocal(name) && known.Lines == nil && (ok || noOthers) {
				traces[name] = sessions.Trace{Written: known.Written, Lines: trace.Lines}
			}
		}
	}
	return traces
}

// touchedFiles gives traces by absolute path, and the directories that the session has been in.
func touchedFiles(s *sessions.Session) (traces map[string]sessions.Trace, dirs []string) {
	f, err := s.Open()
	if err != nil {
		return nil, nil
	}
	defer f.Close()
	traces = map[string]sessions.Trace{}
	note := func(path string, written bool, text string) {
		if !anypath.IsAbs(path) {
			path = anypath.Join(s.Dir, slashedFor(s.Dir, path))
		}
		trace := traces[path]
		trace.Written = trace.Written || written
		if lines := tellingLines(text); len(lines) > 0 {
			trace.Lines = lines
		}
		traces[strings.Clone(path)] = trace
	}
	wasIn := func(dir rawjson.Value) {
		if dir.Text() != "" && dir.Text() != s.Dir && !slices.Contains(dirs, dir.Text()) {
			dirs = append(dirs, dir.Kept())
		}
	}
	_ = Records(f, max(0, f.Size()-footprintWindow), f.Size(), func(line sessions.Line, r *Record) error {
		switch r.kind {
		case "file-history-snapshot", "file-history-delta":
			r.checkpoints(func(path, _ rawjson.Value) { note(path.Text(), true, "") })
		case "relocated":
			wasIn(r.raw.Get("relocatedCwd"))
		case "attachment":
			wasIn(r.attachment.Get("snapshot.workingDirectory"))
		case "user":
			if read := r.toolResult.Get("file"); read.IsObject() {
				note(read.Get("filePath").Text(), false, read.Get("content").Text())
			}
		case "assistant":
			r.messages(line, func(e sessions.Message) {
				for _, edit := range e.Call.Edits {
					note(e.Call.File, true, edit.New)
				}
				if e.Call.Action == sessions.ReadsFile && e.Call.File != "" {
					note(e.Call.File, false, "")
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
