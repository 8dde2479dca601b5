package catalog

import (
	"cmp"
	"errors"
	"slices"

	"ccs/sessions"
)

// scan is the result of reading what changed in a session.
type scan struct {
	entry *entry
	// details is what the new lines add to the usage, messages and captions tables.
	details sessions.Details
	// base is the entry that this one continues, or nil if every file was read from its start.
	base   *entry
	opened sessionFiles
}

var errRewritten = errors.New("a file was rewritten")

// mustRetry is the version of an entry that the next refresh has to read again.
const mustRetry = 0

// scanSession reads a session's files. If it has an old entry and its files only grew, it reads just the new lines.
func scanSession(key entryKey, opened sessionFiles, old *entry) scan {
	if old != nil && old.problem == "" {
		continued := *old
		continued.facts.Plans = slices.Clone(old.facts.Plans)
		continued.facts.Shipped = old.facts.Shipped.Clone()
		continued.spend = slices.Clone(old.spend)
		s := scan{entry: &continued, base: old, opened: opened}
		if err := s.read(); err == nil {
			return s
		}
	}
	s := scan{entry: &entry{key: key}, opened: opened}
	_ = s.read() // Without a base, a failure becomes the entry's problem.
	return s
}

// read brings the entry from its old files to the opened ones. An error means that the base cannot be continued.
func (s *scan) read() error {
	e := s.entry
	old := e.files
	e.version = s.opened.version
	e.files = s.opened.files
	e.files.marks = slices.Clone(e.files.marks)
	e.onDisk = s.opened.onDisk
	e.revision = e.files.revision()
	agent := e.key.agent()
	session := &sessions.Session{ID: e.key.id, Folder: s.opened.folder, Format: agent.format, Files: e.files.names, Source: s.opened.source}

	var err error
	s.details, err = readNewLines(agent, session, "", old.transcript, &e.files.transcript, &e.facts)
	if err != nil {
		if s.base != nil {
			return err
		}
		s.noteProblem(err)
	}
	s.readEnding(session)
	e.fileTitle = agent.titleInSideFiles(session)
	return s.readSideTranscripts(session, old)
}

// hasUsage reports whether one of a session's side files can record what was spent.
func hasUsage(session *sessions.Session, name string) bool {
	role := session.Format.Role(name)
	return role.HasMessages() || role == sessions.CallLog
}

// sideFileState is where the previous read of a side file stopped.
type sideFileState struct {
	mark Mark
	sideReader
}

// readSideTranscripts adds the usage of the session's subagents and side calls.
// It returns errRewritten if one of their files has lost lines, or is gone.
func (s *scan) readSideTranscripts(session *sessions.Session, old fileSet) error {
	e := s.entry
	oldStates := map[string]sideFileState{}
	for i, name := range old.names {
		if !hasUsage(session, name) {
			continue
		}
		if len(oldStates) == len(e.sideReaders) {
			return errRewritten // The previous read gave up before this file.
		}
		oldStates[name] = sideFileState{mark: old.marks[i], sideReader: e.sideReaders[len(oldStates)]}
	}
	e.sideReaders = nil
	usageByFile := [][]sessions.Usage{s.details.Usage}
	for i, name := range e.files.names {
		if !hasUsage(session, name) {
			continue
		}
		state := oldStates[name]
		delete(oldStates, name)
		facts := sessions.Facts{Read: state.mark.Read, Checksum: state.mark.checksum, LastReply: state.lastReply}
		facts.Model, facts.ReaderState = state.model, state.state
		facts.Shipped.Awaited = e.facts.Shipped.Awaited
		details, err := readNewLines(e.key.agent(), session, name, state.mark, &e.files.marks[i], &facts)
		reader := sideReader{lastReply: facts.LastReply}
		if !e.key.origin.isClaudes() {
			reader.model, reader.state = facts.Model, facts.ReaderState
		}
		e.sideReaders = append(e.sideReaders, reader)
		e.facts.Shipped.AddSubagent(name, facts.Shipped)
		if errors.Is(err, errRewritten) || errors.Is(err, sessions.ErrReadAgain) {
			return err
		}
		for j := range details.Usage {
			details.Usage[j].Active = 0 // A subagent works within its parent's time.
		}
		usageByFile = append(usageByFile, details.Usage)
		if e.dir() == "" {
			e.hintedDir = facts.Dir()
		}
	}
	if len(usageByFile) > 1 {
		s.details.Usage = slices.Concat(usageByFile...)
	}
	if len(oldStates) > 0 {
		return errRewritten
	}
	return nil
}

func (s *scan) noteProblem(err error) {
	e := s.entry
	e.problem = err.Error()
	var tooLong *sessions.LineTooLongError
	if errors.As(err, &tooLong) {
		return
	}
	// Any other failure may pass. The next refresh tries again, and the new revision then has the session indexed.
	e.version = mustRetry
	e.files.transcript.Version.ReadFailed = true
	e.files.transcript.epoch = 0
	e.revision = e.files.revision()
}

// readNewLines reads one of a session's files on from its old mark. It updates the facts, and completes the new mark.
func readNewLines(agent *agent, s *sessions.Session, name string, old Mark, now *Mark, facts *sessions.Facts) (sessions.Details, error) {
	if old.Version == now.Version {
		*now = old
		return sessions.Details{}, nil
	}
	if !now.Version.exists() {
		return sessions.Details{}, errRewritten
	}
	f, err := s.Source.Open(s.PathOf(name))
	if err != nil {
		return sessions.Details{}, err
	}
	defer f.Close()
	if old.Version.exists() && !onlyGrew(f, old, now.Version) {
		return sessions.Details{}, errRewritten
	}
	read := agent.readFacts
	if s.Format.Role(name) == sessions.CallLog {
		read = agent.readCallLog
	}
	details, err := read(facts, f)
	now.Read = facts.Read
	now.checksum = facts.Checksum
	now.epoch = cmp.Or(old.epoch, hashOfStamp(now.Version.Stamp)+now.Version.ContentKey)
	// A file from the archive marks a damaged stretch and reads on, so it is asked afterwards.
	if saved, ok := f.(interface{ Damage() error }); ok && err == nil {
		err = saved.Damage()
	}
	return details, err
}

// onlyGrew reports whether f is the file that was read up to a mark, and still starts with those bytes.
func onlyGrew(f sessions.File, old Mark, now FileVersion) bool {
	sameFile := old.Version.Stamp.Inode == now.Stamp.Inode && old.Version.ContentKey == now.ContentKey
	return sameFile && sessions.Mark{Stamp: old.Version.Stamp, Read: old.Read, Checksum: old.checksum}.StillStarts(f)
}
