package render

import (
	"math"
	"time"

	"ccs/sessions"
)

// SessionJSON is a session as scripts see it. Its names are a contract, which docs/json.md describes.
type SessionJSON struct {
	ID               string          `json:"id"`
	Agent            string          `json:"agent"`
	Title            string          `json:"title"`
	Dir              string          `json:"dir"`
	Path             string          `json:"path"`
	Branch           string          `json:"branch"`
	Repo             string          `json:"repo"`
	Worktree         string          `json:"worktree"`
	Repository       string          `json:"repository"`
	RepositoryName   string          `json:"repositoryName"`
	Machine          string          `json:"machine,omitempty"`
	ProjectHidden    bool            `json:"projectHidden,omitempty"`
	StartedAt        time.Time       `json:"startedAt"`
	LastActiveAt     time.Time       `json:"lastActiveAt"`
	DurationSeconds  int64           `json:"durationSeconds"`
	Entries          int64           `json:"entries"`
	Prompts          int64           `json:"prompts"`
	Bytes            int64           `json:"bytes"`
	DiskBytes        int64           `json:"diskBytes"`
	Running          bool            `json:"running"`
	Status           string          `json:"status,omitempty"`
	WaitingFor       string          `json:"waitingFor,omitempty"`
	Request          string          `json:"request,omitempty"`
	Unfinished       string          `json:"unfinished,omitempty"`
	UnfinishedDetail string          `json:"unfinishedDetail,omitempty"`
	DealtWith        bool            `json:"done,omitempty"`
	NeedsMe          bool            `json:"needsMe"`
	Context          *ContextJSON    `json:"context,omitempty"`
	SDK              bool            `json:"sdk"`
	Archived         bool            `json:"archived"`
	Saved            bool            `json:"saved"`
	Pinned           bool            `json:"pinned"`
	SummaryOnly      bool            `json:"summaryOnly,omitempty"`
	SideFilesOnly    bool            `json:"sideFilesOnly,omitempty"`
	PromptsOnly      bool            `json:"promptsOnly,omitempty"`
	ContinuedIn      string          `json:"continuedIn,omitempty"`
	CarriedFrom      sessions.Link   `json:"carriedFrom,omitzero"`
	CarriedTo        []sessions.Link `json:"carriedTo,omitempty"`
	Tags             []string        `json:"tags"`
	Tokens           sessions.Tokens `json:"tokens"`
	DamagedLines     int64           `json:"damagedLines,omitempty"`
	Problem          string          `json:"problem,omitempty"`
	// Exists is false for a session of a change that is not there now.
	Exists *bool `json:"exists,omitempty"`
	CostJSON
	ShippedJSON
}

// ShippedJSON is what a session shipped. Its lists are never null.
type ShippedJSON struct {
	Commits      []CommitJSON      `json:"commits"`
	PullRequests []PullRequestJSON `json:"pullRequests"`
}

// CommitJSON is a commit that a session made.
type CommitJSON struct {
	Hash    string    `json:"hash"`
	Subject string    `json:"subject"`
	Branch  string    `json:"branch"`
	Time    time.Time `json:"time"`
}

// PullRequestJSON is a pull request that a session opened or worked on.
type PullRequestJSON struct {
	Number     int64  `json:"number"`
	URL        string `json:"url"`
	Repository string `json:"repository"`
}

func describeShipped(shipped *sessions.Shipped) ShippedJSON {
	described := ShippedJSON{Commits: []CommitJSON{}, PullRequests: []PullRequestJSON{}}
	for _, c := range shipped.StandingCommits() {
		at := jsonTime(time.UnixMilli(c.Time))
		described.Commits = append(described.Commits, CommitJSON{Hash: c.Hash, Subject: c.Subject, Branch: c.Branch, Time: at})
	}
	for _, p := range shipped.PullRequests {
		described.PullRequests = append(described.PullRequests, PullRequestJSON{Number: p.Number, URL: p.URL, Repository: p.Repository})
	}
	return described
}

