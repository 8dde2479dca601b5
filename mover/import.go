package mover

import (
	"bytes"
	"errors"
	"io"
	"maps"
	"slices"
	"strings"

	"ccs/backup"
	"ccs/internal/archive"
	"ccs/internal/disk"
	"ccs/internal/notes"
	"ccs/sessions"
)

// importing is another data dir's sessions on their way into this one. That dir is only read.
type importing struct {
	*Plan
	from  *Engine
	paths sessions.PathMap
	todos map[string][]string
	own   map[string]*sessions.Session
	// renamed caches, by mapping, whether /rewind may write to its directory.
	renamed map[sessions.Mapping]bool
}

// Import plans taking in the sessions of another data dir, with their notes, memory and prompt history.
// A session that is here already gains the lines that it lacks or, if both went on, arrives as a fork.
func (p *Plan) Import(from sessions.Home, arriving, own []*sessions.Session, paths sessions.PathMap) error {
	p.Action = backup.Import
	m := importing{p, New(from), paths, from.TodoFiles(), map[string]*sessions.Session{}, map[sessions.Mapping]bool{}}
	for _, s := range slices.Backward(own) {
		if s.Standing <= sessions.Archived {
			m.own[s.ID] = s
		}
	}
	byDir, ids := map[string][]*sessions.Session{}, map[string]bool{}
	for _, s := range arriving {
		byDir[s.Dir], ids[s.ID] = append(byDir[s.Dir], s), true
	}
	dirs := slices.Sorted(maps.Keys(byDir))
	for _, dir := range dirs {
		if _, to := m.mapped(dir); to != dir {
			m.renamed[sessions.Mapping{From: dir, To: to}] = p.wasRenamed(dir, to, byDir[dir])
		}
	}
	for _, s := range arriving {
		if err := m.session(s); err != nil {
			return err
		}
	}
	p.owner = ""
	for _, dir := range dirs {
		_, to := m.mapped(dir)
		if dir != "" && !disk.IsDir(to) && slices.ContainsFunc(p.Sessions, func(s backup.Session) bool { return s.After.Dir == to }) {
			p.note("%s is not on this machine; --map OLD=NEW says where it is, or resume asks", to)
		}
		if err := p.importMemory(from, dir, to); err != nil {
			return err
		}
	}
	return m.importHistory(ids)
}

func (m importing) mapped(dir string) (sessions.Splice, string) {
	splice, to := m.paths.Splice(dir)
	if to != dir {
		to = disk.Resolve(to)
	}
	splice.Renamed = m.renamed[sessions.Mapping{From: dir, To: to}]
	return splice, to
}

func (m importing) session(s *sessions.Session) error {
	if s.Standing > sessions.Archived {
		if m.owner = s.ID; m.own[s.ID] != nil {
			return nil
		}
		return m.notes(s, s.ID)
	}
	id, title := s.ID, s.Title
	for here := m.own[id]; here != nil; here = m.own[id] {
		relation, err := sessions.Relate(here, s)
		switch {
		case err != nil || relation.Covered:
			return err
		case relation.Covers && m.published[here.Transcript()] == nil:
			return m.write(s, id, here.Title, here)
		}
		id, title = relation.ForkID(id), sessions.ForkTitle(s.Title)
	}
	if id != s.ID {
		m.note("%q went on both here and there, so the other line arrives as a fork", s.Title)
	}
	m.own[id] = s // Its id may be in two of the other's folders.
	if err := m.write(s, id, title, nil); err != nil {
		return err
	}
	return m.notes(s, id)
}

// write plans a session's files under an id. here is what this data dir has of it, or nil.
func (m importing) write(s *sessions.Session, id, title string, here *sessions.Session) error {
	splice, to := m.mapped(s.Dir)
	place := sessions.Place{Folder: s.Folder, ID: id}
	if here != nil && (here.Standing == sessions.Live || disk.IsDir(here.Dir)) {
		if place.Folder = here.Folder; to != here.Dir {
			splice, to = sessions.Splice{From: s.Dir, To: here.Dir}, here.Dir
		}
	} else if to != s.Dir {
		place.Folder = sessions.FolderName(to)
	}
	if splice.Owner, splice.Sidecar = id, m.home().Path(place.Sidecar()); id != s.ID {
		splice.NewID = id
	}
	m.owner, m.Sessions = id, append(m.Sessions, backup.Session{ID: id, After: &backup.Location{Folder: place.Folder, Dir: to, Title: title}, Root: s.Facts.Root})
	if here != nil {
		m.Sessions[len(m.Sessions)-1].Before = &backup.Location{Folder: here.Folder, Dir: here.Dir, Title: here.Title}
	} else if id == s.ID {
		if err := m.archive(s, splice, place.Folder, to); err != nil || s.Standing == sessions.Archived {
			return err
		}
	}
	items, err := m.from.Contents(m.ctx, s, m.todos)
	for i := 0; i < len(items) && err == nil; i++ {
		var step *step
		if step, err = m.file(items[i], s.Carry(items[i].Name, place), splice); step == nil || i > 0 {
			continue
		}
		if to != s.Dir {
			step.content = append(step.content, linesPart(sessions.Relocated(id, to, s.Facts.Worktree != "")))
		}
		if id != s.ID {
			step.content = append(step.content, linesPart(sessions.Titled(id, title, title)))
		}
	}
	return err
}

