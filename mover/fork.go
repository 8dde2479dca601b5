package mover

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"ccs/backup"
	"ccs/internal/disk"
	"ccs/sessions"
	"ccs/sessions/claude"
)

// Fork says what copy of a session to make.
type Fork struct {
	ID string
	// To is a directory that Target gave, or empty for the session's own.
	To string
	// Turn is the last turn to keep, or 0 for all.
	Turn int
}

// forking is a fork that is being planned.
type forking struct {
	*Plan
	source *sessions.Session
	place  claude.Place
	how    transfer
	// cut has only its Offset for a whole fork.
	cut claude.Cut
	// results names the persisted outputs that the copied lines point at.
	results map[string]claude.Place
	// saved has the files of which the archive has more than is live, and late those that began after the cut.
	saved savedFiles
	late  map[string]bool
}

// Fork plans a copy that owns all its files. The original, which may be running, is only read.
func (p *Plan) Fork(s *sessions.Session, fork Fork) error {
	if !s.HasTranscript() {
		return fmt.Errorf("%q has no transcript to fork (%s)", s.Title, s.Origin)
	}
	if s.Empty() {
		return errors.New("the session has no messages to fork")
	}
	to, folder := s.Dir, s.Folder
	if fork.To != "" {
		to, folder = fork.To, p.folderFor(fork.To, s)
	}
	f := forking{Plan: p, source: s, place: claude.Place{Folder: folder, ID: fork.ID}, results: map[string]claude.Place{}}
	f.how = transfer{keep: true, splice: &claude.Splice{
		From: s.Dir, To: to, Renamed: p.wasRenamed(s.Dir, to, []*sessions.Session{s}), NewID: fork.ID, Sidecar: p.home().Path(f.place.Sidecar()),
	}}
	var err error
	if f.saved, err = p.engine.savedFilesOf(s, savedChoice{}); err != nil {
		return err
	}
	if note := f.saved.lossNote(); note != "" {
		p.note("%s", note)
	}
	title := claude.ForkTitle(s.Title)
	p.Action, p.owner = backup.Fork, fork.ID
	p.Sessions = append(p.Sessions, backup.Session{ID: fork.ID, After: &backup.Location{Folder: folder, Dir: to, Title: title}, Root: s.Facts.Root})
	for _, stage := range []func() error{func() error { return f.findCut(fork.Turn) }, f.copySidecar, f.copySaved, f.copyToolResults, f.copyKeyed} {
		if err := stage(); err != nil {
			return err
		}
	}
	if _, err := p.put(f.place.Sidecar()+"/"+claude.TitleFile, claude.TitleFileContent(title, p.CreatedAt)); err != nil {
		return err
	}
	trailer := claude.Titled(fork.ID, title, title)
	if fork.Turn > 0 {
		trailer += claude.EndsAt(fork.ID, f.cut.Prompt, f.cut.Leaf)
	}
	if to != "" {
		trailer += claude.Relocated(fork.ID, to, to != s.Dir || s.Facts.Worktree == "")
	}
	lines := p.engine.filePart(p.home().Path(s.Transcript()), 0, f.cut.Offset, f.how.splice)
	if whole, isSaved := f.saved.find(s.Transcript()); isSaved {
		lines = splicedPart(f.cut.Offset, *f.how.splice, func(w io.Writer) error { return whole.WriteUpTo(w, f.cut.Offset) })
	}
	_, err = p.add("", f.place.Transcript(), lines, linesPart(trailer))
	return err
}

func (f *forking) findCut(turn int) error {
	transcript, err := f.source.Open()
	if err != nil {
		return err
	}
	defer transcript.Close()
	if f.source.Problem != "" {
		return errors.New(f.source.Problem)
	}
	if f.cut.Offset = f.source.Facts.Read; turn != 0 {
		if f.cut, err = claude.CutAfter(transcript, turn); err != nil {
			return err
		}
		if f.cut.Turn > turn {
			f.note("turn %d stays in, because it began while a tool was running", f.cut.Turn)
		}
	}
	return claude.ToolResultsIn(transcript, f.cut.Offset, f.results)
}

