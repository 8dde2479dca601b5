package archive

import (
	"bytes"
	"context"
	"errors"
	"io"
	"slices"
	"time"

	"ccs/internal/disk"
	"ccs/sessions"
)

// Outcome is what a save did with one session.
type Outcome int

// The outcomes.
const (
	// Skipped sessions had nothing new.
	Skipped Outcome = iota
	New
	Updated
	Failed
)

// saving is one session on its way into the archive.
type saving struct {
	Store
	ctx     context.Context
	session *sessions.Session
	// manifest is the new one, and obsolete the packs that only the old one used.
	manifest *Manifest
	obsolete []string
	written  []string
	outcome  Outcome
	// unreadable is a failure to read the session, which does not stop others from being saved.
	unreadable error

	lines, others *packWriter
}

// run writes the packs, and prepares the manifest.
func (s *saving) run(r Request, todos map[string][]string) error {
	m, err := s.Load(s.session.ID)
	paths, listErr := s.Home.Belongings(s.session, todos)
	if s.unreadable = errors.Join(err, listErr); s.unreadable != nil {
		return nil
	}
	if m == nil {
		m, s.outcome = &Manifest{ID: s.session.ID}, New
	} else if r.Verify {
		s.dropDamaged(m)
	}
	before := m.Encode()
	s.manifest, s.lines, s.others = m, s.newPack(m, "jsonl"), s.newPack(m, "tar")
	for _, path := range paths {
		if err == nil && s.unreadable == nil {
			err = errors.Join(s.saveFile(path), s.ctx.Err())
		}
	}
	for _, w := range []*packWriter{s.lines, s.others} {
		var pack *Pack
		if pack, err = w.close(err); pack != nil {
			m.Packs, s.written = append(m.Packs, pack), append(s.written, s.Home.Path(PackFile(pack.Name)))
		}
	}
	if err != nil || s.unreadable != nil {
		s.manifest = nil
		return err
	}
	s.describe(r.Tag)
	if s.outcome != New && len(s.written) > 0 {
		s.outcome = Updated
	}
	if m.Encode() == before {
		s.manifest = nil
	} else {
		m.SavedAt = time.Now().UTC().Truncate(time.Second)
	}
	return nil
}

func (s *saving) describe(tag string) {
	m, live := s.manifest, s.session
	m.Folder, m.Dir, m.Title, m.Renamed, m.Revision = live.Folder, live.Dir, live.Title, false, live.Revision
	if live.LastActiveAt.After(m.LastActiveAt) {
		m.LastActiveAt = live.LastActiveAt.UTC()
	}
	if tag != "" && !slices.Contains(m.Tags, tag) {
		m.Tags = append(m.Tags, tag)
	}
	used := map[string]bool{}
	for _, f := range m.Files {
		for _, piece := range f.Pieces {
			used[piece.Pack] = true
		}
	}
	m.Packs = slices.DeleteFunc(m.Packs, func(p *Pack) bool {
		if !used[p.Name] {
			s.obsolete = append(s.obsolete, s.Home.Path(PackFile(p.Name)))
		}
		return !used[p.Name]
	})
}

// dropDamaged forgets the files that are in damaged packs, so that they are saved afresh if they still can be.
func (s *saving) dropDamaged(m *Manifest) {
	damaged := s.Verify(m)
	for _, f := range m.Files {
		if slices.ContainsFunc(f.Pieces, func(p Piece) bool { return slices.Contains(damaged, p.Pack) }) && disk.Exists(s.Home.Path(m.PathOf(f))) {
			f.Pieces, f.Seen = nil, sessions.Mark{}
		}
	}
}