// file returns no step for a file that stays as it is here.
func (m importing) file(item Item, name string, splice sessions.Splice) (s *step, err error) {
	have, source := disk.StampOf(m.home().Path(name)), ""
	if have.Kind != disk.Missing {
		source = name
	}
	var content []part
	var known sessions.Keys
	switch {
	case m.published[name] != nil, splice.NewID != "" && strings.HasSuffix(name, "/"+sessions.TitleFile):
		return nil, nil
	case !sessions.HoldsRecords(name):
		if source != "" && (!item.ModTime.After(have.Modified()) || strings.HasPrefix(name, sessions.PlansDir)) {
			return nil, nil
		}
		content = []part{writtenPart(item.Size, item.Write)}
	case source != "":
		if known, err = sessions.KeysIn(m.home(), name); err != nil {
			return nil, err
		}
		content = []part{m.engine.filePart(m.home().Path(name), 0, have.Size, nil), linesPart("")}
		fallthrough
	default:
		content = append(content, part{item.Size, func(o *output) error {
			lines := &splicing{to: o, splicer: sessions.Splicer{Splice: splice}, known: known, filters: source != ""}
			return errors.Join(item.Write(lines), lines.finish(nil))
		}})
	}
	if s, err = m.add(source, name, content...); err != nil {
		return nil, err
	}
	if s.After.ModTime = item.ModTime; strings.HasPrefix(name, sessions.CheckpointsDir+"/") {
		s.After.Mode = item.Mode&0o777 | disk.FileMode
	}
	if source != "" && s.seen != have {
		return nil, ErrDisturbed
	}
	m.freshen(s)
	return s, nil
}

// splicing applies a splice to a stream. If it filters, it leaves out the lines that are known.
type splicing struct {
	to      *output
	splicer sessions.Splicer
	known   sessions.Keys
	filters bool
	spliced bytes.Buffer
	// begun is the parts of an unfinished line. A buffer that doubled would take three times its length.
	begun  [][]byte
	length int
}

func (s *splicing) Write(p []byte) (int, error) {
	for line := range bytes.Lines(p) {
		if s.length += len(line); s.length > sessions.MaxLine {
			return 0, new(sessions.LineTooLongError)
		}
		if line[len(line)-1] != '\n' {
			s.begun = append(s.begun, bytes.Clone(line))
		} else if err := s.finish(line); err != nil {
			return 0, err
		}
	}
	return len(p), nil
}

// finish takes the end of a line, and writes the whole of it.
func (s *splicing) finish(end []byte) error {
	if s.begun != nil {
		end = bytes.Join(append(s.begun, end), nil)
	}
	line := sessions.View(end)
	s.begun, s.length = nil, 0
	if !s.filters {
		return s.splicer.Write(counted{s.to}, line)
	}
	s.spliced.Reset()
	_ = s.splicer.Write(&s.spliced, line) // A buffer takes anything.
	if text := sessions.View(s.spliced.Bytes()); s.known.Lacks(text) {
		return s.to.text(text)
	}
	return nil
}

// archive carries over what the other data dir has saved, so that it stays kept for good.
func (m importing) archive(s *sessions.Session, splice sessions.Splice, folder, dir string) error {
	saved, err := m.from.Archive().Load(s.ID)
	if saved == nil {
		return err
	}
	saved.Unsee()
	saved.Move(splice, folder, dir)
	for _, pack := range saved.Packs {
		name := archive.PackFile(pack.Name)
		if _, err := m.add("", name, writtenPart(pack.Size(), func(w io.Writer) error { return pack.Copy(w, m.from.Home.Path(name)) })); err != nil {
			return err
		}
	}
	_, err = m.add("", archive.ManifestFile(s.ID), linesPart(saved.Encode()))
	return err
}

func (m importing) notes(s *sessions.Session, id string) error {
	n, err := notes.Load(m.from.Home, s.ID)
	if n = n.Portable(); err != nil || n.Encode() == (notes.Notes{}).Encode() || disk.Exists(m.home().Path(notes.File(id))) {
		return err
	}
	if n.Remains != nil {
		_, n.Remains.Dir = m.mapped(n.Remains.Dir)
	}
	step, err := m.put(notes.File(id), n.Encode())
	if err == nil {
		step.Follows = true
	}
	return err
}
