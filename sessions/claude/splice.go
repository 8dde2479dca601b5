package claude

import (
	"bytes"
	"cmp"
	"io"
	"slices"
	"strings"

	"ccs/internal/anypath"
	"ccs/internal/rawjson"
	"ccs/internal/text"
)

// Splice says which values to replace in a transcript's lines. Every other byte stays as it is.
type Splice struct {
	// From and To are the old and the new directory. Subdirectories keep their tail.
	From string `json:"from,omitempty"`
	To   string `json:"to,omitempty"`
	// Subdir is the session's own directory below From, when a whole project moves.
	Subdir string `json:"subdir,omitempty"`
	// Renamed says that To is the folder that used to be From, so /rewind may write there.
	// Otherwise checkpoints are pinned to the old directory.
	Renamed bool `json:"renamed,omitempty"`
	// Retract also replaces the directory in relocated records, for lines that are carried back.
	Retract bool `json:"retract,omitempty"`
	// NewID replaces the session's id.
	NewID string `json:"newId,omitempty"`
	// Owner is the session whose tool results are now in the folder Sidecar.
	// With NewID, that folder has all the tool results that the lines name.
	Owner   string `json:"owner,omitempty"`
	Sidecar string `json:"-"`
	// Slimming, if set, cuts images and tool output from a fork.
	Slimming *Slimming `json:"-"`
}

// Back is the splice for lines that were added after this one, and go back with an undo.
func (s Splice) Back() Splice {
	return Splice{From: s.To, To: s.From, Subdir: s.Subdir, Retract: true, Owner: s.Owner}
}

// Splicer applies a Splice to one line after another.
type Splicer struct {
	Splice
	record       Record
	line         string
	replacements []replacement
	// Nearly every line has the same cwd as the one before it.
	lastCwd, lastNewCwd string
}

// replacement puts a text in place of line[start:end].
type replacement struct {
	start, end int
	with       string
}

// Write writes a line with its replacements.
func (s *Splicer) Write(w io.StringWriter, line string) error {
	s.startLine(line)
	s.record.Each(line, s.splice)
	return s.flush(w)
}

// Into returns a line with its replacements, in place of what the buffer held. It is valid until the buffer is used again.
func (s *Splicer) Into(buffer *bytes.Buffer, line string) string {
	s.startLine(line)
	s.record.Each(line, s.splice)
	// A buffer that grew step by step would take up to three times the length of a long line.
	size := len(line)
	for _, r := range s.replacements {
		size += len(r.with)
	}
	buffer.Reset()
	buffer.Grow(size)
	_ = s.flush(buffer) // Writing to a buffer cannot fail.
	return text.View(buffer.Bytes())
}

// startLine forgets the last line and its replacements.
func (s *Splicer) startLine(line string) {
	s.line = line
	s.replacements = s.replacements[:0]
}

// flush writes the line with its replacements. Of two that overlap, only the first applies.
func (s *Splicer) flush(w io.StringWriter) error {
	line := s.line
	slices.SortFunc(s.replacements, func(a, b replacement) int { return cmp.Compare(a.start, b.start) })
	done := 0
	for _, r := range s.replacements {
		if r.start < done {
			continue
		}
		if _, err := w.WriteString(line[done:r.start]); err != nil {
			return err
		}
		if _, err := w.WriteString(r.with); err != nil {
			return err
		}
		done = r.end
	}
	_, err := w.WriteString(line[done:])
	return err
}

// replace plans to replace old, which must be a substring that shares the line's memory.
func (s *Splicer) replace(old rawjson.Value, with string) {
	start := rawjson.OffsetIn(s.line, old)
	s.replacements = append(s.replacements, replacement{start: start, end: start + len(old), with: with})
}

