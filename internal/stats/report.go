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

// Totals is the figures of all sessions, or of one group.
type Totals struct {
	Group
	Tokens   sessions.Tokens
	Sessions int
	Active   time.Duration
	sessions.Cost
	// Bytes is disk use. Periods and models have none.
	Bytes int64

	// lastCounted is the session that Sessions counted last.
	lastCounted *sessions.Session
}

// Report is the totals, and the same by day, by project and by model. By gives any other grouping.
type Report struct {
	Totals
	Days, Projects, Models []*Totals

	// sessions has those that count as sessions, and pricedCells what they and the strays used, in order of session.
	sessions    []*sessions.Session
	pricedCells []pricedCell
}

// pricedCell is a cell with its cost.
type pricedCell struct {
	*cell
	day localDay
	// position is that of owner in the list of sessions.
	position int32
	owner    *sessions.Session
	cost     sessions.Cost
}

// buildReport prices the cells. The first listedCount of the list count as sessions, and the rest are strays.
func buildReport(cells map[cellKey]*cell, list []*sessions.Session, listedCount int, prices config.Prices) Report {
	report := Report{sessions: list[:listedCount], pricedCells: make([]pricedCell, 0, len(cells))}
	for _, s := range report.sessions {
		report.countSession(s)
		report.Bytes += s.DiskBytes
	}
	rates := prices.Rates()
	// A sum of floating-point numbers depends on their order.
	for _, key := range slices.SortedFunc(maps.Keys(cells), cellKey.compare) {
		cell := cells[key]
		if cell.spend.IsEmpty() && cell.activeMillis == 0 {
			continue
		}
		priced := pricedCell{cell: cell, day: key.day, position: key.session, owner: list[key.session], cost: rates.Cost(cell.spend)}
		report.add(priced)
		report.pricedCells = append(report.pricedCells, priced)
	}
	report.Days = report.By(ByDay)
	report.Projects = report.By(ByProject)
	report.Models = report.By(ByModel)
	return report
}

// By splits the totals into rows. Periods come oldest first, and all others costliest first.
// A grouping that names repositories looks at the disk.
func (r *Report) By(by Grouping) []*Totals {
	rows := totalsByGroup{}
	switch {
	case by.IsPeriod():
		rowOfDay := map[localDay]*Totals{}
		r.addCells(func(c pricedCell) *Totals {
			if rowOfDay[c.day] == nil {
				rowOfDay[c.day] = rows.of(Group{Name: by.nameOfPeriod(c.day)})
			}
			return rowOfDay[c.day]
		})
		return slices.SortedFunc(maps.Values(rows), byName)
	case by == ByModel:
		rowOfTariff := map[sessions.Tariff]*Totals{}
		r.addCells(func(c pricedCell) *Totals {
			row := rowOfTariff[c.spend.Tariff]
			if row == nil {
				row = rows.of(Group{Name: c.spend.Name()})
				rowOfTariff[c.spend.Tariff] = row
			}
			return row
		})
	default:
		r.addWholeSessions(rows, by)
	}
	return slices.SortedFunc(maps.Values(rows), costliestFirst)
}

func (r *Report) isStray(c pricedCell) bool { return int(c.position) >= len(r.sessions) }

// addCells adds each cell to its row, which counts the sessions that it has cells of.
func (r *Report) addCells(rowOf func(pricedCell) *Totals) {
	for _, c := range r.pricedCells {
		row := rowOf(c)
		row.add(c)
		if !r.isStray(c) {
			row.countSession(c.owner)
		}
	}
}

// addWholeSessions adds each session to its row, even if it used nothing.
func (r *Report) addWholeSessions(rows totalsByGroup, by Grouping) {
	rowOfSession := make([]*Totals, len(r.sessions))
	for i, s := range r.sessions {
		rowOfSession[i] = rows.of(by.groupOfSession(s))
		rowOfSession[i].countSession(s)
		rowOfSession[i].Bytes += s.DiskBytes
	}
	for _, c := range r.pricedCells {
		if r.isStray(c) {
			rows.of(by.groupOfSession(c.owner)).add(c)
		} else {
			rowOfSession[c.position].add(c)
		}
	}
}

type totalsByGroup map[Group]*Totals

// of returns the totals of a group, which it adds if need be.
func (m totalsByGroup) of(group Group) *Totals {
	totals := m[group]
	if totals == nil {
		totals = &Totals{Group: group}
		m[group] = totals
	}
	return totals
}

func (t *Totals) add(c pricedCell) {
	t.Tokens = t.Tokens.Plus(c.spend.Tokens)
	t.Cost = t.Plus(c.cost)
	t.Active += time.Duration(c.activeMillis) * time.Millisecond
}

// countSession counts a session once, provided that the calls for it follow each other.
func (t *Totals) countSession(s *sessions.Session) {
	if s != t.lastCounted {
		t.lastCounted = s
		t.Sessions++
	}
}

func byName(a, b *Totals) int {
	return cmp.Or(
		strings.Compare(a.Name, b.Name),
		strings.Compare(a.Repository.Dir, b.Repository.Dir),
		strings.Compare(a.SessionID, b.SessionID),
	)
}

func costliestFirst(a, b *Totals) int {
	return cmp.Or(cmp.Compare(b.USD, a.USD), cmp.Compare(b.Tokens.Total(), a.Tokens.Total()), byName(a, b))
}
