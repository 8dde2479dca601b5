package claude

import (
	"cmp"
	"io"
	"slices"
	"strings"

	"ccs/internal/anypath"
	"ccs/internal/rawjson"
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

type replacement struct {
	start, end int
	with       string
}

// Write writes a line with its replacements.
func (s *Splicer) Write(w io.StringWriter, line string) error {
	s.line, s.replacements = line, s.replacements[:0]
	s.record.Each(line, s.splice)
	return s.flush(w)
}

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

// replace takes a substring of the line.
func (s *Splicer) replace(old rawjson.Value, with string) {
	start := rawjson.OffsetIn(s.line, old)
	s.replacements = append(s.replacements, replacement{start, start + len(old), with})
}

func (s *Splicer) splice(r *Record) {
	if s.NewID != "" && r.session.IsString() {
		s.replace(r.session, rawjson.Quote(s.NewID))
	}
	if s.Sidecar != "" && r.kind == "user" {
		s.repointToolResults(r)
	}
	if s.From == s.To {
		return
	}
	if string(r.cwd) != s.lastCwd {
		s.lastCwd, s.lastNewCwd = strings.Clone(string(r.cwd)), s.rebased(r.cwd)
	}
	if s.lastNewCwd != "" {
		s.replace(r.cwd, s.lastNewCwd)
	}
	switch r.kind {
	case "relocated":
		if s.Retract {
			s.rebase(r.raw.Get("relocatedCwd"))
		}
	case "file-history-snapshot", "file-history-delta":
		r.checkpoints(s.repointCheckpoint)
	}
}

// Rebase carries a path to the new directory, if it is in the old one. When a session moves into
// a subdirectory that it had already worked in, the paths there stay.
func (s Splice) Rebase(path string) (rebased string, inside bool) {
	if _, intoSubdir := anypath.Within(s.From, s.To); intoSubdir && !s.Renamed {
		if _, already := anypath.Within(s.To, path); already {
			return path, true
		}
	}
	return anypath.Rebase(path, s.From, s.To)
}

// rebased returns a path's replacement as JSON, or nothing if it stays.
func (s *Splicer) rebased(v rawjson.Value) string {
	if path, _ := s.Rebase(v.Text()); path != v.Text() {
		return rawjson.Quote(path)
	}
	return ""
}

func (s *Splicer) rebase(v rawjson.Value) {
	if with := s.rebased(v); with != "" {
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
			visit(tracked[start-1:start+len(path)+1], backup.Get("realParentDir"))
		}
	})
}

func (s *Splicer) repointCheckpoint(path, parent rawjson.Value) {
	name := path.Text()
	_, wasHere := anypath.Within(s.From, parent.Text())
	switch {
	case s.Renamed && (wasHere || parent == "" || anypath.IsAbs(name)):
		s.rebase(path)
		s.rebase(parent)
	case anypath.IsAbs(name) || name == "":
	case parent.Text() != "":
		s.replace(path, rawjson.Quote(anypath.Join(parent.Text(), anypath.Base(slashedFor(s.From, name)))))
	case s.From != "":
		s.replace(path, rawjson.Quote(anypath.Join(anypath.Join(s.From, s.Subdir), slashedFor(s.From, name))))
	}
}

func slashedFor(dir, relative string) string {
	if anypath.IsWindowsPath(dir) {
		return anypath.Slashed(relative)
	}
	return relative
}

func (s *Splicer) repointToolResults(r *Record) {
	r.persistedPaths(func(raw rawjson.Value, path string) {
		owner, name := ToolResultAt(path)
		if now := anypath.Join(s.Sidecar, ToolResultsDir+"/"+name); name != "" && now != path && (s.NewID != "" || owner.ID == s.Owner) {
			quoted := rawjson.Quote(now)
			s.replace(raw, quoted[1:len(quoted)-1])
		}
	})
}

// persistedPaths visits the paths of a record's persisted outputs, each as it stands inside its JSON string.
func (r *Record) persistedPaths(visit func(raw rawjson.Value, path string)) {
	if !strings.Contains(string(r.message), persistedTag[1:len(persistedTag)-1]) {
		return
	}
	inText := func(text rawjson.Value) {
		decoded := persistedPathIn(text.Text())
		_, rest, _ := strings.Cut(string(text), persistedPrefix)
		if raw := rest[:escapedLineLength(rest)]; decoded != "" && raw != "" {
			visit(rawjson.Value(raw), decoded)
		}
	}
	eachBlock(r.message.Get("content"), func(b block) {
		if b.kind == "tool_result" {
			eachBlock(b.content, func(part block) { inText(part.text) })
		}
	})
	if path := r.toolResult.Get("persistedOutputPath"); path.Text() != "" {
		visit(path[1:len(path)-1], path.Text())
	}
}

// escapedLineLength measures JSON string content up to its first line feed or its closing quote.
func escapedLineLength(content string) int {
	for i := 0; i < len(content); i++ {
		switch {
		case content[i] == '"', strings.HasPrefix(content[i:], `\n`):
			return i
		case content[i] == '\\':
			i++
		}
	}
	return 0
}

// ToolResultAt reads a recorded path as a file in some session's tool-results folder.
// The name is empty if it is not one. The data dir may have been elsewhere at the time.
func ToolResultAt(path string) (owner Place, name string) {
	parts := anypath.Parts(path)
	if len(parts) < 4 {
		return Place{}, ""
	}
	parts = parts[len(parts)-4:]
	if !IsName(parts[0]) || !IsID(parts[1]) || parts[2] != ToolResultsDir || !IsName(parts[3]) {
		return Place{}, ""
	}
	return Place{Folder: parts[0], ID: parts[1]}, parts[3]
}
