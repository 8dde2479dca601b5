package stats

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"ccs/sessions"
)

// Grouping is a way to split the totals into rows. Every grouping's rows add up to the same totals.
type Grouping string

// The groupings.
const (
	ByDay        Grouping = "day"
	ByWeek       Grouping = "week"
	ByMonth      Grouping = "month"
	ByRepository Grouping = "repository"
	ByProject    Grouping = "project"
	ByBranch     Grouping = "branch"
	BySession    Grouping = "session"
	ByModel      Grouping = "model"
)

// Groupings lists them all.
func Groupings() []Grouping {
	return []Grouping{ByDay, ByWeek, ByMonth, ByRepository, ByProject, ByBranch, BySession, ByModel}
}

// ParseGrouping takes a grouping's name as it was typed.
func ParseGrouping(typed string) (Grouping, error) {
	by := Grouping(strings.ToLower(strings.TrimSpace(typed)))
	if by == "repo" {
		by = ByRepository
	}
	if !slices.Contains(Groupings(), by) {
		return "", fmt.Errorf("cannot group by %q; choose day, week, month, repository, project, branch, session or model", typed)
	}
	return by, nil
}

// IsPeriod reports whether the rows are stretches of time.
func (g Grouping) IsPeriod() bool { return g == ByDay || g == ByWeek || g == ByMonth }

// KeepsSessionsWhole reports whether each session is in exactly one row. Only then has a row a size on disk.
func (g Grouping) KeepsSessionsWhole() bool { return !g.IsPeriod() && g != ByModel }

// Group says what a row is about.
type Group struct {
	// Name is a date, a month, a directory, a branch, a model, or a session's title.
	Name string
	// Repository is set for a repository, a branch and a session. Its Worktree is empty.
	Repository sessions.Repository
	// SessionID and Agent are set for a session.
	SessionID, Agent string
}

// groupOfSession is for the groupings that keep sessions whole.
func (g Grouping) groupOfSession(s *sessions.Session) Group {
	if g == ByProject {
		return Group{Name: s.Dir}
	}
	repository := s.Repository()
	repository.Worktree = ""
	switch g {
	case ByBranch:
		return Group{Name: s.Facts.Branch, Repository: repository}
	case BySession:
		return Group{Name: s.Title, Repository: repository, SessionID: s.ID, Agent: s.Agent()}
	}
	return Group{Name: repository.Name, Repository: repository}
}

// nameOfPeriod is the name of the period that a day is in. A week is named by its Monday.
func (g Grouping) nameOfPeriod(day localDay) string {
	date := day.date()
	switch g {
	case ByMonth:
		return date.Format("2006-01")
	case ByWeek:
		daysSinceMonday := (int(date.Weekday()) + 6) % 7
		date = date.AddDate(0, 0, -daysSinceMonday)
	}
	return date.Format(time.DateOnly)
}
