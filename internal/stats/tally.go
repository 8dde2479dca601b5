package stats

import (
	"cmp"
	"time"

	"ccs/internal/catalog"
	"ccs/sessions"
)

const secondsPerDay = 24 * 60 * 60

// localDay is a date in the local time zone, as the number of days since 1 January 1970.
type localDay int32

func (d localDay) date() time.Time { return time.Unix(int64(d)*secondsPerDay, 0).UTC() }

// cellKey is the finest grain of the statistics: one tariff, in one session, on one day.
type cellKey struct {
	// session is a position in the list of sessions.
	session int32
	day     localDay
	tariff  sessions.Tariff
}

func (k cellKey) compare(other cellKey) int {
	if k.session != other.session || k.day != other.day {
		return cmp.Or(cmp.Compare(k.session, other.session), cmp.Compare(k.day, other.day))
	}
	return k.tariff.Compare(other.tariff)
}

type cell struct {
	spend        sessions.Spend
	activeMillis int64
}

// tally sums usage into cells.
type tally struct {
	// Messages outside these times are left out. A zero until sets no limit.
	since, until time.Time
	cells        map[cellKey]*cell

	// Consecutive messages are nearly always of one day and one cell, so the latest of each is remembered.
	day              localDay
	dayStart, dayEnd int64
	lastKey          cellKey
	lastCell         *cell
}

func newTally(since, until time.Time) *tally {
	return &tally{since: since, until: until, cells: map[cellKey]*cell{}}
}

// addEachMessageOnce adds up the records. A message can have several, as forks share it and its counts grow while it streams.
func (t *tally) addEachMessageOnce(records catalog.UsageRecords) error {
	isRepeated, err := records.RepeatedMessages()
	if err != nil {
		return err
	}
	repeated := make([]sessions.Usage, 0, 2*len(isRepeated))
	owners := make([]int32, 0, cap(repeated))
	err = records.Each(func(session int32, u *sessions.Usage) {
		if !isRepeated[u.Message] {
			t.add(session, u)
			return
		}
		repeated = append(repeated, *u)
		owners = append(owners, session)
	})
	t.addMerged(repeated, owners)
	return err
}

// addMerged adds each reply among the records once. owners has the session of each record.
func (t *tally) addMerged(records []sessions.Usage, owners []int32) {
	positions := make(map[sessions.ReplyKey]int, len(records)/2)
	replies := make([]mergedUsage, 0, len(records)/2)
	for i, key := range sessions.ReplyKeys(records) {
		if position, isKnown := positions[key]; isKnown {
			replies[position].merge(owners[i], &records[i])
			continue
		}
		positions[key] = len(replies)
		replies = append(replies, mergedUsage{usage: &records[i], session: owners[i]})
	}
	for _, reply := range replies {
		t.add(reply.session, reply.usage)
	}
}

// mergedUsage is all the records of one message, and the session that it counts for.
type mergedUsage struct {
	usage   *sessions.Usage
	session int32
}

// merge keeps the largest counts and the earliest time. A message that forks share goes to the one that was last active longest ago.
func (m *mergedUsage) merge(session int32, u *sessions.Usage) {
	if u.Supersedes(&m.usage.Spend) {
		m.usage.Spend = u.Spend
	}
	switch {
	case session == m.session:
		m.usage.Active += u.Active
	case session > m.session: // The list has the newest first.
		m.session = session
		m.usage.Active = u.Active
	}
	m.usage.At = min(m.usage.At, u.At)
}

// add adds a record to its cell.
func (t *tally) add(session int32, u *sessions.Usage) {
	at := time.UnixMilli(u.At)
	tooLate := !t.until.IsZero() && !at.Before(t.until)
	if at.Before(t.since) || tooLate {
		return
	}
	if u.At < t.dayStart || u.At >= t.dayEnd {
		t.moveToDay(at)
	}
	key := cellKey{session: session, day: t.day, tariff: u.Tariff}
	if t.lastCell == nil || key != t.lastKey {
		t.moveToCell(key)
	}
	t.lastCell.spend.Add(u.Spend, 1)
	t.lastCell.activeMillis += u.Active
}

func (t *tally) moveToDay(at time.Time) {
	year, month, day := at.Date()
	start := time.Date(year, month, day, 0, 0, 0, 0, time.Local)
	t.dayStart = start.UnixMilli()
	t.dayEnd = start.AddDate(0, 0, 1).UnixMilli()
	t.day = localDay(time.Date(year, month, day, 0, 0, 0, 0, time.UTC).Unix() / secondsPerDay)
}

func (t *tally) moveToCell(key cellKey) {
	if t.cells[key] == nil {
		t.cells[key] = &cell{spend: sessions.Spend{Tariff: key.tariff}}
	}
	t.lastKey = key
	t.lastCell = t.cells[key]
}
