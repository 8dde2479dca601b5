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
	"ccs/internal/shell"
	"ccs/sessions"
	"ccs/sessions/claude"
)

// importer plans taking in the sessions of another data dir, which is only read.
type importer struct {
	*Plan
	// from is an engine on the other data dir, and todos has that dir's todo files.
	from  *Engine
	todos map[string][]string
	paths claude.PathMap
	// local has this data dir's sessions by id, and those that the plan has taken in so far.
	local map[string]*sessions.Session
	// renamed says, for each mapped directory, whether /rewind may write to the new one.
	renamed map[claude.Mapping]bool
}

// arrival is one session on its way in.
type arrival struct {
	session *sessions.Session
	// id and title are those that it gets here. They differ from its own if it arrives as a fork.
	id, title string
	// continues is the local session that it adds lines to, or nil if it is new here.
	continues *sessions.Session
	// firstRecord identifies the first record of its transcript. It is set only with continues.
	firstRecord uint64
}

// Import plans taking in the sessions of another data dir, with their notes, memory and prompt history.
// A session that is here already gains the lines that it lacks. If both copies were continued, the other arrives as a fork.
func (p *Plan) Import(from claude.Home, arriving, own []*sessions.Session, paths claude.PathMap) error {
	p.Action = backup.Import
	arriving = p.LeaveOutReadOnly(arriving)
	own = sessions.Alterable(own)
	im := importer{
		Plan:    p,
		from:    New(from),
		todos:   from.TodoFiles(),
		paths:   paths,
		local:   map[string]*sessions.Session{},
		renamed: map[claude.Mapping]bool{},
	}
	// The list is newest first, so going backward leaves the newest of several sessions with one id.
	for _, s := range slices.Backward(own) {
		if s.HasTranscript() {
			im.local[s.ID] = s
		}
	}
	byDir := groupByDir(arriving)
	dirs := slices.Sorted(maps.Keys(byDir))
	for _, dir := range dirs {
		if _, to := im.mapDir(dir); to != dir {
			im.renamed[claude.Mapping{From: dir, To: to}] = p.wasRenamed(dir, to, byDir[dir])
		}
	}
	ids := map[string]bool{}
	for _, s := range arriving {
		ids[s.ID] = true
		if err := im.importSession(s); err != nil {
			return err
		}
	}
	p.currentSession = ""
	for _, dir := range dirs {
		_, to := im.mapDir(dir)
		getsSessions := slices.ContainsFunc(p.Sessions, func(s backup.Session) bool { return s.After.Dir == to })
		if dir != "" && getsSessions && !disk.IsDir(to) {
			p.addNote("%s is not on this machine; resume asks where it is, or say so: ccs move --project %s --to DIR", to, shell.Quote(to))
		}
		if err := p.importMemory(from, dir, to); err != nil {
			return err
		}
	}
	im.importHistory(ids)
	return nil
}

// mapDir returns what a directory of the other machine is called here, and the splice that takes lines there.
func (im importer) mapDir(dir string) (splice claude.Splice, to string) {
	splice, to = im.paths.Splice(dir)
	if to != dir {
		to = disk.Resolve(to)
	}
	splice.Renamed = im.renamed[claude.Mapping{From: dir, To: to}]
	return splice, to
}

// importSession decides whether a session is new here, known already, the continuation of a local one, or a fork, and plans it.
func (im importer) importSession(s *sessions.Session) error {
	if !s.HasTranscript() {
		im.currentSession = s.ID
		if im.local[s.ID] != nil {
			return nil
		}
		return im.importNotes(s, s.ID)
	}
	in := arrival{session: s, id: s.ID, title: s.Title}
	// A fork's id is the same at each import, so it may be here already too. It is then compared in its turn.
	for im.local[in.id] != nil {
		local := im.local[in.id]
		relation, err := claude.Relate(local, s)
		if err != nil {
			return err
		}
		if relation.OursHasAll {
			return im.addLackingFiles(local, s)
		}
		if relation.TheirsHasAll && !im.writes(local.Transcript()) {
			return im.continueSession(local, s, in.id)
		}
		in.id = relation.ForkID(in.id)
		in.title = claude.ForkTitle(s.Title)
	}
	if in.id != s.ID {
		im.addNote("%q went on both here and there, so the other line arrives as a fork", s.Title)
	}
	im.local[in.id] = s // The other data dir may have the same id in a second folder.
	if err := im.importFiles(in); err != nil {
		return err
	}
	return im.importNotes(s, in.id)
}

