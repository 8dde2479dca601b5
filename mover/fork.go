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
	// Slim leaves out old images and long tool output.
	Slim bool
}

// forkPlanner plans one fork.
type forkPlanner struct {
	*Plan
	source *sessions.Session
	// place is where the fork will be.
	place   claude.Place
	options transferOptions
	// cut is where the copy ends. For a fork of the whole session, only its Offset is set.
	cut claude.Cut
	// toolResults has the tool outputs that the copied lines point at, by file name, each with the session that owns it.
	toolResults map[string]claude.Place
	// saved has the files of which the archive has more than is live.
	saved savedFiles
	// excluded has the files that are not copied: the title, and the subagents that began after the cut.
	excluded map[string]bool
}

// Fork plans a copy that owns all its files. The original, which may be running, is only read.
func (p *Plan) Fork(s *sessions.Session, fork Fork) error {
	if err := s.Allow(sessions.Forking); err != nil {
		return err
	}
	if !s.HasTranscript() {
		return fmt.Errorf("%q has no transcript to fork (%s)", s.Title, s.Origin)
	}
	if s.Empty() {
		return errors.New("the session has no messages to fork")
	}
	location := &backup.Location{Folder: s.Folder, Dir: s.Dir, Title: claude.ForkTitle(s.Title)}
	if fork.To != "" {
		location.Dir = fork.To
		location.Folder = p.folderFor(fork.To, s)
	}
	place := claude.Place{Folder: location.Folder, ID: fork.ID}
	splice := &claude.Splice{
		From:    s.Dir,
		To:      location.Dir,
		Renamed: p.wasRenamed(s.Dir, location.Dir, []*sessions.Session{s}),
		NewID:   fork.ID,
		Sidecar: p.home().Path(place.Sidecar()),
	}
	saved, err := p.engine.savedFilesOf(s, savedOptions{})
	if err != nil {
		return err
	}
	if note := saved.lossNote(); note != "" {
		p.addNote("%s", note)
	}
	p.Action = backup.Fork
	p.currentSession = fork.ID
	p.Sessions = append(p.Sessions, backup.Session{ID: fork.ID, After: location, Root: s.Facts.Root})

	f := forkPlanner{
		Plan:        p,
		source:      s,
		place:       place,
		options:     transferOptions{keepSource: true, splice: splice},
		toolResults: map[string]claude.Place{},
		saved:       saved,
		excluded:    map[string]bool{titleFileOf(claude.PlaceOf(s)): true},
	}
	if err := f.findCut(fork.Turn); err != nil {
		return err
	}
	if fork.Slim {
		if err := f.planSlimming(); err != nil {
			return err
		}
	}
	if err := f.copySideFiles(); err != nil {
		return err
	}
	if _, err := p.putFile(titleFileOf(place), claude.TitleFileContent(location.Title, p.CreatedAt)); err != nil {
		return err
	}
	return f.copyTranscript(fork, location)
}

// findCut finds where the copy ends, and collects the tool outputs that the lines before that point at. Turn 0 takes all.
func (f *forkPlanner) findCut(turn int) error {
	transcript, err := f.source.Open()
	if err != nil {
		return err
	}
	defer transcript.Close()
	if f.source.Problem != "" {
		return errors.New(f.source.Problem)
	}
	f.cut.Offset = f.source.Facts.Read
	if turn != 0 {
		f.cut, err = claude.CutAfter(transcript, turn)
		if err != nil {
			return err
		}
		if f.cut.Turn > turn {
			f.addNote("turn %d stays in, because it began while a tool was running", f.cut.Turn)
		}
	}
	return claude.ToolResultsIn(transcript, f.cut.Offset, f.toolResults)
}

// planSlimming works out what to cut from the lines that are copied.
func (f *forkPlanner) planSlimming() error {
	transcript, err := f.source.Open()
	if err != nil {
		return err
	}
	defer transcript.Close()
	f.Slimming, err = claude.PlanSlimming(transcript, f.cut.Offset, f.cut.Leaf)
	return err
}

// copyTranscript copies the lines up to the cut, and adds those that give the fork its title, its end and its directory.
func (f *forkPlanner) copyTranscript(fork Fork, location *backup.Location) error {
	s := f.source
	trailer := claude.Titled(fork.ID, location.Title, location.Title)
	if fork.Turn > 0 {
		trailer += claude.EndsAt(fork.ID, f.cut.Prompt, f.cut.Leaf)
	}
	if location.Dir != "" {
		staysInWorktree := location.Dir == s.Dir && s.Facts.Worktree != ""
		trailer += claude.Relocated(fork.ID, location.Dir, !staysInWorktree)
	}
	splice := *f.options.splice
	splice.Slimming = f.Slimming
	lines := f.engine.filePart(f.home().Path(s.Transcript()), 0, f.cut.Offset, &splice)
	if whole, isSaved := f.saved.find(s.Transcript()); isSaved {
		lines = splicedPart(f.cut.Offset, splice, func(w io.Writer) error { return whole.WriteUpTo(w, f.cut.Offset) })
	}
	_, err := f.addStep("", f.place.Transcript(), lines, linesPart(trailer))
	return err
}

