package catalog

import (
	"cmp"
	"errors"
	"slices"

	"ccs/internal/disk"
	"ccs/internal/text"
	"ccs/sessions"
	"ccs/sessions/claude"
)

// scan is the result of reading what changed in a session.
type scan struct {
	*entry
	claude.Details
	// base is the entry that this one continues, or nil if every file was read from its start.
	base   *entry
	source sessions.Source
}

var errRewritten = errors.New("a file was rewritten")

// read takes in only the appended lines where it can.
func (j job) read(source sessions.Source) scan {
	if j.old != nil && j.old.problem == "" {
		if s, err := j.readFrom(source, j.old); err == nil {
			return s
		}
	}
	s, _ := j.readFrom(source, nil)
	return s
}

func (j job) readFrom(source sessions.Source, base *entry) (scan, error) {
	s := scan{entry: &entry{place: j.place}, base: base, source: source}
	before := map[string]mark{}
	if base != nil {
		*s.entry = *base
		s.facts.Plans, s.spend = slices.Clone(base.facts.Plans), slices.Clone(base.spend)
		for i, name := range base.names {
			if isAgentTranscript(name) {
				before[name] = base.marks[i]
			}
		}
	}
	oldTranscript := s.transcript
	s.fileSet, s.live, s.comparedWith, s.fileTitle = j.files, j.live, j.comparedWith, ""
	s.marks = slices.Clone(s.marks)
	s.revision = s.hash()

	var err error
	s.Details, err = advance(source, j.place.Transcript(), oldTranscript, &s.transcript, &s.facts)
	if err != nil && base != nil {
		return s, err
	}
	s.noteProblem(err)
	for i, name := range s.names {
		if name == j.place.ID+"/"+claude.TitleFile {
			s.fileTitle = claude.ReadTitleFile(source, j.place.InFolder(name))
		}
		if !isAgentTranscript(name) {
			continue
		}
		facts := sessions.Facts{Read: before[name].Read, Checksum: before[name].Checksum}
		details, err := advance(source, j.place.InFolder(name), before[name], &s.marks[i], &facts)
		if errors.Is(err, errRewritten) {
			return s, err
		}
		delete(before, name)
		for _, u := range details.Usage {
			u.Active = 0 // A subagent works within its parent's time.
			s.Usage = append(s.Usage, u)
		}
		if s.facts.Dir() == "" && s.hintedDir == "" {
			s.hintedDir = facts.Dir()
		}
	}
	if len(before) > 0 {
		return s, errRewritten
	}
	s.unchecked = s.unchecked || len(s.Messages) > 0
	for _, caption := range s.Captions {
		s.ownCaptions += caption.Leaf + text.Hash(caption.Title)
	}
	return s, nil
}

func (s *scan) noteProblem(err error) {
	if err == nil {
		return
	}
	s.problem = err.Error()
	if tooLong := new(sessions.LineTooLongError); !errors.As(err, &tooLong) {
		// The failure may pass, so the next run tries again, and what it reads then is indexed.
		s.transcript.Stamp.Changed, s.transcript.epoch = -1, 0
		s.revision = s.hash()
	}
}

// advance reads a file on from its old mark, and fills in its new one.
func advance(source sessions.Source, name string, old mark, now *mark, facts *sessions.Facts) (claude.Details, error) {
	if old.Stamp == now.Stamp {
		*now = old
		return claude.Details{}, nil
	}
	if now.Stamp.Kind == disk.Missing {
		return claude.Details{}, errRewritten
	}
	f, err := source.Open(name)
	if err != nil {
		return claude.Details{}, err
	}
	defer f.Close()
	if old.Stamp.Kind != disk.Missing && (old.Stamp.Inode != now.Stamp.Inode || !old.StillStarts(f)) {
		return claude.Details{}, errRewritten
	}
	details, err := claude.ReadOn(facts, f)
	now.Read, now.Checksum = facts.Read, facts.Checksum
	now.epoch = cmp.Or(old.epoch, hashOfStamp(now.Stamp))
	if saved, ok := f.(interface{ Damage() error }); ok && err == nil {
		err = saved.Damage()
	}
	return details, err
}
