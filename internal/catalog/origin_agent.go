package catalog

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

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
	// Every record of a client has a time, so a file with none holds something else, unless its first line is still being written.
	hasNoRecord := listed.Transcript.Stamp.Size > 0 && e.facts.Started == 0 && listed.Running == nil
	if s.Garbled() || s.Empty() && hasNoRecord { // As an empty session, it would be hidden without a word.
		s.Problem = s.TranscriptOnDisk("") + " is damaged: it has no readable message"
	}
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

// findAllOrigins is findOrigins with the other agents that are shown. Their data dirs are listed while the cache loads.
func (r *refresh) findAllOrigins() error {
	r.origins = make([]origin, len(originTraits))
	if err := r.addAgents(); err != nil {
		return err
	}
	isLoaded := make(chan struct{})
	knownDirs := sync.OnceValue(func() []string {
		<-isLoaded
		return r.knownDirs()
	})
	var listing sync.WaitGroup
	for _, origin := range r.agents {
		listing.Go(func() { origin.look(knownDirs) })
	}
	err := r.findOrigins()
	if err == nil {
		err = r.loadAgentEntries()
	}
	close(isLoaded)
	listing.Wait()
	for _, origin := range r.agents {
		if err == nil {
			err = origin.memo.store(r.db)
		}
	}
	return err
}

// addAgents makes an origin for each other agent that is shown.
func (r *refresh) addAgents() (err error) {
	for id := firstAgentID; int(id) < len(originTraits); id++ {
		agent := originTraits[id].agent.format.(sessions.Agent)
		if !r.shown.Has(agent) {
			continue
		}
		origin := &agentOrigin{id: id, agent: agent, memo: r.loaded.memos[id]}
		if origin.memo == nil {
			origin.memo, err = loadMemo(r.db, agent.Name())
			if err != nil {
				return err
			}
		}
		r.agents = append(r.agents, origin)
		r.origins[id] = origin
	}
	return nil
}

// loadAgentEntries loads an agent's entries when it is first shown, so that a hidden agent costs nothing.
func (r *refresh) loadAgentEntries() error {
	for _, origin := range r.agents {
		if r.loaded.memos[origin.id] != nil {
			continue
		}
		entries, err := r.db.loadAgentEntries(origin.id)
		if err != nil {
			return err
		}
		maps.Copy(r.loaded.entries, entries)
		if r.loaded.memos == nil {
			r.loaded.memos = map[originID]*memo{}
		}
		r.loaded.memos[origin.id] = origin.memo
	}
	return nil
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
