package catalog

import (
	"cmp"
	"slices"
	"time"

	"ccs/internal/cache"
	"ccs/internal/gitdir"
	"ccs/internal/notes"
	"ccs/internal/text"
	"ccs/sessions"
	"ccs/sessions/claude"
)

var notesKind = metadataKind[notesInfo]{dir: notes.Dir, read: readNotes, codeInfo: (*notesInfo).encodeOrDecode}

type notesFile = metadataFile[notesInfo]

// notesInfo is what a listing needs of a session's notes.
type notesInfo struct {
	tags                             []string
	repo, worktree, branch, tmuxPane string
	root, machine                    string
	pinned                           bool
	// hasRemains is set if the notes describe a session that retention has dropped.
	hasRemains bool
	// summarized and summaryKey are as in a Session.
	summarized int64
	summaryKey uint64
	// dealtWithAt is in Unix milliseconds, and 0 without a mark.
	dealtWithAt, dealtWithMessages int64
	carriedFrom                    sessions.Link
	// carriedTo has the agent and then the id of each link.
	carriedTo []string
}

func (n *notesInfo) encodeOrDecode(c *cache.Codec) {
	c.StringList(&n.tags)
	c.Strings(&n.repo, &n.worktree, &n.branch, &n.tmuxPane, &n.root, &n.machine)
	c.Strings(&n.carriedFrom.Agent, &n.carriedFrom.ID)
	c.StringList(&n.carriedTo)
	c.Flags(&n.pinned, &n.hasRemains)
	cache.Varint(c, &n.summarized)
	cache.Fixed(c, &n.summaryKey)
	c.Varints(&n.dealtWithAt, &n.dealtWithMessages)
}

func readNotes(home claude.Home, id string) (notesInfo, error) {
	n, err := notes.Load(home, id)
	info := notesInfo{
		tags:       n.Tags,
		repo:       n.Repo,
		worktree:   n.Worktree,
		root:       n.Root,
		machine:    n.Machine,
		branch:     n.Branch,
		tmuxPane:   n.TmuxPane,
		pinned:     n.Pinned,
		hasRemains: n.Remains != nil,
		summarized: n.Summarized,
	}
	info.carriedFrom = n.CarriedFrom
	for _, link := range n.CarriedTo {
		info.carriedTo = append(info.carriedTo, link.Agent, link.ID)
	}
	if !n.DealtWith.At.IsZero() {
		info.dealtWithAt = n.DealtWith.At.UnixMilli()
		info.dealtWithMessages = n.DealtWith.Messages
	}
	if n.Branch == gitdir.ReftableBranch { // Release 0.1.0 noted that.
		info.branch = ""
	}
	if n.Summary != nil {
		info.summaryKey = text.Hash(n.Summary.Plain())
	}
	return info, err
}

// marksDealtWith reports whether the session is marked as dealt with, and has not gone on since.
func (n *notesInfo) marksDealtWith(s *sessions.Session) bool {
	return n.dealtWithAt != 0 && sessions.DealtWithMark{At: time.UnixMilli(n.dealtWithAt), Messages: n.dealtWithMessages}.Covers(s)
}

// applyTo adds what the notes know to a session. The user's tags go before those that it already has.
func (n *notesInfo) applyTo(s *sessions.Session) {
	s.Pinned = n.pinned
	s.Repo = n.repo
	s.NotedRoot = n.root
	s.Machine = n.machine
	s.Worktree = cmp.Or(s.Worktree, n.worktree)
	s.TmuxPane = n.tmuxPane
	s.Summarized = n.summarized
	s.SummaryKey = n.summaryKey
	s.CarriedFrom = n.carriedFrom
	s.CarriedTo = nil
	for i := 0; i+1 < len(n.carriedTo); i += 2 {
		s.CarriedTo = append(s.CarriedTo, sessions.Link{Agent: n.carriedTo[i], ID: n.carriedTo[i+1]})
	}
	if n.branch != "" && (s.Facts.Branch == "" || s.Facts.Branch == "HEAD") {
		facts := *s.Facts // The cached facts are shared.
		facts.Branch = n.branch
		s.Facts = &facts
	}
	if len(n.tags) > 0 {
		tags := slices.Clone(n.tags)
		for _, tag := range s.Tags {
			if !slices.Contains(n.tags, tag) {
				tags = append(tags, tag)
			}
		}
		s.Tags = tags
	}
}

func anyFromAnotherMachine(files map[string]*notesFile) bool {
	for _, file := range files {
		if file.info.machine != "" {
			return true
		}
	}
	return false
}