// continueSession plans adding to a local session what an arriving one has beyond it.
func (im importer) continueSession(local, arriving *sessions.Session, id string) error {
	firstRecord, err := firstRecordOf(arriving)
	if err != nil {
		return err
	}
	return im.importFiles(arrival{session: arriving, id: id, title: local.Title, continues: local, firstRecord: firstRecord})
}

func firstRecordOf(s *sessions.Session) (uint64, error) {
	f, err := s.Open()
	if err != nil {
		return 0, err
	}
	defer f.Close()
	return claude.FirstRecord(f)
}

// destinationOf returns where an arriving session goes, and the splice that fits its lines to that place.
// A local session that it continues stays where it is, unless it is only archived and its directory is gone.
func (im importer) destinationOf(in arrival) (*backup.Location, claude.Splice) {
	s := in.session
	splice, dir := im.mapDir(s.Dir)
	location := &backup.Location{Folder: s.Folder, Dir: dir, Title: in.title}
	local := in.continues
	if local != nil && (local.IsLive() || disk.IsDir(local.Dir)) {
		location.Folder = local.Folder
		location.Dir = local.Dir
		if dir != local.Dir {
			splice = claude.Splice{From: s.Dir, To: local.Dir}
		}
	} else if dir != s.Dir {
		location.Folder = claude.FolderName(dir)
	}
	splice.Owner = in.id
	splice.Sidecar = im.home().Path(claude.Place{Folder: location.Folder, ID: in.id}.Sidecar())
	if in.id != s.ID {
		splice.NewID = in.id
	}
	return location, splice
}

// importFiles adds an arriving session to the change, and plans its files.
func (im importer) importFiles(in arrival) error {
	s := in.session
	location, splice := im.destinationOf(in)
	entry := backup.Session{ID: in.id, After: location, Root: s.Facts.Root}
	if in.continues != nil {
		entry.Before = locationOf(in.continues)
	}
	im.currentSession = in.id
	im.Sessions = append(im.Sessions, entry)

	if in.continues == nil && in.id == s.ID {
		if err := im.importArchive(s, splice, location); err != nil {
			return err
		}
		if s.Origin == sessions.Archived {
			return nil // It has no live files there, and gets none here.
		}
	}
	items, note, err := im.from.Contents(im.ctx, s, im.todos)
	if err != nil {
		return err
	}
	if note != "" {
		im.addNote("%s", note)
	}
	place := claude.Place{Folder: location.Folder, ID: in.id}
	for i, item := range items {
		step, err := im.importFile(in, item, claude.PlaceOf(s).Carry(item.Name, place), splice)
		if err != nil {
			return err
		}
		isTranscript := i == 0
		if step == nil || !isTranscript {
			continue
		}
		if location.Dir != s.Dir {
			step.appendLines(claude.Relocated(in.id, location.Dir, s.Facts.Worktree != ""))
		}
		if in.id != s.ID {
			step.appendLines(claude.Titled(in.id, in.title, in.title))
		}
	}
	return nil
}

// importFile plans one file of an arriving session under its name here. It returns no step if nothing needs writing.
func (im importer) importFile(in arrival, item Item, name string, splice claude.Splice) (*step, error) {
	isTitleOfOriginal := splice.NewID != "" && strings.HasSuffix(name, "/"+claude.TitleFile)
	if im.writes(name) || isTitleOfOriginal {
		return nil, nil
	}
	stamp := disk.StampOf(im.home().Path(name))
	replaced := ""
	if stamp.Kind != disk.Missing {
		replaced = name
	}
	content := []part{streamPart(item.Size, item.Write)}
	switch {
	case im.replacesTranscript(in, name):
		content = []part{splicedPart(item.Size, splice, item.Write)}
	case claude.HoldsRecords(name):
		var err error
		content, err = im.extendRecords(replaced, item, splice)
		if err != nil {
			return nil, err
		}
	case replaced == "":
		// The file is new here.
	case im.hasSameContent(item, name):
		return nil, nil
	case in.continues == nil || strings.HasPrefix(name, claude.PlansDir+"/"):
		// Nothing says which of the two descends from the other, so both are kept.
		beside := im.nameBeside(name, item)
		if im.isTaken(beside) {
			return nil, nil
		}
		im.addNote("%s differs here, so the one that arrives is %s", name, beside)
		replaced = ""
		name = beside
	}

	s, err := im.addStep(replaced, name, content...)
	if err != nil {
		return nil, err
	}
	if replaced != "" && s.plannedStamp != stamp {
		return nil, ErrDisturbed
	}
	s.After.ModTime = item.ModTime
	if strings.HasPrefix(name, claude.CheckpointsDir+"/") {
		s.After.Mode = usableMode(item.Mode)
	}
	im.protectFromCleanup(s)
	return s, nil
}

