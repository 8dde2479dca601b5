package catalog

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"ccs/internal/parallel"
	"ccs/internal/text"
	"ccs/sessions"
)

// AgentProblem is something in another agent's data dir that could not be read. It says nothing about Claude Code's sessions.
type AgentProblem struct {
	Agent sessions.Agent
	Cause error
}

func (p *AgentProblem) Error() string { return fmt.Sprintf("%s: %s", p.Agent.Label(), p.Cause) }

func (p *AgentProblem) Unwrap() error { return p.Cause }

// agentOrigin is the sessions in another agent's data dir.
type agentOrigin struct {
	id    originID
	agent sessions.Agent
	memo  *memo

	dataDir string
	listing sessions.Listing
	byID    map[string]*sessions.Listed
	// usedDirs is set if the listing depends on the directories of other sessions.
	usedDirs atomic.Bool
}

// look lists the data dir.
func (o *agentOrigin) look(knownDirs func() []string) {
	var err error
	o.dataDir, err = o.agent.DataDir()
	if err != nil {
		o.listing = sessions.Listing{Problems: []error{err}}
		return
	}
	request := sessions.ListRequest{DataDir: o.dataDir, Memo: o.memo, KnownDirs: func() []string {
		o.usedDirs.Store(true)
		return knownDirs()
	}}
	o.listing = o.agent.List(request)
	o.byID = make(map[string]*sessions.Listed, len(o.listing.Sessions))
	for i := range o.listing.Sessions {
		o.byID[o.listing.Sessions[i].ID] = &o.listing.Sessions[i]
	}
}

func (o *agentOrigin) list(listRequest) []listedSession {
	listed := make([]listedSession, 0, len(o.byID))
	for id, s := range o.byID {
		key := entryKey{origin: o.id, id: id}
		listed = append(listed, listedSession{key: key, version: versionOfListed(s), modTime: s.Transcript.Stamp.ModTime})
	}
	return listed
}

// versionOfListed covers all of a session's files.
func versionOfListed(s *sessions.Listed) uint64 {
	version := hashOfFile(s.Folder, s.Transcript.Stamp) + hashOfStamp(s.Transcript.Stamp) + s.Transcript.ContentKey
	for _, file := range s.Files {
		version += hashOfFile(file.Name, file.Stamp) + file.ContentKey
	}
	return version
}

func (o *agentOrigin) open(key entryKey) sessionFiles {
	s := o.byID[key.id]
	opened := sessionFiles{version: versionOfListed(s), source: s.Source, folder: s.Folder}
	opened.files.transcript.Version = FileVersion{Stamp: s.Transcript.Stamp, ContentKey: s.Transcript.ContentKey}
	for _, file := range s.Files {
		opened.files.add(file.Name, FileVersion{Stamp: file.Stamp, ContentKey: file.ContentKey})
	}
	return opened
}

func (o *agentOrigin) locate(s *sessions.Session, e *entry) {
	listed := o.byID[s.ID]
	s.DataDir = o.dataDir
	s.Folder = listed.Folder
	s.Source = listed.Source
	s.Running = listed.Running
	s.Dir = cmp.Or(listed.Dir, s.Dir)
	s.Problem = cmp.Or(s.Problem, listed.Problem)
	s.Title = cmp.Or(e.facts.Title(text.Printable(listed.Title), ""), placeholderTitle(s))
}

// addTo adds to a snapshot what is not in the entries.
func (o *agentOrigin) addTo(snapshot *Snapshot) {
	for _, problem := range o.listing.Problems {
		snapshot.Problems = append(snapshot.Problems, &AgentProblem{Agent: o.agent, Cause: problem})
	}
	for _, s := range o.byID {
		snapshot.Version += text.Hash(s.ID + s.Title + s.Dir + s.Problem)
	}
	snapshot.watched = append(snapshot.watched, o.listing.Watch...)
}

// findAgents lists the data dirs of the other agents that are shown. Their entries are loaded only now, so that they cost others nothing.
func (r *refresh) findAgents() error {
	for id := firstAgentID; int(id) < len(originTraits); id++ {
		agent := originTraits[id].agent.format.(sessions.Agent)
		if !r.shown.Has(agent) {
			continue
		}
		memo, err := r.loadAgent(id)
		if err != nil {
			return err
		}
		origin := &agentOrigin{id: id, agent: agent, memo: memo}
		r.agents = append(r.agents, origin)
		r.origins[id] = origin
	}
	knownDirs := sync.OnceValue(r.knownDirs)
	parallel.Each(r.agents, func(origin *agentOrigin) { origin.look(knownDirs) })
	for _, origin := range r.agents {
		if err := origin.memo.store(r.db); err != nil {
			return err
		}
	}
	return nil
}

// loadAgent loads an agent's entries and its memo, unless they are in memory.
func (r *refresh) loadAgent(id originID) (*memo, error) {
	if loaded := r.loaded.memos[id]; loaded != nil {
		return loaded, nil
	}
	entries, err := r.db.loadAgentEntries(id)
	if err != nil {
		return nil, err
	}
	loaded, err := loadMemo(r.db, originTraits[id].name)
	if err != nil {
		return nil, err
	}
	maps.Copy(r.loaded.entries, entries)
	if r.loaded.memos == nil {
		r.loaded.memos = map[originID]*memo{}
	}
	r.loaded.memos[id] = loaded
	return loaded, nil
}

func (r *refresh) knownDirs() []string {
	dirs := map[string]bool{}
	for _, e := range r.loaded.entries {
		dirs[e.dir()] = true
	}
	delete(dirs, "")
	return slices.Sorted(maps.Keys(dirs))
}

// findDirsAgain gives the agents that asked for the known directories those of the sessions that were just read.
func (r *refresh) findDirsAgain() {
	for _, origin := range r.agents {
		lacksDir := slices.ContainsFunc(origin.listing.Sessions, func(s sessions.Listed) bool { return s.Dir == "" })
		if !origin.usedDirs.Load() || !lacksDir {
			continue
		}
		again := &agentOrigin{agent: origin.agent, memo: origin.memo}
		again.look(sync.OnceValue(r.knownDirs))
		for id, s := range origin.byID {
			if found := again.byID[id]; found != nil {
				s.Dir = found.Dir
			}
		}
	}
}

// lengthenShortIDs makes the short ids of other agents' sessions long enough to differ from every other id.
func lengthenShortIDs(list []sessions.Session) {
	sorted := make([]*sessions.Session, len(list))
	for i := range list {
		sorted[i] = &list[i]
	}
	slices.SortFunc(sorted, func(a, b *sessions.Session) int { return strings.Compare(a.ID, b.ID) })
	for i := 1; i < len(sorted); i++ {
		a, b := sorted[i-1], sorted[i]
		shared := 0
		for shared < min(len(a.ID), len(b.ID)) && a.ID[shared] == b.ID[shared] {
			shared++
		}
		if a.IsReadOnly() || b.IsReadOnly() {
			a.UniqueIDLength = max(a.UniqueIDLength, shared+1)
			b.UniqueIDLength = max(b.UniqueIDLength, shared+1)
		}
	}
}