// splice plans the replacements in one record.
func (s *Splicer) splice(r *Record) {
	if s.NewID != "" && r.session.IsString() {
		s.replace(r.session, rawjson.Quote(s.NewID))
	}
	if s.NewID != "" && r.kind == "continued-in" {
		// It was the original that went on elsewhere, and the copy must not be hidden for that.
		if successor := r.raw.Get("continuedInSessionId"); successor.IsString() {
			s.replace(successor, `""`)
		}
	}
	if s.Sidecar != "" && r.kind == "user" {
		s.repointToolResults(r)
	}
	if s.Slimming != nil {
		s.applyEdit(r, s.Slimming.edits[r.UUID()])
	}
	if s.From == s.To {
		return
	}
	if string(r.cwd) != s.lastCwd {
		s.lastCwd = strings.Clone(string(r.cwd))
		s.lastNewCwd = s.rebasedJSON(r.cwd)
	}
	if s.lastNewCwd != "" {
		s.replace(r.cwd, s.lastNewCwd)
	}
	switch r.kind {
	case "relocated":
		if s.Retract {
			s.replacePath(r.raw.Get("relocatedCwd"))
		}
	case "file-history-snapshot", "file-history-delta":
		r.checkpoints(s.repointCheckpoint)
	}
}

// Rebase carries a path to the new directory, if it is in the old one. When a session moves into
// a subdirectory that it had already worked in, the paths there stay.
func (s Splice) Rebase(path string) (rebased string, inside bool) {
	if _, intoSubdir := anypath.Within(s.From, s.To); intoSubdir && !s.Renamed {
		if anypath.Contains(s.To, path) {
			return path, true
		}
	}
	return anypath.Rebase(path, s.From, s.To)
}

// rebasedJSON returns a path's replacement as JSON, or nothing if it stays.
func (s *Splicer) rebasedJSON(v rawjson.Value) string {
	if path, _ := s.Rebase(v.Text()); path != v.Text() {
		return rawjson.Quote(path)
	}
	return ""
}

// replacePath plans to carry a path to the new directory, if it is in the old one.
func (s *Splicer) replacePath(v rawjson.Value) {
	if with := s.rebasedJSON(v); with != "" {
		s.replace(v, with)
	}
}

// checkpoints visits each file that /rewind would write: its path, and its real parent directory.
func (r *Record) checkpoints(visit func(path, parent rawjson.Value)) {
	if path := r.raw.Get("trackingPath"); path.IsString() {
		visit(path, r.raw.Get("backup.realParentDir"))
	}
	tracked := r.raw.Get("snapshot.trackedFileBackups")
	tracked.Members(func(path string, backup rawjson.Value) {
		if path != "" {
			start := rawjson.OffsetIn(string(tracked), rawjson.Value(path))
			quotedPath := tracked[start-1 : start+len(path)+1]
			visit(quotedPath, backup.Get("realParentDir"))
		}
	})
}

// repointCheckpoint lets a checkpoint follow a renamed directory. In any other move, it makes a relative path
// absolute, so that /rewind cannot overwrite a file of the same name in the new directory.
func (s *Splicer) repointCheckpoint(path, parent rawjson.Value) {
	name := path.Text()
	wasHere := anypath.Contains(s.From, parent.Text())
	switch {
	case s.Renamed && (wasHere || parent == "" || anypath.IsAbs(name)):
		s.replacePath(path)
		s.replacePath(parent)
	case anypath.IsAbs(name) || name == "":
		// It does not depend on the session's directory.
	case parent.Text() != "":
		base := anypath.Base(slashedFor(s.From, name))
		s.replace(path, rawjson.Quote(anypath.Join(parent.Text(), base)))
	case s.From != "":
		oldDir := anypath.Join(s.From, s.Subdir)
		s.replace(path, rawjson.Quote(anypath.Join(oldDir, slashedFor(s.From, name))))
	}
}

// slashedFor gives a path that is relative to dir forward slashes. Outside Windows, a backslash is part of a name.
func slashedFor(dir, relative string) string {
	if anypath.IsWindowsPath(dir) {
		return anypath.Slashed(relative)
	}
	return relative
}

// repointToolResults rewrites the paths of saved tool outputs that are now in the new sidecar folder.
// A move takes along only the session's own outputs. A fork gets a copy of every output that its lines name.
func (s *Splicer) repointToolResults(r *Record) {
	r.persistedPaths(func(raw rawjson.Value, path string) {
		owner, name := ToolResultAt(path)
		isFork := s.NewID != ""
		isInNewSidecar := isFork || owner.ID == s.Owner
		newPath := anypath.Join(s.Sidecar, ToolResultsDir+"/"+name)
		if name != "" && isInNewSidecar && newPath != path {
			quoted := rawjson.Quote(newPath)
			s.replace(raw, quoted[1:len(quoted)-1])
		}
	})
}