// saveFile never lets go of anything: a file that is gone stays as it was saved.
func (s *saving) saveFile(path string) error {
	stamp, saved := disk.StampOf(s.Home.Path(path)), s.manifest.File(path)
	if saved != nil && saved.Seen.Stamp == stamp {
		return nil
	}
	live, err := s.FS.Open(s.Home.Path(path))
	if disk.IsMissing(err) && path != s.session.Transcript() {
		return nil
	}
	if s.unreadable = err; err != nil {
		return nil
	}
	defer live.Close()
	if saved == nil {
		saved = &File{Name: nameOf(path)}
		s.manifest.Files = append(s.manifest.Files, saved)
	}
	saved.Mode, saved.ModTime = live.Info.Mode().Perm(), live.Info.ModTime().UTC()
	err = s.saveContent(saved, live, stamp)
	saved.Seen = sessions.Mark{Stamp: stamp, Read: live.Size(), Fingerprint: sessions.Fingerprint(live, live.Size())}
	if tooLong := new(sessions.LineTooLongError); errors.As(err, &tooLong) || errors.As(err, new(*DamageError)) {
		s.unreadable, err = err, nil
	}
	return err
}

func (s *saving) saveContent(saved *File, live *disk.Reader, stamp disk.Stamp) error {
	records := sessions.HoldsRecords(saved.Name)
	if records && saved.Seen.Stamp.Kind != disk.Missing && saved.Seen.Read <= live.Size() && saved.Seen.OnlyGrew(live, stamp) {
		return s.addFrom(saved, live, saved.Seen.Read)
	}
	same := &prefixCheck{live: live}
	moved := *s.manifest
	moved.Folder = s.session.Folder
	switch err := s.Write(same, &moved, saved); {
	case err == nil:
		return s.addFrom(saved, live, same.matched)
	case !errors.Is(err, errDiffers):
		return err
	case records:
		if merged, err := s.merge(saved, live); merged || err != nil {
			return err
		}
	}
	saved.Pieces = nil
	return s.addFrom(saved, live, 0)
}

// merge is for a live file that has lost records. It adds that file's new lines to the saved ones.
func (s *saving) merge(saved *File, live sessions.File) (merged bool, err error) {
	old := s.open(s.manifest, saved.Pieces)
	defer old.Close()
	oldKeys, err := sessions.KeysOf(old)
	if err != nil {
		return false, err
	}
	liveKeys, err := sessions.KeysOf(live)
	if err != nil || liveKeys.Covers(oldKeys) {
		return false, err
	}
	ended, err := sessions.EndsLine(old, old.Size())
	write := func(w io.Writer) error {
		separator := map[bool]string{false: "\n"}[ended]
		return oldKeys.Lacking(live, func(line sessions.Line) error {
			_, err := io.WriteString(w, separator+line.Text)
			separator = ""
			return err
		})
	}
	var size counter
	if err = errors.Join(err, write(&size)); err != nil {
		return true, err
	}
	return true, s.add(saved, int64(size), write)
}

func (s *saving) addFrom(saved *File, live sessions.File, offset int64) error {
	return s.add(saved, live.Size()-offset, func(w io.Writer) error { return disk.Copy(s.ctx, w, live, offset, live.Size()) })
}

func (s *saving) add(saved *File, size int64, write func(io.Writer) error) error {
	if size == 0 {
		return nil
	}
	pack := s.others
	if saved == s.manifest.Files[0] {
		pack = s.lines
	}
	piece, err := pack.add(saved, saved.Size(), size, write)
	piece.Moves = len(s.manifest.Moves)
	saved.Pieces = append(saved.Pieces, piece)
	return err
}

type counter int64

func (c *counter) Write(p []byte) (int, error) {
	*c += counter(len(p))
	return len(p), nil
}

var errDiffers = errors.New("the live file differs")

// prefixCheck fails unless what is written to it is how the live file starts.
type prefixCheck struct {
	live    io.ReaderAt
	matched int64
	buffer  []byte
}

func (c *prefixCheck) Write(p []byte) (int, error) {
	c.buffer = slices.Grow(c.buffer[:0], len(p))[:len(p)]
	if n, _ := c.live.ReadAt(c.buffer, c.matched); !bytes.Equal(c.buffer[:n], p) {
		return 0, errDiffers
	}
	c.matched += int64(len(p))
	return len(p), nil
}
