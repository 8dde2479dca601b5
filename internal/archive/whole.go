package archive

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"sync"

	"ccs/internal/disk"
	"ccs/internal/text"
	"ccs/sessions"
	"ccs/sessions/claude"
)

// Whole is the full content of one file: its saved copy, combined with its live version if that was asked for.
type Whole struct {
	// Path is relative to the data dir.
	Path  string
	Saved *File
	// Live is the live file's stamp, which is zero if it is gone.
	Live disk.Stamp
	// LiveHasAll is set when the archive adds nothing to the live file.
	LiveHasAll bool

	store    Store
	manifest *Manifest
	pieces   Pieces
}

// AsSaved returns the content of a saved file, and ignores the live file.
func (s Store) AsSaved(m *Manifest, f *File) Whole {
	return Whole{Path: m.PathOf(f), Saved: f, store: s, manifest: m, pieces: f.Pieces}
}

// WithLive returns the content of a saved file combined with the live file. It reads neither file if the live file is gone,
// or is unchanged and has all that was saved.
func (s Store) WithLive(m *Manifest, f *File, preference claude.Preference) (Whole, error) {
	whole := s.AsSaved(m, f)
	whole.Live = disk.StampOf(s.Home.Path(whole.Path))
	if whole.Live.Kind == disk.Missing {
		return whole, nil
	}
	if whole.Live == f.Seen.Stamp && f.Ahead == 0 {
		whole.LiveHasAll = true
		return whole, nil
	}
	live, err := s.Home.Open(whole.Path)
	if err != nil {
		return whole, err
	}
	defer live.Close()
	result, err := comparer{store: s, manifest: m, saved: f, live: live, stamp: whole.Live, preference: preference}.compare()
	whole.pieces, whole.LiveHasAll = result.combined, result.liveHasAll
	return whole, err
}

// Size is the length that Open gives. A move since the save can make Write give another.
func (w Whole) Size() int64 { return w.pieces.Size() }

// Key returns a hash that changes whenever the content does, for use in caches.
func (w Whole) Key() uint64 { return text.Hash(fmt.Sprint(w.pieces, w.Live)) }

// MovedSinceLastLine reports whether the session was moved to another directory after the file's last piece was saved.
func (w Whole) MovedSinceLastLine() bool {
	if len(w.pieces) == 0 {
		return false
	}
	for _, move := range w.manifest.Moves[w.pieces[len(w.pieces)-1].MovesApplied:] {
		if move.To != "" {
			return true
		}
	}
	return false
}

// Open opens the content for reading. Later moves are not applied to saved lines, and a notice stands in for each gap.
func (w Whole) Open() (sessions.File, error) {
	if w.LiveHasAll {
		return w.store.Home.Open(w.Path)
	}
	live, err := w.openLive()
	if err != nil {
		return nil, err
	}
	r := w.store.openForPeople(w.manifest, w.Saved, w.pieces)
	r.live = live
	return r, nil
}

// openLive opens the live file if any piece points into it, and otherwise returns an empty file.
func (w Whole) openLive() (sessions.File, error) {
	if !w.pieces.usesPack(livePack) {
		return sessions.InMemory(""), nil
	}
	return w.store.Home.Open(w.Path)
}

// Write writes the content with all later moves applied, and fails on a gap. Call it only if LiveHasAll is not set.
func (w Whole) Write(to io.Writer) error { return w.WriteUpTo(to, w.Size()) }

// WriteUpTo is like Write, but stops at end, which is an offset in the content as Open returns it.
func (w Whole) WriteUpTo(to io.Writer, end int64) error {
	live, err := w.openLive()
	if err != nil {
		return err
	}
	defer live.Close()
	return w.store.writePieces(to, w.manifest, w.Saved, w.pieces.cut(0, end), live)
}

// Intact returns the content without its gaps, and the number of bytes left out. damaged is the result of Verify.
func (w Whole) Intact(damaged []*Pack) (intact Whole, lost int64) {
	intact = w
	intact.pieces = nil
	for _, part := range w.store.examine(w.manifest, w.pieces, damaged) {
		if part.isGap {
			lost += part.Size
			intact.pieces = intact.pieces.withLineFeed()
		} else {
			intact.pieces = intact.pieces.plus(part.Piece)
		}
	}
	return intact, lost
}

// Source reads a session's files through its manifest.
type Source struct {
	store    Store
	manifest func() (*Manifest, error)
	withLive bool
	// compared caches the comparisons with live files. It maps a *File to a func() (Whole, error).
	compared sync.Map
}

// Source reads an archived session's files as they were saved. It loads the manifest when it is first used.
func (s Store) Source(id string) *Source {
	return &Source{store: s, manifest: sync.OnceValues(func() (*Manifest, error) { return s.Load(id) })}
}

// SourceOf is like Source, for a manifest that is already loaded.
func (s Store) SourceOf(m *Manifest) *Source {
	return &Source{store: s, manifest: func() (*Manifest, error) { return m, nil }}
}

// SourceAt reads a live session's files together with their saved copies.
func (s Store) SourceAt(place claude.Place) *Source {
	return &Source{store: s, withLive: true, manifest: sync.OnceValues(func() (*Manifest, error) { return s.LoadAt(place) })}
}

// SourceWithLive is SourceAt for a manifest that LoadAt gave.
func (s Store) SourceWithLive(m *Manifest) *Source {
	source := s.SourceOf(m)
	source.withLive = true
	return source
}

// Whole returns the content of one of the manifest's files. A source with live files compares each file only once,
// and falls back on the saved copy if it has no permission to read the live file.
func (s *Source) Whole(f *File) (Whole, error) {
	m, err := s.manifest()
	if err != nil || !s.withLive {
		return s.store.AsSaved(m, f), err
	}
	compare, _ := s.compared.LoadOrStore(f, sync.OnceValues(func() (Whole, error) {
		whole, err := s.store.WithLive(m, f, claude.PreferFuller)
		if errors.Is(err, fs.ErrPermission) {
			return s.store.AsSaved(m, f), nil
		}
		return whole, err
	}))
	return compare.(func() (Whole, error))()
}

// Open opens a file by its path in the data dir. If the file was never saved or the manifest cannot be loaded,
// a source with live files opens the live file, and any other source fails.
func (s *Source) Open(path string) (sessions.File, error) {
	m, err := s.manifest()
	var saved *File
	if m != nil {
		saved = m.File(path)
	}
	if saved == nil && s.withLive {
		return s.store.Home.Open(path)
	}
	if saved == nil {
		return nil, cmp.Or[error](err, &fs.PathError{Op: "open", Path: path + " in the archive", Err: fs.ErrNotExist})
	}
	whole, err := s.Whole(saved)
	if err != nil {
		return nil, err
	}
	return whole.Open()
}

// Session describes the saved session, with just the fields that are needed to read its files.
func (s Store) Session(m *Manifest) *sessions.Session {
	session := &sessions.Session{
		ID: m.ID, Folder: m.Folder, Format: claude.Format, Title: m.Title, Dir: m.Dir,
		Source: s.SourceOf(m), Origin: sessions.Archived,
	}
	for _, f := range m.Files[1:] {
		if name, inside := f.InFolder(); inside {
			session.Files = append(session.Files, name)
		}
	}
	return session
}
