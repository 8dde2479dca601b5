package secrets

import (
	"bytes"
	"context"
	"maps"
	"slices"
	"strings"

	"ccs/internal/parallel"
	"ccs/internal/redact"
	"ccs/sessions"
)

// sectionBytes is about how much of a transcript one core searches at a time.
const sectionBytes = 1 << 20

// MaskerFor returns a masker that knows the secrets in all that some sessions hold: also in the tool output, thinking and subagents
// that an export or an excerpt leaves out. A reply can repeat a value that only those show to be a secret.
// It passes over what cannot be read, and fails only if it is cancelled.
func MaskerFor(ctx context.Context, list ...*sessions.Session) (*redact.Masker, error) {
	var sections []*section
	for _, s := range list {
		sections = append(sections, sectionsOf(s)...)
	}
	parallel.Each(sections, func(part *section) { _ = part.search(ctx) })
	masker := &redact.Masker{}
	for _, part := range sections {
		for _, value := range slices.Sorted(maps.Keys(part.values)) {
			masker.Know(value)
		}
	}
	return masker, ctx.Err()
}

// section is one of several equal parts of a session's file.
type section struct {
	session *sessions.Session
	// name is as for Session.OpenFile.
	name         string
	index, count int64
	size         int64
	values       map[string]bool
}

func sectionsOf(s *sessions.Session) (sections []*section) {
	count := int64(1)
	if s.IsLive() && !s.IsReadOnly() {
		count += s.Bytes / sectionBytes // Any other transcript may have to be unpacked each time that it is opened.
	}
	for index := range count {
		sections = append(sections, &section{session: s, index: index, count: count, size: s.Bytes / count})
	}
	for _, name := range s.Files {
		sections = append(sections, &section{session: s, name: name, count: 1})
	}
	return sections
}

// search finds the values in the lines that start in the section.
func (s *section) search(ctx context.Context) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	f, err := s.session.OpenFile(s.name)
	if err != nil {
		return err
	}
	defer f.Close()
	s.values = map[string]bool{}
	part := partOf(s.session, s.name)
	r := fileReader{ctx: ctx, file: f, name: s.session.PathOf(s.name), holdsRecords: part.holdsRecords(), find: byRules}
	r.visit = func(m match) error {
		if !s.values[m.value] {
			s.values[strings.Clone(m.value)] = true
		}
		return nil
	}
	from, to := s.index*s.size, (s.index+1)*s.size
	if s.index < s.count-1 {
		r.end = to
	}
	if from > 0 {
		from, err = firstLineIn(f, from, r.endOrSize())
		if err != nil {
			return err
		}
	}
	_, err = r.read(from)
	return err
}

// firstLineIn returns the start of the first line that starts in f[from:to], or else to. from is above 0.
func firstLineIn(f sessions.File, from, to int64) (int64, error) {
	const window = 16 << 10
	buffer := make([]byte, window)
	for at := from - 1; at < to; at += window {
		data, err := sessions.ReadAt(f, buffer, at, to)
		if err != nil {
			return 0, err
		}
		if i := bytes.IndexByte(data, '\n'); i >= 0 {
			return at + int64(i) + 1, nil
		}
	}
	return to, nil
}
