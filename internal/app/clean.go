package app

import (
	"context"
	"time"

	"ccs/internal/catalog"
	"ccs/mover"
	"ccs/sessions"
)

// CleanRule picks the sessions that pass every test that is set.
type CleanRule struct {
	catalog.Filter
	IdleSince  time.Time
	LargerThan int64
	Empty      bool
}

// Pick returns the sessions that the rule takes, which are never pinned or only in the archive.
func (r CleanRule) Pick(all []*sessions.Session) []*sessions.Session {
	return where(r.Apply(all), func(s *sessions.Session) bool {
		return !s.Pinned && s.IsLive() && (r.IdleSince.IsZero() || s.LastActiveAt.Before(r.IdleSince)) && (r.LargerThan == 0 || s.DiskBytes > r.LargerThan) && (!r.Empty || s.Empty())
	})
}

// Clean deletes the sessions that a rule takes.
func (a *App) Clean(ctx context.Context, rule CleanRule, options ChangeOptions) (*Change, error) {
	return a.change(ctx, options, func(p *mover.Plan) error {
		snapshot, err := a.Sessions(ctx, nil)
		if err != nil {
			return err
		}
		// What a session holds is unknown while its packs have no manifest.
		unknown := map[string]bool{}
		for _, s := range a.archivesToMend(snapshot) {
			unknown[s.ID] = true
		}
		picked := where(rule.Pick(snapshot.Sessions), func(s *sessions.Session) bool { return !unknown[s.ID] })
		return p.Delete(a.stopped(p, picked, options), snapshot.Sessions)
	})
}
