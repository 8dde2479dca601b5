package secrets

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"ccs/internal/archive"
	"ccs/internal/catalog"
	"ccs/internal/disk"
	"ccs/internal/scrub"
	"ccs/internal/text"
	"ccs/sessions"
	"ccs/sessions/claude"
)

// target is one session in a scan.
type target struct {
	*sessions.Session
	// position is the session's in the snapshot.
	position int
	scanned  scannedSession
	// problem is the first failure to read one of its files.
	problem error
	// memory has the files of the project's memory, if this is its latest session.
	memory []scannedFile
	// manifest is loaded when it is first needed.
	manifest *archive.Manifest
}

// keyPrime mixes several numbers into one key.
const keyPrime = 0x100000001b3

// filesKey changes with any of the files that listFiles gives.
func (s *Scan) filesKey(t *target) uint64 {
	_, promptsVersion := s.snapshot.Prompts(s.home, t.ID)
	key := (t.Revision+t.SummaryKey)*keyPrime + promptsVersion + s.elsewhereKey(t)
	for _, slug := range t.Facts.Plans {
		key = key*keyPrime + s.planVersion(t, slug)
	}
	return key | 1 // 0 is for a session that has not been read.
}

func (s *Scan) planVersion(t *target, slug string) uint64 {
	return text.Hash(fmt.Sprint(slug, disk.StampOf(s.home.Path(claude.PlanFile(slug))), t.SavedKey))
}

// listFiles lists a session's files as they are now, with nothing found in them yet.
func (s *Scan) listFiles(t *target) (files []scannedFile, err error) {
	marks := s.snapshot.Marks(t.position)
	for _, name := range slices.Sorted(maps.Keys(marks)) {
		files = append(files, scannedFile{fileIdentity: fileIdentity{part: partOf(t.Session, name), name: name}, mark: marks[name]})
	}
	for _, slug := range t.Facts.Plans {
		files = append(files, scannedFile{fileIdentity: fileIdentity{part: Plan, name: slug}, mark: versioned(s.planVersion(t, slug))})
	}
	if _, version := s.snapshot.Prompts(s.home, t.ID); version != 0 {
		files = append(files, scannedFile{fileIdentity: fileIdentity{part: Prompts}, mark: versioned(version)})
	}
	elsewhere, err := s.listElsewhere(t)
	return slices.Concat(files, elsewhere), err // Unlike append, this leaves no spare room in each of many lists.
}

func partOf(s *sessions.Session, name string) Part {
	if name == "" {
		return Transcript
	}
	switch role := s.Format.Role(name); {
	case role.HasMessages():
		return Subagent
	case role == sessions.SavedOutput:
		return ToolOutput
	}
	return OtherFile
}

// open opens a file, and gives its path in the data dir.
func (s *Scan) open(t *target, f *scannedFile) (opened sessions.File, path string, err error) {
	path = f.name
	switch {
	case f.storage == inDataDir:
		opened, err = s.home.Open(path)
	case f.storage == inArchive:
		opened, err = s.openSaved(t, f)
	case f.part == Prompts:
		source, _ := s.snapshot.Prompts(s.home, t.ID)
		path = t.Transcript()
		opened, err = source.Open(path)
	case f.part == Plan:
		path = claude.PlanFile(f.name)
		opened, err = t.Source.Open(path)
	case f.storage == inSession:
		path = t.PathOf(f.name)
		opened, err = t.Source.Open(path)
	}
	return opened, path, err
}

// readFile opens a file for a reader, and runs the reader from an offset. A file that is gone holds nothing.
func (s *Scan) readFile(ctx context.Context, t *target, f *scannedFile, from int64, r *fileReader) (next int64, err error) {
	r.ctx = ctx
	r.holdsRecords = f.part.holdsRecords() || f.part == EarlierVersion && claude.HoldsRecords(f.name)
	r.file, r.name, err = s.open(t, f)
	if disk.IsMissing(err) || errors.Is(err, disk.ErrNotRegular) {
		return from, nil
	}
	if err != nil {
		return from, err
	}
	defer r.file.Close()
	return r.read(from)
}