// copySideFiles copies all of the session but its transcript and title.
func (f *forkPlanner) copySideFiles() error {
	for _, name := range f.source.Files {
		if !claude.HoldsRecords(name) {
			continue
		}
		if err := f.scanSubagent(name); err != nil {
			return err
		}
	}
	if err := f.copySidecar(); err != nil {
		return err
	}
	if err := f.copySaved(); err != nil {
		return err
	}
	if err := f.copyToolResults(); err != nil {
		return err
	}
	if err := f.copyCheckpointsAndTasks(); err != nil {
		return err
	}
	// A fork is new, so the client's cleanup must not take its files for their age.
	for _, s := range f.steps {
		f.protectFromCleanup(s)
	}
	return nil
}

// scanSubagent excludes a subagent that began after the cut. Of any other it collects the tool outputs.
func (f *forkPlanner) scanSubagent(name string) error {
	transcript, err := f.source.OpenFile(name)
	if err != nil {
		return err
	}
	defer transcript.Close()
	start, err := claude.StartOf(transcript)
	if err != nil {
		return err
	}
	if f.cut.At.IsZero() || !start.After(f.cut.At) {
		return claude.ToolResultsIn(transcript, transcript.Size(), f.toolResults)
	}
	metaFile := strings.TrimSuffix(name, claude.TranscriptExt) + claude.AgentMetaExt
	f.excluded[f.source.PathOf(name)] = true
	f.excluded[f.source.PathOf(metaFile)] = true
	return nil
}

// copySidecar copies the live files of the sidecar. An older client's agent files go into the fork's sidecar too.
func (f *forkPlanner) copySidecar() error {
	for _, name := range legacyAgentFiles(f.source) {
		source := f.source.PathOf(name)
		if !f.wantsLive(source) || !f.exists(source) {
			continue
		}
		if _, err := f.transferFile(source, f.place.Sidecar()+"/"+claude.SubagentsDir+"/"+name, f.options); err != nil {
			return err
		}
	}
	return f.transferTree(claude.PlaceOf(f.source).Sidecar(), f.place.Sidecar(), f.options, f.wantsLive)
}

// wants reports whether the fork gets a copy of one of the session's side files.
func (f *forkPlanner) wants(name string) bool {
	_, isReferenced := f.toolResults[path.Base(name)]
	isToolResult := path.Base(path.Dir(name)) == claude.ToolResultsDir
	isPastCut := f.cut.Turn > 0 && isToolResult && !isReferenced
	return !f.excluded[name] && !isPastCut && path.Base(name) != ".lock"
}

// wantsLive reports whether the fork gets a copy of a live file. If the archive has more of the file, copySaved takes it instead.
func (f *forkPlanner) wantsLive(name string) bool {
	return f.wants(name) && !f.saved.has(name)
}

// copySaved copies the side files of which the archive has more than is live.
func (f *forkPlanner) copySaved() error {
	for _, file := range f.saved.files {
		if file.Path == f.source.Transcript() || !f.wants(file.Path) {
			continue
		}
		target := claude.PlaceOf(f.source).Carry(file.Path, f.place)
		if target == file.Path && file.Live.Kind != disk.Missing {
			continue // Both sessions use this one file, as they do a plan, and it is there already.
		}
		content := streamPart(file.Size(), file.Write)
		if file.Saved.HoldsRecords() {
			content = splicedPart(file.Size(), *f.options.splice, file.Write)
		}
		step, err := f.addStep("", target, content)
		if err != nil {
			return err
		}
		step.After.ModTime = file.Saved.ModTime
		step.After.Mode = usableMode(file.Saved.Mode)
	}
	return nil
}

// copyToolResults copies the tool outputs that are in another session's sidecar, as those of the client's own forks are.
func (f *forkPlanner) copyToolResults() error {
	folders, err := os.ReadDir(f.home().Path(claude.ProjectsDir))
	if disk.IsMissing(err) {
		return nil
	}
	if err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(f.toolResults)) {
		inSidecar := "/" + claude.ToolResultsDir + "/" + name
		target := f.place.Sidecar() + inSidecar
		// The owner may have been moved since the path was recorded, so every project folder is tried.
		for _, folder := range folders {
			source := claude.Place{Folder: folder.Name(), ID: f.toolResults[name].ID}.Sidecar() + inSidecar
			if f.writes(target) || !f.exists(source) {
				continue
			}
			if _, err := f.transferFile(source, target, f.options); err != nil {
				return err
			}
		}
	}
	return nil
}

// copyCheckpointsAndTasks copies the folders outside the project folder that are named after the session's id.
func (f *forkPlanner) copyCheckpointsAndTasks() error {
	targets := f.place.KeyedByID()
	for i, source := range claude.PlaceOf(f.source).KeyedByID() {
		if !disk.IsDir(f.home().Path(source)) {
			continue
		}
		if err := f.transferTree(source, targets[i], transferOptions{keepSource: true}, f.wantsLive); err != nil {
			return err
		}
	}
	return nil
}
