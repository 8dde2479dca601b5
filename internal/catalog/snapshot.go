package catalog

import (
	"cmp"
	"slices"
	"strings"

	"ccs/internal/gitdir"
	"ccs/internal/notes"
	"ccs/internal/text"
	"ccs/sessions"
	"ccs/sessions/agents"
	"ccs/sessions/claude"
)

// Snapshot is the sessions at one moment.
type Snapshot struct {
	// Sessions is ordered by last activity, newest first.
	Sessions []*sessions.Session
	// Unread counts the sessions still being read, in a partial snapshot.
	Unread int
	// Problems names the project folders, manifests and notes that could not be read, and has each AgentProblem.
	Problems []error
	// DamagedManifests has the ids of those among them that can be rebuilt from their packs.
	DamagedManifests []string
	// Version differs between snapshots that differ.
	Version uint64

	// entries is in step with Sessions.
	entries []*entry
	// history is nil if only live sessions were ever asked for.
	history *claude.HistoryIndex
	shown   agents.Set
	// watched has the paths whose stamps change when another agent's session comes or goes.
	watched []string
}

// Hides reports whether a CacheKey is that of an agent which the snapshot leaves out.
// A cache keeps what it has on such a session, since the next command may show it again.
func (s Snapshot) Hides(cacheKey string) bool {
	name, _, _ := strings.Cut(cacheKey, "/")
	i := slices.IndexFunc(originTraits, func(origin traits) bool { return origin.name == name })
	return i >= 0 && !s.shown.Has(originTraits[i].agent.format)
}

// HiddenIn returns the items of a cache, by CacheKey, that a snapshot Hides.
func HiddenIn[Item any](snapshot Snapshot, cached map[string]Item) map[string]Item {
	hidden := map[string]Item{}
	for key, item := range cached {
		if snapshot.Hides(key) {
			hidden[key] = item
		}
	}
	return hidden
}

// CacheKey returns the name under which a cache files Sessions[i].
func (s Snapshot) CacheKey(i int) string { return s.entries[i].key.String() }

// Marks returns how far each file of Sessions[i] was read, by its name in Files. The transcript's name is empty.
func (s Snapshot) Marks(i int) map[string]Mark { return s.entries[i].marks() }

// Prompts gives a session's lines in the prompt history, with their pastes, as a made-up transcript.
// version changes with them, and is 0 if there are none.
func (s Snapshot) Prompts(home claude.Home, id string) (source sessions.Source, version uint64) {
	var lines claude.HistoryRange
	if s.history != nil {
		lines = s.history.Sessions[id]
	}
	return claude.LostSession{Home: home, Place: claude.Place{ID: id}, Prompts: lines}, promptsVersion(home, lines)
}

// setSessions fills in the sessions, newest first. The two lists are in step.
func (s *Snapshot) setSessions(list []sessions.Session, entries []*entry) {
	// Sorting small keys is quicker, because they lie together in memory and the sessions do not.
	type sortKey struct {
		lastActive int64
		index      int
	}
	keys := make([]sortKey, len(list))
	for i := range list {
		keys[i] = sortKey{lastActive: list[i].LastActiveAt.UnixMilli(), index: i}
	}
	slices.SortFunc(keys, func(a, b sortKey) int {
		if a.lastActive != b.lastActive {
			return cmp.Compare(b.lastActive, a.lastActive)
		}
		first, second := &list[a.index], &list[b.index]
		return cmp.Or(strings.Compare(first.ID, second.ID), strings.Compare(first.Folder, second.Folder))
	})
	s.Sessions = make([]*sessions.Session, len(list))
	s.entries = make([]*entry, len(list))
	for i, key := range keys {
		s.Sessions[i] = &list[key.index]
		s.entries[i] = entries[key.index]
	}
}

// addRepositories fills in Repo and Worktree from git's files, where they are not yet known.
func addRepositories(list []*sessions.Session) {
	byDir := map[string]gitdir.Info{}
	for _, s := range list {
		info, known := byDir[s.Dir]
		if !known {
			info = gitdir.Describe(s.Dir)
			byDir[s.Dir] = info
		}
		s.Repo = cmp.Or(s.Repo, info.Repo)
		s.Worktree = cmp.Or(s.Worktree, info.Worktree)
	}
}

// linkRepositories lets each session answer Repository. The work is left until one is asked, since most commands never do.
func (s *Snapshot) linkRepositories(list []sessions.Session) {
	finder := &repositoryFinder{list: list}
	for i := range list {
		list[i].Repositories = finder
	}
}

// markHidden marks the sessions of the projects that the user has hidden.
func (s *Snapshot) markHidden(home claude.Home) {
	hidden, err := notes.LoadHidden(home)
	if err != nil {
		s.Problems = append(s.Problems, err)
	}
	if len(hidden) == 0 {
		return
	}
	s.Version += text.Hash(strings.Join(hidden, "\n"))
	for _, session := range s.Sessions {
		session.ProjectHidden = slices.ContainsFunc(hidden, session.IsInProject)
	}
}
