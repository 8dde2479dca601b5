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

// Move plans moving sessions, newest first, to the directory to, which Target gave.
func (p *Plan) Move(list []*sessions.Session, to string) error {
	p.Action = backup.Move
	renamed, moves := map[string]bool{}, map[string]*claude.Splice{}
	byDir := map[string][]*sessions.Session{}
	for _, s := range list {
		byDir[s.Dir] = append(byDir[s.Dir], s)
	}
	for dir, group := range byDir {
		renamed[dir] = p.wasRenamed(dir, to, group)
	}
	for _, s := range list {
		if s.Dir == to && p.folderFor(to, s) == s.Folder && s.Facts.Worktree == "" {
			p.note("%q is already in %s", s.Title, to)
			continue
		}
		moves[s.ID] = &claude.Splice{From: s.Dir, To: to, Renamed: renamed[s.Dir]}
		if err := p.moveSession(s, to, *moves[s.ID]); err != nil {
			return err
		}
	}
	if len(p.Sessions) == 0 {
		return errors.New(strings.Join(p.Notes, "\n"))
	}
	p.history.follow(moves)
	return nil
}

// wasRenamed decides whether /rewind may write to the new directory. It may only where the old one
// is gone and the new one has the files that the sessions wrote; in a stranger it would do damage.
func (p *Plan) wasRenamed(from, to string, list []*sessions.Session) bool {
	if from == "" || from == to {
		return false
	}
	if disk.IsDir(from) {
		return disk.Same(from, to)
	}
	match := claude.FootprintIn(from, list).MatchIn(to, true)
	switch {
	case match.Convincing():
		p.note("%s has the files that were edited in %s, so /rewind will restore them there", to, from)
	case match.Files > 0:
		p.note("%s lacks the files that were edited in %s, so /rewind will leave it alone", to, from)
	}
	return match.Convincing()
}

// folderFor names the project folder for dir. That is the session's own folder where the two are
// one: through a symlink, or on a disk that ignores case.
func (p *Plan) folderFor(dir string, s *sessions.Session) string {
	folder := claude.FolderName(dir)
	if disk.Same(p.home().Path(claude.ProjectsDir, folder), p.home().Path(claude.ProjectsDir, s.Folder)) {
		return s.Folder
	}
	return folder
}

func (p *Plan) moveSession(s *sessions.Session, to string, splice claude.Splice) error {
	place := claude.Place{Folder: p.folderFor(to, s), ID: s.ID}
	splice.Owner, splice.Sidecar = s.ID, p.home().Path(place.Sidecar())
	p.begin(s, &backup.Location{Folder: place.Folder, Dir: to, Title: s.Title})
	if err := errors.Join(p.repointJobs(place, s.Dir, to), p.moveTemp(s, place)); err != nil {
		return err
	}
	if err := p.follow(s.ID, *p.Sessions[len(p.Sessions)-1].After, &splice); err != nil || !s.IsLive() {
		return err
	}
	if place != claude.PlaceOf(s) && (disk.Exists(p.home().Path(place.Transcript())) || p.published[place.Transcript()] != nil) {
		return fmt.Errorf("%s already has a session with the id %s: %s", to, s.ID, p.home().Path(place.Transcript()))
	}
	how := transfer{splice: &splice}
	if err := p.carryTree(claude.PlaceOf(s).Sidecar(), place.Sidecar(), how, nil); err != nil {
		return err
	}
	for _, name := range looseFiles(s) {
		if _, err := p.carry(s.PathOf(name), place.InFolder(name), how); err != nil {
			return err
		}
	}
	transcript, err := p.carry(s.Transcript(), place.Transcript(), how)
	if err != nil {
		return err
	}
	transcript.content = append(transcript.content, linesPart(claude.Relocated(s.ID, to, s.Facts.Worktree+s.Facts.WorktreeOf != "")))
	if place != claude.PlaceOf(s) {
		p.EmptiedDirs = append(p.EmptiedDirs, path.Dir(s.Transcript()))
	}
	return nil
}

// repointJobs has the background jobs and the team of a session, which is now at place, go on in its new directory.
func (p *Plan) repointJobs(place claude.Place, from, to string) error {
	for _, file := range p.extras().Repointed(place.ID, claude.Splice{From: from, To: to}, p.home().Path(place.Transcript())) {
		if p.published[file.Name] != nil {
			continue
		}
		s, err := p.put(file.Name, file.Content)
		if err != nil {
			return err
		}
		s.Follows = true
	}
	return nil
}

// looseFiles are the agent files that older clients put beside the transcript.
func looseFiles(s *sessions.Session) (names []string) {
	for _, name := range s.Files {
		if claude.IsAgentFile(name) {
			names = append(names, name)
		}
	}
	return names
}
