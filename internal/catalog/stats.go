package catalog

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/ncruces/go-sqlite3"

	"ccs/internal/config"
	"ccs/sessions"
	"ccs/sessions/claude"
)

// Totals is the figures of all sessions, or of one day, project or model.
type Totals struct {
	// Name is a date, a directory or a model.
	Name     string
	Tokens   sessions.Tokens
	Sessions int
	Active   time.Duration
	config.Cost
	// Bytes is disk use. Days and models have none.
	Bytes int64

	counted map[int32]bool
}

// Stats is the totals, and the same by day (oldest first), by project and by model (costliest first).
type Stats struct {
	Totals
	Days, Projects, Models []*Totals
}

// cell is the finest grain of the statistics.
type cell struct {
	session int32
	day     int32
	model   string
}

type cellTotals struct {
	sessions.Spend
	active int64
}

// tally sums usage, with each message counted once however many files hold it.
type tally struct {
	filter Filter
	cells  map[cell]*cellTotals
	// Consecutive messages are nearly always of one cell and one day.
	last           cell
	lastTotals     *cellTotals
	dayFrom, dayTo int64
	day            int32
}

// A message's usage is packed in a little more than this.
const usageBytes = 26

// repeated is the fullest record of a message that has several.
type repeated struct {
	sessions.Usage
	session int32
}

// Stats sums up the sessions that pass the filter. Its dates apply to each message.
func (c *Catalog) Stats(ctx context.Context, filter Filter, prices config.Prices) (stats Stats, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	err = c.store.use(func() error {
		snapshot, err := c.refresh(ctx, Options{})
		if err != nil {
			return err
		}
		list := slices.DeleteFunc(slices.Clone(filter.Apply(snapshot.Sessions)), func(s *sessions.Session) bool { return !s.HasTranscript() })
		counted := slices.Concat(list, Filter{Project: filter.Project, Dir: filter.Dir}.Apply(c.strays(filter)))
		t := &tally{filter: filter, cells: map[cell]*cellTotals{}}
		if err := c.tallyUsage(t, counted); err != nil {
			return err
		}
		stats = t.stats(counted, len(list), prices)
		return nil
	})
	return stats, err
}

// strays stands in for the sessions of which only subagent files are left. What those used was spent all the same.
func (c *Catalog) strays(filter Filter) (list []*sessions.Session) {
	filter.Project, filter.Since, filter.Until = "", time.Time{}, time.Time{}
	for e := range c.entries {
		if !e.listed() {
			list = append(list, new(e.session(c.home)))
		}
	}
	slices.SortFunc(list, func(a, b *sessions.Session) int {
		return strings.Compare(key(claude.PlaceOf(a)), key(claude.PlaceOf(b)))
	})
	return filter.Apply(list)
}

func (c *Catalog) tallyUsage(t *tally, list []*sessions.Session) error {
	positions := make(map[string]int32, len(list))
	for i, s := range list {
		positions[key(entryPlace(s))] = int32(i)
	}
	each := func(visit func(int32, *sessions.Usage)) error {
		return c.store.query(`SELECT session, data FROM usage`, func(row *sqlite3.Stmt) error {
			position, wanted := positions[string(row.ColumnRawText(0))]
			if !wanted {
				return nil
			}
			return unpackUsage(row.ColumnRawBlob(1), func(u *sessions.Usage) { visit(position, u) })
		})
	}
	// The first pass counts every message where it first meets it, which is all there is to do for most.
	var packed int
	err := c.store.query(`SELECT total(length(data)) FROM usage`, func(row *sqlite3.Stmt) error {
		packed = row.ColumnInt(0)
		return nil
	})
	if err != nil {
		return err
	}
	seen, repeats := setFor(packed/usageBytes), map[uint64]*repeated{}
	err = each(func(session int32, u *sessions.Usage) {
		if seen.add(u.Message) {
			t.add(session, u, 1)
		} else {
			repeats[u.Message] = nil
		}
	})
	if err != nil || len(repeats) == 0 {
		return err
	}
	err = each(func(session int32, u *sessions.Usage) {
		switch best, isRepeat := repeats[u.Message]; {
		case !isRepeat:
		case best == nil:
			t.add(session, u, -1)
			repeats[u.Message] = &repeated{*u, session}
		default:
			best.merge(u, session)
		}
	})
	for _, best := range repeats {
		if best != nil {
			t.add(best.session, &best.Usage, 1)
		}
	}
	return err
}

