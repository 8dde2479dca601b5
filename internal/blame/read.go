package blame

import (
	"context"
	"path"
	"slices"
	"strings"

	"ccs/internal/anypath"
	"ccs/sessions"
)

// editReader turns a session's edits into fingerprints.
type editReader struct {
	session *sessions.Session
	result  sessionEdits
	// opened has the transcripts in which lines were looked up, by their names in the session's Files.
	opened map[string]sessions.Transcript
	line   bareLine
}

func readEdits(ctx context.Context, session *sessions.Session) (sessionEdits, error) {
	r := editReader{session: session, opened: map[string]sessions.Transcript{}}
	r.result.revision = session.Revision
	err := session.Writings(func(call sessions.FileEdit) error {
		if !call.Rewound {
			r.addCall(call)
		}
		return ctx.Err()
	})
	if err == nil {
		err = r.dropQuotations()
	}
	for _, transcript := range r.opened {
		_ = transcript.Close() // It was only read.
	}
	return r.result, err
}

func (r *editReader) addCall(call sessions.FileEdit) {
	common := edit{turn: call.Turn, transcript: call.Transcript, offset: call.Offset, bySubagent: call.FromSubagent}
	if !call.Time.IsZero() {
		common.time = call.Time.UnixMilli()
	}
	provenance, hasProvenance := r.session.Format.(sessions.Provenance)
	if hasProvenance {
		common.inherited = provenance.IsInherited(r.lineAt(call.Transcript, call.Offset))
	}
	heir, isHeir := r.session.Format.(sessions.Heir)
	if isHeir && call.Transcript == "" && call.Offset < heir.InheritedBytes(r.session.Facts) {
		common.inherited = true
	}
	for _, document := range heredocsIn(call.Command) {
		e := common
		e.byShell = true
		e.mayCarry = !document.appends
		r.add(e, document.path, nil, r.fingerprintsOf(document.content, false))
	}
	if call.Draft != "" && call.Transcript == "" {
		e := common
		e.isDraft = true
		r.add(e, "", nil, r.fingerprintsOf(codeIn(call.Draft), false))
	}
	isFragment := call.Form == sessions.ReplacesText
	for _, change := range call.Edits {
		e := common
		if call.Form == sessions.WritesWhole && !call.Created && hasProvenance {
			change.Old = provenance.Overwritten(r.lineAt(call.Transcript, call.ResultOffset))
		}
		e.mayCarry = !isFragment && !call.Created && change.Old == ""
		r.add(e, call.File, r.fingerprintsOf(change.Old, false), r.fingerprintsOf(change.New, isFragment && change.Old != ""))
	}
}

// lineAt is empty for a line that cannot be read again. The edit then only lacks a detail.
func (r *editReader) lineAt(name string, offset int64) string {
	transcript, isOpen := r.opened[name]
	if !isOpen {
		var err error
		transcript, err = r.session.OpenFile(name)
		if err != nil {
			return ""
		}
		r.opened[name] = transcript
	}
	reader := sessions.LineReader{File: transcript.File}
	line, _ := reader.At(offset)
	return line
}

// fingerprintsOf leaves out the lines of which nothing is left. A fragment may start and end inside a line of its file.
func (r *editReader) fingerprintsOf(content string, isFragment bool) (list []fingerprint) {
	isFirst := true
	for line := range strings.Lines(content) {
		f := r.line.fingerprintOf(line)
		if isFragment && isFirst && line[0] != '\t' && !strings.HasPrefix(line, "  ") {
			f |= openStart
		}
		if isFragment && !strings.HasSuffix(line, "\n") {
			f |= openEnd
		}
		if f.length() > 0 {
			list = append(list, f)
		}
		isFirst = false
	}
	return list
}

func (r *editReader) add(e edit, file string, before, after []fingerprint) {
	written, removed := difference(before, after)
	if len(written) == 0 && len(removed) == 0 {
		return
	}
	e.written = pack(written)
	e.removed = pack(removed)
	if !anypath.IsAbs(file) {
		file = r.session.Dir + "/" + file
	}
	if anypath.IsWindowsPath(file) {
		file = anypath.Slashed(file)
	}
	file = path.Clean(file)
	e.path = slices.Index(r.result.paths, file)
	if e.path < 0 {
		e.path = len(r.result.paths)
		r.result.paths = append(r.result.paths, strings.Clone(file))
	}
	r.result.edits = append(r.result.edits, e)
}

// difference returns the lines that an edit brought and the telling ones that it took out, without those that it carried along.
func difference(before, after []fingerprint) (written, removed []fingerprint) {
	for len(before) > 0 && len(after) > 0 && before[0].key() == after[0].key() {
		before, after = before[1:], after[1:]
	}
	for len(before) > 0 && len(after) > 0 && before[len(before)-1].key() == after[len(after)-1].key() {
		before, after = before[:len(before)-1], after[:len(after)-1]
	}
	unmatched := make(map[fingerprint]int, len(before))
	for _, f := range before {
		unmatched[f.key()]++
	}
	// Braces and the like are kept only in a stretch that has a new telling line, since they are found only beside one.
	var stretch []fingerprint
	endStretch := func() {
		if slices.ContainsFunc(stretch, func(f fingerprint) bool { return f.has(telling) }) {
			written = append(written, stretch...)
		}
		stretch = stretch[:0]
	}
	for _, f := range after {
		if f.has(telling) && unmatched[f.key()] > 0 {
			unmatched[f.key()]--
			endStretch()
		} else {
			stretch = append(stretch, f)
		}
	}
	endStretch()
	for _, f := range before {
		if f.has(telling) && unmatched[f.key()] > 0 {
			unmatched[f.key()]--
			removed = append(removed, f.key())
		}
	}
	return written, removed
}
