package catalog

import (
	"cmp"
	"strings"

	"ccs/sessions"
	"ccs/sessions/agents"
	"ccs/sessions/claude"
)

// agent is what the catalog needs in order to read one agent's transcripts.
type agent struct {
	format sessions.Format
	// readFacts adds the lines after facts.Read to the facts.
	readFacts func(facts *sessions.Facts, file sessions.File) (sessions.Details, error)
	// readCallLog does the same for a file with the role CallLog.
	readCallLog func(facts *sessions.Facts, file sessions.File) (sessions.Details, error)
	// titleInSideFiles returns a title that the agent stores outside the transcript, or nothing.
	titleInSideFiles func(*sessions.Session) string
}

var claudeCode = agent{
	format:           claude.Format,
	readFacts:        claude.UpdateFacts,
	readCallLog:      claude.ReadCallLog,
	titleInSideFiles: claude.TitleInSideFiles,
}

// originID names an origin in the cache. An id that two origins have is listed by the earlier one.
type originID uint8

const (
	liveID originID = iota
	archivedID
	summaryOnlyID
	sideFilesOnlyID
	promptsOnlyID
	// firstAgentID is followed by one id for each further agent.
	firstAgentID
)

// traits is what all sessions of an origin share.
type traits struct {
	name  string
	kind  sessions.Origin
	agent *agent
}

// originTraits has the traits of each originID.
var originTraits = append([]traits{
	liveID:          {name: "live", kind: sessions.Live, agent: &claudeCode},
	archivedID:      {name: "archived", kind: sessions.Archived, agent: &claudeCode},
	summaryOnlyID:   {name: "summary", kind: sessions.SummaryOnly, agent: &claudeCode},
	sideFilesOnlyID: {name: "side files", kind: sessions.SideFilesOnly, agent: &claudeCode},
	promptsOnlyID:   {name: "prompts", kind: sessions.PromptsOnly, agent: &claudeCode},
}, traitsOfOtherAgents()...)

func traitsOfOtherAgents() (list []traits) {
	noTitle := func(*sessions.Session) string { return "" }
	for _, other := range agents.Others() {
		reader := &agent{format: other, readFacts: other.ReadFacts, readCallLog: other.ReadFacts, titleInSideFiles: noTitle}
		list = append(list, traits{name: other.Name(), kind: sessions.Live, agent: reader})
	}
	return list
}

func (id originID) isClaudes() bool { return id < firstAgentID }

// entryKey tells a cached session from every other.
type entryKey struct {
	// folder is set only for a session with files in a project folder, since one id can be in two project folders.
	folder, id string
	origin     originID
}

// String is the key as the cache's tables have it.
func (k entryKey) String() string { return originTraits[k.origin].name + "/" + k.folder + "/" + k.id }

// compare orders keys nearly as the cache's indexes do. Rows that are visited in this order share the few pages that SQLite keeps.
func (k entryKey) compare(other entryKey) int {
	return cmp.Or(cmp.Compare(k.origin, other.origin), strings.Compare(k.folder, other.folder), strings.Compare(k.id, other.id))
}

func (k entryKey) agent() *agent { return originTraits[k.origin].agent }

// keyOf returns the key of a session that a catalog listed.
func keyOf(s *sessions.Session) entryKey {
	key := entryKey{id: s.ID}
	if isInProjectFolder(s) {
		key.folder = s.Folder
	}
	for id, traits := range originTraits {
		if traits.kind == s.Origin && traits.agent.format == s.Format {
			key.origin = originID(id)
		}
	}
	return key
}

func isInProjectFolder(s *sessions.Session) bool {
	return s.IsLive() && !s.IsReadOnly() || s.Origin == sessions.SideFilesOnly
}
