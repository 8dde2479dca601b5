package catalog

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"ccs/internal/anypath"
	"ccs/internal/disk"
	"ccs/internal/gitdir"
	"ccs/internal/text"
	"ccs/sessions"
	"ccs/sessions/claude"
)

// Snapshot is the sessions at one moment.
type Snapshot struct {
	// Sessions is ordered by last activity, newest first.
	Sessions []*sessions.Session
	// Unread counts the sessions still being read, in a partial snapshot.
	Unread int
	// Problems names the project folders, manifests and notes that could not be read.
	Problems []error
	// DamagedManifests has the ids of those among them that can be rebuilt from their packs.
	DamagedManifests []string
	// Version differs between snapshots that differ.
	Version uint64

	// entries is in step with Sessions.
	entries []*entry
}

func (c *Catalog) snapshot() Snapshot {
	var snapshot Snapshot
	total := 0
	for _, f := range c.folders {
		total += len(f.entries)
	}
	all := make([]sessions.Session, 0, total)
	entries := make([]*entry, 0, total)
	registry := c.home.ReadRegistry()
	for _, f := range c.folders {
		if f.err != nil && !disk.IsMissing(f.err) {
			snapshot.Problems = append(snapshot.Problems, f.err)
		}
		var siblingDir *string
		for _, e := range f.entries {
			if !e.listed() || f.standing != sessions.Live && c.liveOnly {
				continue
			}
			s := e.session(c.home)
			if c.annotate(&s, e, f.standing); s.Dir == "" && f.standing == sessions.Live {
				if siblingDir == nil {
					siblingDir = new(f.dir())
				}
				s.Dir = *siblingDir
			}
			snapshot.Version += e.revision + e.allCaptions
			if s.Running = registry.Running(s.ID); s.Running != nil {
				snapshot.Version += text.Hash(s.ID + s.Running.State())
			}
			all, entries = append(all, s), append(entries, e)
		}
	}
	snapshot.Version += c.saved.version + c.noted.version
	snapshot.Problems = slices.Concat(snapshot.Problems, c.saved.problems(), c.noted.problems())
	for id, saved := range c.saved.cards {
		if saved.damaged {
			snapshot.DamagedManifests = append(snapshot.DamagedManifests, id)
		}
	}
	snapshot.Sessions, snapshot.entries = newestFirst(all, entries)
	return snapshot
}

// newestFirst sorts keys, which lie together in memory as the sessions do not.
func newestFirst(all []sessions.Session, entries []*entry) ([]*sessions.Session, []*entry) {
	type rank struct {
		at    int64
		index int
	}
	ranks := make([]rank, len(all))
	for i := range all {
		ranks[i] = rank{all[i].LastActiveAt.UnixMilli(), i}
	}
	slices.SortFunc(ranks, func(a, b rank) int {
		if a.at != b.at {
			return cmp.Compare(b.at, a.at)
		}
		return cmp.Or(strings.Compare(all[a.index].ID, all[b.index].ID), strings.Compare(all[a.index].Folder, all[b.index].Folder))
	})
	sorted, sortedEntries := make([]*sessions.Session, len(all)), make([]*entry, len(all))
	for i, r := range ranks {
		sorted[i], sortedEntries[i] = &all[r.index], entries[r.index]
	}
	return sorted, sortedEntries
}

func (e *entry) session(source sessions.Source) sessions.Session {
	s := sessions.Session{
		ID: e.place.ID, Folder: e.place.Folder, Format: claude.Format, Facts: &e.facts, Source: source, Files: e.names, Spend: e.spend, Problem: e.problem,
		Revision: e.revision, LiveRevision: e.liveRevision(), Incomplete: e.live != nil, ModTime: e.liveFiles().transcript.Stamp.Modified(),
		Title: e.facts.Title(e.fileTitle, e.caption), Dir: cmp.Or(e.facts.Dir(), e.hintedDir),
		LastActiveAt: time.UnixMilli(cmp.Or(e.facts.LastActive, e.transcript.Stamp.ModTime/1e6)),
		Bytes:        e.transcript.Stamp.Size, DiskBytes: e.transcript.Stamp.Size, Worktree: e.facts.Worktree,
	}
	for _, spend := range e.spend {
		s.Tokens = s.Tokens.Plus(spend.Tokens)
	}
	for _, m := range e.marks {
		s.DiskBytes += m.Stamp.Size
	}
	switch {
	case s.Title != "":
	case s.Problem != "":
		s.Title = "(unreadable)"
	case s.Empty():
		s.Title = "(no messages)"
	default:
		s.Title = "(untitled)"
	}
	return s
}

// dir is the directory that the folder's sessions name, preferring one that the folder is named after.
func (f *folder) dir() (best string) {
	fits := false
	for _, e := range f.entries {
		dir := cmp.Or(e.facts.Dir(), e.hintedDir)
		if dir == "" || dir == best {
			continue
		}
		if named := claude.FolderName(dir) == f.name; best == "" || named && !fits || named == fits && dir < best {
			best, fits = dir, named
		}
	}
	return best
}

func describeRepositories(list []*sessions.Session) {
	known := map[string]gitdir.Info{}
	for _, s := range list {
		info, ok := known[s.Dir]
		if !ok {
			info = gitdir.Describe(s.Dir)
			known[s.Dir] = info
		}
		s.Repo, s.Worktree = cmp.Or(s.Repo, info.Repo), cmp.Or(s.Worktree, info.Worktree)
	}
}

// Project is the sessions of one directory.
type Project struct {
	Dir string
	// Name is the shortest end of Dir that no other project has.
	Name     string
	Exists   bool
	Sessions []*sessions.Session
}

// Projects groups sessions by directory, in the order of each one's first session.
func Projects(list []*sessions.Session) []*Project {
	projects := group(list)
	for _, p := range projects {
		p.Exists = disk.IsDir(p.Dir)
	}
	return projects
}

// ProjectNames gives each directory's Project.Name.
func ProjectNames(list []*sessions.Session) map[string]string {
	names := map[string]string{}
	for _, p := range group(list) {
		names[p.Dir] = p.Name
	}
	return names
}

func group(list []*sessions.Session) []*Project {
	var projects []*Project
	byDir := map[string]*Project{}
	for _, s := range list {
		p := byDir[s.Dir]
		if p == nil {
			p = &Project{Dir: s.Dir}
			byDir[s.Dir], projects = p, append(projects, p)
		}
		p.Sessions = append(p.Sessions, s)
	}
	name(projects, 1)
	return projects
}

// name gives each project its last depth path elements, and more to those that then clash.
func name(projects []*Project, depth int) {
	clashes := map[string][]*Project{}
	for _, p := range projects {
		parts := anypath.Parts(p.Dir)
		if depth > len(parts) {
			p.Name = cmp.Or(p.Dir, "(unknown)")
			continue
		}
		p.Name = strings.Join(parts[len(parts)-depth:], "/")
		clashes[p.Name] = append(clashes[p.Name], p)
	}
	for _, same := range clashes {
		if len(same) > 1 {
			name(same, depth+1)
		}
	}
}