// merge gives a message that forks share to the one that was last active longest ago.
func (r *repeated) merge(u *sessions.Usage, session int32) {
	if u.Tokens.Total() > r.Tokens.Total() {
		r.Spend = u.Spend
	}
	switch {
	case session == r.session:
		r.Active += u.Active
	case session > r.session:
		r.session, r.Active = session, u.Active
	}
	r.At = min(r.At, u.At)
}

const secondsPerDay = 24 * 60 * 60

func (t *tally) add(session int32, u *sessions.Usage, sign int64) {
	at := time.UnixMilli(u.At)
	if at.Before(t.filter.Since) || !t.filter.Until.IsZero() && !at.Before(t.filter.Until) {
		return
	}
	if u.At < t.dayFrom || u.At >= t.dayTo {
		year, month, day := at.Date()
		start := time.Date(year, month, day, 0, 0, 0, 0, time.Local)
		t.dayFrom, t.dayTo = start.UnixMilli(), start.AddDate(0, 0, 1).UnixMilli()
		t.day = int32(time.Date(year, month, day, 0, 0, 0, 0, time.UTC).Unix() / secondsPerDay)
	}
	if key := (cell{session, t.day, u.Model}); t.lastTotals == nil || key != t.last {
		if t.cells[key] == nil {
			key.model = strings.Clone(key.model)
			t.cells[key] = &cellTotals{Spend: sessions.Spend{Model: key.model}}
		}
		t.last, t.lastTotals = key, t.cells[key]
	}
	t.lastTotals.Add(u.Spend, sign)
	t.lastTotals.active += sign * u.Active
}

// stats groups the cells. Only the first listed of the sessions are counted as sessions.
func (t *tally) stats(list []*sessions.Session, listed int, prices config.Prices) (stats Stats) {
	days, projects, models := map[string]*Totals{}, map[string]*Totals{}, map[string]*Totals{}
	group := func(groups map[string]*Totals, name string) *Totals {
		if groups[name] == nil {
			groups[name] = &Totals{Name: name, counted: map[int32]bool{}}
		}
		return groups[name]
	}
	for _, s := range list[:listed] {
		for _, totals := range []*Totals{&stats.Totals, group(projects, s.Dir)} {
			totals.Sessions, totals.Bytes = totals.Sessions+1, totals.Bytes+s.DiskBytes
		}
	}
	rates := prices.Rates()
	for key, spent := range t.cells {
		if spent.Tokens.Total() == 0 && spent.active == 0 {
			continue
		}
		cost := rates.Cost(spent.Spend)
		day, model := group(days, time.Unix(int64(key.day)*secondsPerDay, 0).UTC().Format(time.DateOnly)), group(models, key.model)
		for _, totals := range []*Totals{&stats.Totals, day, model, group(projects, list[key.session].Dir)} {
			totals.Tokens, totals.Cost = totals.Tokens.Plus(spent.Tokens), totals.Plus(cost)
			totals.Active += time.Duration(spent.active) * time.Millisecond
		}
		for _, totals := range []*Totals{day, model} {
			if int(key.session) < listed && !totals.counted[key.session] {
				totals.counted[key.session], totals.Sessions = true, totals.Sessions+1
			}
		}
	}
	costliest := func(a, b *Totals) int {
		return cmp.Or(cmp.Compare(b.USD, a.USD), cmp.Compare(b.Tokens.Total(), a.Tokens.Total()), strings.Compare(a.Name, b.Name))
	}
	stats.Days = slices.SortedFunc(maps.Values(days), func(a, b *Totals) int { return strings.Compare(a.Name, b.Name) })
	stats.Projects, stats.Models = slices.SortedFunc(maps.Values(projects), costliest), slices.SortedFunc(maps.Values(models), costliest)
	return stats
}