// continuePass takes a pass over a file on from where it stopped.
func (s *Scan) continuePass(ctx context.Context, t *target, f *scannedFile, p *pass, r *fileReader) error {
	// What was found past that point was in a line that was still being written.
	findings := slices.DeleteFunc(slices.Clone(p.findings), func(known finding) bool { return known.offset >= p.read })
	positions := map[string]int{}
	for i, known := range findings {
		positions[known.hash] = i
	}
	// The times are read afterwards, so that no line is in memory twice.
	var toTime []place
	r.visit = func(m match) error {
		hash := Hash(m.value)
		i, isKnown := positions[hash]
		if !isKnown {
			i = len(findings)
			positions[hash] = i
			findings = append(findings, finding{
				hash: hash, kind: strings.Clone(m.Kind), preview: preview(m.value),
				offset: m.offset, mayEcho: mayEcho(m.value), guessable: scrub.IsGuessable(m.value),
			})
		}
		if m.Sure && !findings[i].sure {
			findings[i].sure = true
			findings[i].kind = strings.Clone(m.Kind)
		}
		at := place{finding: i, offset: m.offset, end: m.end}
		if r.holdsRecords && (toTime == nil || toTime[len(toTime)-1] != at) {
			toTime = append(toTime, at)
		}
		return nil
	}
	next, err := s.readFile(ctx, t, f, p.read, r)
	err = errors.Join(err, s.addTimes(t, f, findings, toTime))
	p.findings = findings
	if err == nil {
		p.read = next
	}
	return err
}

// place is a line that holds one of a pass's findings.
type place struct {
	finding     int
	offset, end int64
}

// addTimes dates findings by the lines that hold them, which are in order.
func (s *Scan) addTimes(t *target, f *scannedFile, findings []finding, places []place) error {
	if len(places) == 0 {
		return nil
	}
	opened, _, err := s.open(t, f)
	if err != nil {
		return err
	}
	defer opened.Close()
	var at int64
	for i, line := range places {
		if i == 0 || line.offset != places[i-1].offset {
			at = timeOfLine(t.Format, opened, line)
		}
		findings[line.finding].seenAt(at)
	}
	return nil
}

func (f *finding) seenAt(at int64) {
	if at != 0 && (f.first == 0 || at < f.first) {
		f.first = at
	}
	f.last = max(f.last, at)
}

// timeOfLine is in Unix milliseconds, and 0 for a line that has no message with a time.
func timeOfLine(format sessions.Format, file sessions.File, line place) (at int64) {
	_ = format.Messages(file, line.offset, line.end, sessions.ReadOptions{OnlyText: true}, func(message sessions.Message) error {
		if !message.Time.IsZero() {
			at = message.Time.UnixMilli()
		}
		return sessions.ErrStop
	})
	return at
}

// applyRules brings the first pass over a session up to date, reading only what is new.
func (s *Scan) applyRules(ctx context.Context, t *target, filesKey uint64) {
	earlier := map[fileIdentity]scannedFile{}
	for _, f := range t.scanned.files {
		earlier[f.fileIdentity] = f
	}
	files, err := s.listFiles(t)
	if err != nil {
		t.fail(err)
		filesKey = 0
	}
	reader := &fileReader{find: byRules}
	for i := range files {
		f := &files[i]
		old, wasRead := earlier[f.fileIdentity]
		if wasRead && old.mark == f.mark {
			*f = old
			continue
		}
		if wasRead && f.mark.Continues(old.mark) {
			f.rules = old.rules
			f.echoes = old.echoes
		}
		if err := s.continuePass(ctx, t, f, &f.rules, reader); err != nil {
			t.fail(err)
			f.mark = catalog.Mark{Version: catalog.FileVersion{ReadFailed: true}}
			filesKey = 0
		}
	}
	t.scanned.files = files
	t.scanned.filesKey = filesKey
	t.manifest = nil // Those of all sessions together would take much memory.
}

func (t *target) fail(err error) {
	if t.problem == nil {
		t.problem = err
	}
}
