package mover

import (
	"errors"
	"fmt"
	"path"
	"strings"

	"ccs/backup"
	"ccs/internal/disk"
	"ccs/sessions"
	"ccs/sessions/claude"
)

// Move plans moving sessions, newest first, to the directory to, which must come from Target.
func (p *Plan) Move(list []*sessions.Session, to string) error {
	list, err := p.admit(list, sessions.Moving)
	if err != nil {
		return err
	}
	p.Action = backup.Move
	renamed := map[string]bool{}
	for dir, group := range groupByDir(list) {
		renamed[dir] = p.wasRenamed(dir, to, group)
	}
	moves := map[string]*claude.Splice{}
	for _, s := range list {
		if s.Dir == to && p.folderFor(to, s) == s.Folder && s.Facts.Worktree == "" {
			p.addNote("%q is already in %s", s.Title, to)
			continue
		}
		splice := claude.Splice{From: s.Dir, To: to, Renamed: renamed[s.Dir]}
		moves[s.ID] = &splice
		if err := p.moveSession(s, to, splice); err != nil {
			return err
		}
	}
	if len(p.Sessions) == 0 {
		return errors.New(strings.Join(p.Notes, "\n"))
	}
	p.history.repoint(moves)
	return nil
}

func groupByDir(list []*sessions.Session) map[string][]*sessions.Session {
	byDir := map[string][]*sessions.Session{}
	for _, s := range list {
		byDir[s.Dir] = append(byDir[s.Dir], s)
	}
	return byDir
}

// wasRenamed reports whether to is the directory from under a new name: the old one is gone, and the new one has
// the files that the sessions wrote. Only then may /rewind write there. In an unrelated directory it would do damage.
func (p *Plan) wasRenamed(from, to string, list []*sessions.Session) bool {
	if from == "" || from == to {
		return false
	}
	if disk.IsDir(from) {
		return disk.Same(from, to)
	}
	if isOtherCheckout(from, to, list) {
		p.addNote("%s was a worktree, and %s is another checkout, so /rewind will leave it alone", from, to)
		return false
	}
	match := claude.FootprintIn(from, list).MatchIn(to, true)
	switch {
	case match.Convincing():
		p.addNote("%s has the files that were edited in %s, so /rewind will restore them there", to, from)
	case match.Files > 0:
		p.addNote("%s lacks the files that were edited in %s, so /rewind will leave it alone", to, from)
	}
	return match.Convincing()
}

// folderFor names the project folder for dir. If that is the session's present folder under another name,
// through a symlink or on a disk that ignores case, it returns the present name.
func (p *Plan) folderFor(dir string, s *sessions.Session) string {
	folder := claude.FolderName(dir)
	if disk.Same(p.home().Path(claude.ProjectsDir, folder), p.home().Path(claude.ProjectsDir, s.Folder)) {
		return s.Folder
	}
	return folder
}

// moveSession plans one session's move: its jobs, temporary files and metadata, and then its live files if it has any.
func (p *Plan) moveSession(s *sessions.Session, to string, splice claude.Splice) error {
	place := claude.Place{Folder: p.folderFor(to, s), ID: s.ID}
	splice.Owner = s.ID
	splice.Sidecar = p.home().Path(place.Sidecar())
	location := &backup.Location{Folder: place.Folder, Dir: to, Title: s.Title}
	p.beginSession(s, location)
	if err := p.repointJobs(place, s.Dir, to); err != nil {
		return err
	}
	if err := p.moveTemp(s, place); err != nil {
		return err
	}
	if err := p.updateMetadata(s.ID, *location, &splice); err != nil {
		return err
	}
	if !s.IsLive() {
		return nil
	}

	changesFolder := place != claude.PlaceOf(s)
	if changesFolder && p.isTaken(place.Transcript()) {
		return fmt.Errorf("%s already has a session with the id %s: %s", to, s.ID, p.home().Path(place.Transcript()))
	}
	options := transferOptions{splice: &splice}
	if err := p.transferTree(claude.PlaceOf(s).Sidecar(), place.Sidecar(), options, nil); err != nil {
		return err
	}
	for _, name := range legacyAgentFiles(s) {
		if _, err := p.transferFile(s.PathOf(name), place.InFolder(name), options); err != nil {
			return err
		}
	}
	transcript, err := p.transferFile(s.Transcript(), place.Transcript(), options)
	if err != nil {
		return err
	}
	leavesWorktree := s.Facts.Worktree != "" || s.Facts.WorktreeOf != ""
	transcript.appendLines(claude.Relocated(s.ID, to, leavesWorktree))
	if changesFolder {
		p.EmptiedDirs = append(p.EmptiedDirs, path.Dir(s.Transcript()))
	}
	return nil
}

// legacyAgentFiles are the agent files that older clients put beside the transcript.
func legacyAgentFiles(s *sessions.Session) (names []string) {
	for _, name := range s.Files {
		if claude.IsAgentFile(name) {
			names = append(names, name)
		}
	}
	return names
}
