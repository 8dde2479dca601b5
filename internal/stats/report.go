package stats

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"ccs/internal/config"
	"ccs/sessions"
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

	// counted has the positions of the sessions that a day or a model has counted.
	counted map[int32]bool
}

// Report is the totals, and the same by day (oldest first), by project and by model (costliest first).
type Report struct {
	Totals
	Days, Projects, Models []*Totals
}

// totalsByName is the totals of each day, project or model.
type totalsByName map[string]*Totals

// named returns the totals of a name, which it adds if need be.
func (m totalsByName) named(name string) *Totals {
	if m[name] == nil {
		m[name] = &Totals{Name: name, counted: map[int32]bool{}}
	}
	return m[name]
}

// buildReport groups the cells. The first listedCount of the list count as sessions, and the rest are strays.
func buildReport(cells map[cellKey]*cell, list []*sessions.Session, listedCount int, prices config.Prices) (report Report) {
	days, projects, models := totalsByName{}, totalsByName{}, totalsByName{}
	for _, s := range list[:listedCount] {
		for _, totals := range []*Totals{&report.Totals, projects.named(s.Dir)} {
			totals.Sessions++
			totals.Bytes += s.DiskBytes
		}
	}
	rates := prices.Rates()
	// A sum of floating-point numbers depends on their order.
	for _, key := range slices.SortedFunc(maps.Keys(cells), cellKey.compare) {
		cell := cells[key]
		if cell.spend.IsEmpty() && cell.activeMillis == 0 {
			continue
		}
		cost := rates.Cost(cell.spend)
		day := days.named(key.day.String())
		model := models.named(key.tariff.Name())
		project := projects.named(list[key.session].Dir)
		for _, totals := range []*Totals{&report.Totals, day, model, project} {
			totals.Tokens = totals.Tokens.Plus(cell.spend.Tokens)
			totals.Cost = totals.Cost.Plus(cost)
			totals.Active += time.Duration(cell.activeMillis) * time.Millisecond
		}
		if int(key.session) < listedCount {
			day.countSession(key.session)
			model.countSession(key.session)
		}
	}
	report.Days = slices.SortedFunc(maps.Values(days), byName)
	report.Projects = slices.SortedFunc(maps.Values(projects), costliestFirst)
	report.Models = slices.SortedFunc(maps.Values(models), costliestFirst)
	return report
}

func (t *Totals) countSession(position int32) {
	t.counted[position] = true
	t.Sessions = len(t.counted)
}

func byName(a, b *Totals) int { return strings.Compare(a.Name, b.Name) }

func costliestFirst(a, b *Totals) int {
	return cmp.Or(cmp.Compare(b.USD, a.USD), cmp.Compare(b.Tokens.Total(), a.Tokens.Total()), byName(a, b))
}
