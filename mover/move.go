package mover

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"ccs/backup"
	"ccs/internal/disk"
	"ccs/internal/parallel"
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
	renamed := p.renamedDirs(groupByDir(list), to)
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

// renamedDirs is wasRenamed for the sessions of several directories. That reads transcripts, so it uses all cores.
func (p *Plan) renamedDirs(byDir map[string][]*sessions.Session, to string) map[string]bool {
	dirs := slices.Sorted(maps.Keys(byDir))
	verdicts := make([]renameVerdict, len(dirs))
	parallel.Times(len(dirs), func(i int) { verdicts[i] = judgeRename(dirs[i], to, byDir[dirs[i]]) })
	renamed := map[string]bool{}
	for i, dir := range dirs {
		renamed[dir] = p.accept(verdicts[i])
	}
	return renamed
}

// wasRenamed reports whether to is the directory from under a new name: the old one is gone, and the new one has
// the files that the sessions wrote. Only then may /rewind write there. In an unrelated directory it would do damage.
func (p *Plan) wasRenamed(from, to string, list []*sessions.Session) bool {
	return p.accept(judgeRename(from, to, list))
}

// renameVerdict is the answer of wasRenamed, with any note that explains it.
type renameVerdict struct {
	renamed bool
	note    string
}

// accept adds a verdict's note to the plan, and returns its answer.
func (p *Plan) accept(verdict renameVerdict) bool {
	if verdict.note != "" {
		p.Notes = append(p.Notes, verdict.note)
	}
	return verdict.renamed
}

func judgeRename(from, to string, list []*sessions.Session) renameVerdict {
	if from == "" || from == to {
		return renameVerdict{}
	}
	if disk.IsDir(from) {
		return renameVerdict{renamed: disk.Same(from, to)}
	}
	if isOtherCheckout(from, to, list) {
		return renameVerdict{note: fmt.Sprintf("%s was a worktree, and %s is another checkout, so /rewind will leave it alone", from, to)}
	}
	match := claude.FootprintIn(from, list).MatchIn(to, true)
	verdict := renameVerdict{renamed: match.Convincing()}
	switch {
	case verdict.renamed:
		verdict.note = fmt.Sprintf("%s has the files that were edited in %s, so /rewind will restore them there", to, from)
	case match.Files > 0:
		verdict.note = fmt.Sprintf("%s lacks the files that were edited in %s, so /rewind will leave it alone", to, from)
	}
	return verdict
}

// folderFor names the project folder for dir. If that is the session's present folder under another name,
// through a symlink or on a disk that ignores case, it returns the present name.
func (p *Plan) folderFor(dir string, s *sessions.Session) string {
	key := folderMove{from: s.Folder, toDir: dir}
	if folder, known := p.targetFolders[key]; known {
		return folder
	}
	folder := claude.FolderName(dir)
	if disk.Same(p.home().Path(claude.ProjectsDir, folder), p.home().Path(claude.ProjectsDir, s.Folder)) {
		folder = s.Folder
	}
	p.targetFolders[key] = folder
	return folder
}

// folderMove is the way from a project folder to a directory.
type folderMove struct{ from, toDir string }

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