// nameBeside returns the first of NAME.imported.EXT, NAME.imported-2.EXT and so on that is free, or has the item's content already.
func (im importer) nameBeside(name string, item Item) string {
	extension := path.Ext(name)
	stem := strings.TrimSuffix(name, extension)
	beside := stem + ".imported" + extension
	for n := 2; im.exists(beside) && !im.hasSameContent(item, beside); n++ {
		beside = fmt.Sprintf("%s.imported-%d%s", stem, n, extension)
	}
	return beside
}

// replacesTranscript reports whether name is a live transcript that has lost its first lines, or lacks lines that were saved.
// Adding those at its end would put them out of order, so the arriving transcript, which has every record, takes its place.
func (im importer) replacesTranscript(in arrival, name string) bool {
	local := in.continues
	if local == nil || name != local.Transcript() {
		return false
	}
	live, err := im.home().Open(name)
	if err != nil {
		return false
	}
	defer live.Close()
	firstRecord, err := claude.FirstRecord(live)
	if err != nil {
		return false
	}
	lacksSavedLines := local.Incomplete && live.Size() != local.Bytes
	return firstRecord != in.firstRecord || lacksSavedLines
}

// hasSameContent reports whether the local file at name has an item's content.
func (im importer) hasSameContent(item Item, name string) bool {
	local, _, err := backup.DigestFile(im.ctx, im.engine.FS, im.home().Path(name), math.MaxInt64)
	if err != nil {
		return false
	}
	arriving := backup.NewDigest()
	if err := item.Write(arriving); err != nil {
		return false
	}
	return local.Sum() == arriving.Sum()
}

// extendRecords returns the local file of records, if there is one, followed by the item's lines that it lacks.
// It does not use claude.Merge, which would replace a line that was repaired or shortened here with the other machine's.
func (im importer) extendRecords(localName string, item Item, splice claude.Splice) ([]part, error) {
	if localName == "" {
		return []part{splicedPart(item.Size, splice, item.Write)}, nil
	}
	local, err := im.home().Open(localName)
	if err != nil {
		return nil, err
	}
	defer local.Close()
	known, err := claude.KeysOf(local)
	if err != nil {
		return nil, err
	}
	return []part{
		im.engine.filePart(im.home().Path(localName), 0, local.Size(), nil),
		startLinePart(),
		newLinesPart(item.Size, splice, known, item.Write),
	}, nil
}

// importArchive copies what the other data dir has saved of a session, so that it is saved here too.
func (im importer) importArchive(s *sessions.Session, splice claude.Splice, location *backup.Location) error {
	manifest, err := im.from.Archive().Load(s.ID)
	if manifest == nil {
		return ignoreDamaged(err)
	}
	manifest.ForgetLiveFiles()
	manifest.RenewEpoch()
	for _, damaged := range im.from.Archive().Verify(manifest) {
		damaged.Lost = true
	}
	manifest.Move(splice, location.Folder, location.Dir)
	for _, pack := range manifest.Packs {
		name := archive.PackFile(pack.Name)
		if pack.Lost || pack.IsAt(im.home().Path(name)) {
			continue
		}
		copyPack := func(w io.Writer) error { return pack.Copy(w, im.from.Home.Path(name)) }
		if _, err := im.addStep("", name, streamPart(pack.Size(), copyPack)); err != nil {
			return err
		}
	}
	_, err = im.addStep("", archive.ManifestFile(s.ID), linesPart(manifest.Encode()))
	return err
}

// importNotes copies a session's notes to the id that it has here, unless there are notes for that id already.
func (im importer) importNotes(s *sessions.Session, id string) error {
	loaded, err := notes.Load(im.from.Home, s.ID)
	if err != nil {
		return err
	}
	portable := loaded.Portable()
	isEmpty := portable.Encode() == (notes.Notes{}).Encode()
	if isEmpty || im.exists(notes.File(id)) {
		return nil
	}
	if portable.Remains != nil {
		_, portable.Remains.Dir = im.mapDir(portable.Remains.Dir)
	}
	step, err := im.putFile(notes.File(id), portable.Encode())
	if err != nil {
		return err
	}
	step.IsMetadata = true
	return nil
}
