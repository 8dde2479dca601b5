package mover

import (
	"fmt"
	"io"
	"maps"
	"math"
	"path"
	"slices"
	"strings"

	"ccs/backup"
	"ccs/internal/archive"
	"ccs/internal/disk"
	"ccs/internal/notes"
	"ccs/sessions"
	"ccs/sessions/claude"
)

// importing is another data dir's sessions on their way into this one. That dir is only read.
type importing struct {
	*Plan
	from  *Engine
	paths claude.PathMap
	todos map[string][]string
	own   map[string]*sessions.Session
	// renamed caches, by mapping, whether /rewind may write to its directory.
	renamed map[claude.Mapping]bool
	// firstRecords has the first record of each arriving transcript that continues one here, by the id here.
	firstRecords map[string]uint64
}

// Import plans taking in the sessions of another data dir, with their notes, memory and prompt history.
// A session that is here already gains the lines that it lacks or, if both went on, arrives as a fork.
func (p *Plan) Import(from claude.Home, arriving, own []*sessions.Session, paths claude.PathMap) error {
	p.Action = backup.Import
	m := importing{
		Plan: p, from: New(from), paths: paths, todos: from.TodoFiles(),
		own: map[string]*sessions.Session{}, renamed: map[claude.Mapping]bool{}, firstRecords: map[string]uint64{},
	}
	for _, s := range slices.Backward(own) {
		if s.HasTranscript() {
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
			m.renamed[claude.Mapping{From: dir, To: to}] = p.wasRenamed(dir, to, byDir[dir])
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

func (m importing) mapped(dir string) (claude.Splice, string) {
	splice, to := m.paths.Splice(dir)
	if to != dir {
		to = disk.Resolve(to)
	}
	splice.Renamed = m.renamed[claude.Mapping{From: dir, To: to}]
	return splice, to
}

func (m importing) session(s *sessions.Session) error {
	if !s.HasTranscript() {
		if m.owner = s.ID; m.own[s.ID] != nil {
			return nil
		}
		return m.notes(s, s.ID)
	}
	id, title := s.ID, s.Title
	for here := m.own[id]; here != nil; here = m.own[id] {
		relation, err := claude.Relate(here, s)
		switch {
		case err != nil || relation.Covered:
			return err
		case relation.Covers && m.published[here.Transcript()] == nil:
			if m.firstRecords[id], err = firstRecordOf(s); err != nil {
				return err
			}
			return m.write(s, id, here.Title, here)
		}
		id, title = relation.ForkID(id), claude.ForkTitle(s.Title)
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

func firstRecordOf(s *sessions.Session) (uint64, error) {
	f, err := s.Open()
	if err != nil {
		return 0, err
	}
	defer f.Close()
	return claude.FirstRecord(f)
}

// write plans a session's files under an id. here is what this data dir has of it, or nil.
func (m importing) write(s *sessions.Session, id, title string, here *sessions.Session) error {
	splice, to := m.mapped(s.Dir)
	place := claude.Place{Folder: s.Folder, ID: id}
	if here != nil && (here.IsLive() || disk.IsDir(here.Dir)) {
		if place.Folder = here.Folder; to != here.Dir {
			splice, to = claude.Splice{From: s.Dir, To: here.Dir}, here.Dir
		}
	} else if to != s.Dir {
		place.Folder = claude.FolderName(to)
	}
	if splice.Owner, splice.Sidecar = id, m.home().Path(place.Sidecar()); id != s.ID {
		splice.NewID = id
	}
	m.owner, m.Sessions = id, append(m.Sessions, backup.Session{ID: id, After: &backup.Location{Folder: place.Folder, Dir: to, Title: title}, Root: s.Facts.Root})
	if here != nil {
		m.Sessions[len(m.Sessions)-1].Before = &backup.Location{Folder: here.Folder, Dir: here.Dir, Title: here.Title}
	} else if id == s.ID {
		if err := m.archive(s, splice, place.Folder, to); err != nil || s.Origin == sessions.Archived {
			return err
		}
	}
	items, note, err := m.from.Contents(m.ctx, s, m.todos)
	if note != "" {
		m.note("%s", note)
	}
	for i := 0; i < len(items) && err == nil; i++ {
		var step *step
		step, err = m.file(items[i], claude.PlaceOf(s).Carry(items[i].Name, place), splice, here)
		if step == nil || i > 0 {
			continue
		}
		if to != s.Dir {
			step.content = append(step.content, linesPart(claude.Relocated(id, to, s.Facts.Worktree != "")))
		}
		if id != s.ID {
			step.content = append(step.content, linesPart(claude.Titled(id, title, title)))
		}
	}
	return err
}

// file returns no step for a file that stays as it is here. here is the session that the arriving one goes on from, or nil.
func (m importing) file(item Item, name string, splice claude.Splice, here *sessions.Session) (s *step, err error) {
	have, source := disk.StampOf(m.home().Path(name)), ""
	if have.Kind != disk.Missing {
		source = name
	}
	content := []part{writtenPart(item.Size, item.Write)}
	switch {
	case m.published[name] != nil, splice.NewID != "" && strings.HasSuffix(name, "/"+claude.TitleFile):
		return nil, nil
	case here != nil && name == here.Transcript() && m.lacksItsStart(here):
		content = []part{splicedPart(item.Size, splice, item.Write)}
	case claude.HoldsRecords(name):
		if content, err = m.records(item, source, splice); err != nil {
			return nil, err
		}
	case source == "":
	case m.hasSame(item, name):
		return nil, nil
	case here == nil || strings.HasPrefix(name, claude.PlansDir+"/"):
		// Nothing says which of the two descends from the other, so both are kept.
		extension := path.Ext(name)
		beside := strings.TrimSuffix(name, extension) + ".imported" + extension
		for n := 2; disk.Exists(m.home().Path(beside)) && !m.hasSame(item, beside); n++ {
			beside = fmt.Sprintf("%s.imported-%d%s", strings.TrimSuffix(name, extension), n, extension)
		}
		if disk.Exists(m.home().Path(beside)) || m.published[beside] != nil {
			return nil, nil
		}
		m.note("%s differs here, so the one that arrives is %s", name, beside)
		source, name = "", beside
	}
	if s, err = m.add(source, name, content...); err != nil {
		return nil, err
	}
	if s.After.ModTime = item.ModTime; strings.HasPrefix(name, claude.CheckpointsDir+"/") {
		s.After.Mode = item.Mode&0o777 | disk.FileMode
	}
	if source != "" && s.seen != have {
		return nil, ErrDisturbed
	}
	m.freshen(s)
	return s, nil
}

// lacksItsStart reports whether the live transcript here was written again without its first lines, or lacks saved ones.
// The arriving one, which has every record, then takes its place.
func (m importing) lacksItsStart(here *sessions.Session) bool {
	live, err := m.home().Open(here.Transcript())
	if err != nil {
		return false
	}
	defer live.Close()
	first, err := claude.FirstRecord(live)
	return err == nil && (first != m.firstRecords[here.ID] || here.Incomplete && live.Size() != here.Bytes)
}

// hasSame reports whether a file here has an item's content.
func (m importing) hasSame(item Item, name string) bool {
	ours, _, err := backup.DigestFile(m.ctx, m.engine.FS, m.home().Path(name), math.MaxInt64)
	theirs := backup.NewDigest()
	return err == nil && item.Write(theirs) == nil && ours.Sum() == theirs.Sum()
}

// records gives the content of a file of records. source is the one here, or empty.
func (m importing) records(item Item, source string, splice claude.Splice) ([]part, error) {
	arriving := splicedPart(item.Size, splice, item.Write)
	if source == "" {
		return []part{arriving}, nil
	}
	ours, err := m.home().Open(source)
	if err != nil {
		return nil, err
	}
	defer ours.Close()
	known, err := claude.KeysOf(ours)
	if err != nil {
		return nil, err
	}
	lacking := part{size: item.Size, write: func(o *output) error {
		return (&splicing{to: o, splicer: claude.Splicer{Splice: splice}, known: known, filters: true}).run(item.Write)
	}}
	return []part{m.engine.filePart(m.home().Path(source), 0, ours.Size(), nil), linesPart(""), lacking}, nil
}

// archive carries over what the other data dir has saved, so that it stays kept for good.
func (m importing) archive(s *sessions.Session, splice claude.Splice, folder, dir string) error {
	saved, err := m.from.Archive().Load(s.ID)
	if saved == nil {
		return unlessDamaged(err)
	}
	saved.ForgetLiveFiles()
	saved.RenewEpoch()
	for _, pack := range m.from.Archive().Verify(saved) {
		pack.Lost = true
	}
	saved.Move(splice, folder, dir)
	for _, pack := range saved.Packs {
		name := archive.PackFile(pack.Name)
		if pack.Lost || pack.IsAt(m.home().Path(name)) {
			continue
		}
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
