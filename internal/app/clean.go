package app

import (
	"context"
	"fmt"
	"time"

	"ccs/internal/catalog"
	"ccs/internal/config"
	"ccs/internal/notes"
	"ccs/mover"
	"ccs/sessions"
)

// CleanRule picks the sessions that pass the filter and every test that is set.
type CleanRule struct {
	Filter     catalog.Filter
	IdleSince  time.Time
	LargerThan int64
	Empty      bool
	// SideFiles picks the sessions of which only side files are left, in place of live ones.
	SideFiles bool
}

// CleanRequest is a CleanRule as it is typed.
type CleanRequest struct {
	Filter FilterRequest
	// OlderThan is an age such as 90d, and LargerThan a size such as 50MB.
	OlderThan, LargerThan string
	Empty, SideFiles      bool
}

// Parse checks the request, and returns the rule that it means for a caller.
func (r CleanRequest) Parse(caller Caller) (CleanRule, error) {
	filter, err := r.Filter.Parse(caller)
	if err != nil {
		return CleanRule{}, err
	}
	rule := CleanRule{Filter: filter, Empty: r.Empty, SideFiles: r.SideFiles}
	if r.OlderThan != "" {
		rule.IdleSince, err = parseAge(r.OlderThan)
		if err != nil {
			return CleanRule{}, err
		}
	}
	if r.LargerThan != "" {
		rule.LargerThan, err = config.ParseSize(r.LargerThan)
		if err != nil {
			return CleanRule{}, badRequest("--larger-than: %w", err)
		}
		rule.LargerThan = max(rule.LargerThan, 1) // In the rule, 0 means that the size is not tested.
	}
	return rule, nil
}

// HasTest reports whether the rule tests anything beyond its filter.
func (r CleanRule) HasTest() bool {
	return r.Empty || r.SideFiles || r.LargerThan > 0 || !r.IdleSince.IsZero()
}

// Pick returns the sessions that the rule takes. They are never pinned or read-only.
func (r CleanRule) Pick(all []*sessions.Session) []*sessions.Session {
	return sessions.Alterable(r.matching(all))
}

func (r CleanRule) matching(all []*sessions.Session) []*sessions.Session {
	origin := sessions.Live
	if r.SideFiles {
		origin = sessions.SideFilesOnly
	}
	return where(r.Filter.Apply(all), func(s *sessions.Session) bool {
		oldEnough := r.IdleSince.IsZero() || s.LastActiveAt.Before(r.IdleSince)
		largeEnough := r.LargerThan == 0 || s.DiskBytes > r.LargerThan
		emptyEnough := !r.Empty || s.Blank()
		return s.Origin == origin && !s.Pinned && oldEnough && largeEnough && emptyEnough
	})
}

// Clean deletes the sessions that a rule takes.
func (a *App) Clean(ctx context.Context, rule CleanRule, options ChangeOptions) (*Change, error) {
	if err := checkBulkChange(a.Agents(), sessions.Deleting); err != nil {
		return nil, err
	}
	if !rule.HasTest() {
		return nil, badRequest("give --older-than, --larger-than, --empty or --side-files")
	}
	return a.change(ctx, options, func(plan *mover.Plan) error {
		snapshot, err := a.Sessions(ctx, nil)
		if err != nil {
			return err
		}
		// While a session's saved copy is damaged, nobody knows how much the session holds.
		damaged := map[string]bool{}
		for _, s := range a.archivesToMend(snapshot) {
			damaged[s.ID] = true
		}
		picked := plan.LeaveOutReadOnly(rule.matching(snapshot.Sessions))
		picked = where(picked, func(s *sessions.Session) bool { return !damaged[s.ID] })
		if len(snapshot.Problems) > 0 {
			picked = a.withReadableNotes(plan, picked)
		}
		return plan.Delete(a.skipRunning(plan, picked, options), snapshot.Sessions)
	})
}

// withReadableNotes leaves out the sessions that may be pinned in notes that cannot be read, and says so in the plan.
func (a *App) withReadableNotes(plan *mover.Plan, list []*sessions.Session) []*sessions.Session {
	return where(list, func(s *sessions.Session) bool {
		_, err := notes.Load(a.Home, s.ID)
		if err != nil {
			plan.Notes = append(plan.Notes, fmt.Sprintf("%q may be pinned, and is left out: %s", s.Title, err))
		}
		return err == nil
	})
}