// CostJSON is a cost as scripts see it.
type CostJSON struct {
	// CostUSD is null when no model has a price.
	CostUSD        *float64 `json:"costUSD"`
	UnpricedModels []string `json:"unpricedModels"`
}

// DescribeCost rounds a cost to a millionth of a dollar.
func DescribeCost(cost sessions.Cost) CostJSON {
	described := CostJSON{UnpricedModels: append([]string{}, cost.Unpriced...)}
	if cost.USD != 0 || cost.Unpriced == nil {
		described.CostUSD = new(math.Round(cost.USD*1e6) / 1e6)
	}
	return described
}

// DataDir gives the absolute path of a file that a session names relative to its data dir.
type DataDir interface {
	Path(parts ...string) string
}

// JSON describes a session of a data dir.
func JSON(home DataDir, s *sessions.Session, cost sessions.Cost) SessionJSON {
	repository := s.Repository()
	described := SessionJSON{
		ID:              s.ID,
		Agent:           s.Agent(),
		Title:           s.Title,
		Dir:             s.Dir,
		Path:            s.TranscriptOnDisk(home.Path()),
		Branch:          s.Facts.Branch,
		Repo:            s.Repo,
		Worktree:        s.Worktree,
		Repository:      repository.Dir,
		RepositoryName:  repository.Name,
		Machine:         s.Machine,
		ProjectHidden:   s.ProjectHidden,
		StartedAt:       jsonTime(s.StartedAt()),
		LastActiveAt:    jsonTime(s.LastActiveAt),
		DurationSeconds: int64(s.Duration().Seconds()),
		Entries:         s.Facts.Records,
		Prompts:         s.Facts.Prompts,
		Bytes:           s.Bytes,
		DiskBytes:       s.DiskBytes,
		Running:         s.Running != nil,
		SDK:             s.Facts.SDK,
		Archived:        s.Origin == sessions.Archived || s.Origin == sessions.SummaryOnly,
		Saved:           s.Saved,
		Pinned:          s.Pinned,
		SummaryOnly:     s.Origin == sessions.SummaryOnly,
		SideFilesOnly:   s.Origin == sessions.SideFilesOnly,
		PromptsOnly:     s.Origin == sessions.PromptsOnly,
		ContinuedIn:     s.ContinuedIn,
		CarriedFrom:     s.CarriedFrom,
		CarriedTo:       s.CarriedTo,
		Tags:            append([]string{}, s.Tags...), // Scripts get an empty list, never null.
		Tokens:          s.Tokens,
		CostJSON:        DescribeCost(cost),
		ShippedJSON:     describeShipped(&s.Facts.Shipped),
		DamagedLines:    s.Facts.Damaged,
		Problem:         s.Problem,
	}
	described.addState(s)
	return described
}

// ContextJSON says how full a session's context is.
type ContextJSON struct {
	Tokens  int64 `json:"tokens"`
	Window  int64 `json:"window"`
	Percent int   `json:"percent"`
}

// addState adds what the session is doing, and what it needs.
func (j *SessionJSON) addState(s *sessions.Session) {
	if s.Running != nil {
		j.Status = s.Running.State()
	}
	if s.IsWaiting() {
		j.WaitingFor = s.Running.Wait.For
		j.Request = s.Running.Wait.Request
	}
	j.Unfinished = s.Unfinished.String()
	j.UnfinishedDetail = s.UnfinishedDetail
	j.DealtWith = s.DealtWith
	j.NeedsMe = s.NeedsMe()
	if s.Context.IsKnown() {
		j.Context = &ContextJSON{Tokens: s.Context.Tokens, Window: s.Context.Window, Percent: s.Context.Percent()}
	}
}

// jsonTime is the time in UTC, or zero for a year that JSON cannot hold. One wild mtime would otherwise fail a whole list.
func jsonTime(at time.Time) time.Time {
	utc := at.UTC()
	if utc.Year() < 0 || utc.Year() > 9999 {
		return time.Time{}
	}
	return utc
}