// copySidecar copies the subagents that began before the cut, and the other files of the sidecar.
func (f *forking) copySidecar() error {
	s, late := f.source, map[string]bool{claude.PlaceOf(f.source).Sidecar() + "/" + claude.TitleFile: true}
	f.late = late
	for _, name := range s.Files {
		if !claude.HoldsRecords(name) {
			continue
		}
		agent, err := s.OpenFile(name)
		if err != nil {
			return err
		}
		start, err := claude.StartOf(agent)
		if !f.cut.At.IsZero() && start.After(f.cut.At) {
			late[s.PathOf(name)], late[s.PathOf(strings.TrimSuffix(name, claude.TranscriptExt)+claude.AgentMetaExt)] = true, true
		} else {
			err = errors.Join(err, claude.ToolResultsIn(agent, agent.Size(), f.results))
		}
		if err := errors.Join(err, agent.Close()); err != nil {
			return err
		}
	}
	for _, name := range looseFiles(s) {
		if !f.wantsLive(s.PathOf(name)) || !disk.Exists(f.home().Path(s.PathOf(name))) {
			continue
		}
		if _, err := f.carry(s.PathOf(name), f.place.Sidecar()+"/"+claude.SubagentsDir+"/"+name, f.how); err != nil {
			return err
		}
	}
	return f.carryTree(claude.PlaceOf(s).Sidecar(), f.place.Sidecar(), f.how, f.wantsLive)
}

// wants reports whether the fork gets a copy of one of the session's other files.
func (f *forking) wants(name string) bool {
	_, named := f.results[path.Base(name)]
	unused := f.cut.Turn > 0 && path.Base(path.Dir(name)) == claude.ToolResultsDir && !named
	return !f.late[name] && !unused && path.Base(name) != ".lock"
}

// wantsLive is wants for a live file, which is not taken where the archive has more of it.
func (f *forking) wantsLive(name string) bool {
	_, isSaved := f.saved.find(name)
	return f.wants(name) && !isSaved
}

// copySaved copies the other files of which the archive has more than is live.
func (f *forking) copySaved() error {
	for _, file := range f.saved.files {
		target := claude.PlaceOf(f.source).Carry(file.Path, f.place)
		isShared := target == file.Path // As a plan is.
		if file.Path == f.source.Transcript() || !f.wants(file.Path) || isShared && file.Live.Kind != disk.Missing {
			continue
		}
		content := writtenPart(file.Size(), file.Write)
		if file.Saved.HoldsRecords() {
			content = splicedPart(file.Size(), *f.how.splice, file.Write)
		}
		step, err := f.add("", target, content)
		if err != nil {
			return err
		}
		step.After.ModTime, step.After.Mode = file.Saved.ModTime, file.Saved.Mode&0o777|disk.FileMode
	}
	return nil
}

// copyToolResults fetches the outputs that are another session's, as in the client's own forks.
func (f *forking) copyToolResults() error {
	folders, err := os.ReadDir(f.home().Path(claude.ProjectsDir))
	if disk.IsMissing(err) {
		return nil
	}
	for _, name := range slices.Sorted(maps.Keys(f.results)) {
		tail := "/" + claude.ToolResultsDir + "/" + name
		// Its owner may have been moved since the path was recorded.
		for _, folder := range folders {
			source := claude.Place{Folder: folder.Name(), ID: f.results[name].ID}.Sidecar() + tail
			if err == nil && f.published[f.place.Sidecar()+tail] == nil && disk.Exists(f.home().Path(source)) {
				_, err = f.carry(source, f.place.Sidecar()+tail, f.how)
			}
		}
	}
	return err
}

// copyKeyed copies checkpoints and tasks.
func (f *forking) copyKeyed() error {
	targets := f.place.KeyedByID()
	for i, source := range claude.PlaceOf(f.source).KeyedByID() {
		if !disk.IsDir(f.home().Path(source)) {
			continue
		}
		if err := f.carryTree(source, targets[i], transfer{keep: true}, f.wantsLive); err != nil {
			return err
		}
	}
	// A fork is new, and the client's cleanup must not take its outputs for their age.
	for _, s := range f.steps {
		f.freshen(s)
	}
	return nil
}
