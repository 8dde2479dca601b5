// Package dates reads dates and ages as people type them.
package dates

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
)

// Span is the stretch of time that a typed date stands for. For an instant, From equals Until.
type Span struct{ From, Until time.Time }

func instant(at time.Time) Span { return Span{From: at, Until: at} }

func wholeDay(start time.Time) Span { return Span{From: start, Until: start.AddDate(0, 0, 1)} }

// agePattern matches an amount and a unit, as in "30d", "last week" and "2 hours ago".
var agePattern = sync.OnceValue(func() *regexp.Regexp {
	const amount = `\d{1,6}|an?|last|past`
	const unit = `m|mins?|minutes?|h|hrs?|hours?|d|days?|w|wks?|weeks?|mo|months?|y|yrs?|years?`
	return regexp.MustCompile(`^(?:last |past )?(` + amount + `) ?(` + unit + `)(?: ago)?$`)
})

var (
	instantLayouts = []string{time.RFC3339, "2006-01-02T15:04:05", "2006-01-02 15:04:05", "2006-01-02T15:04", "2006-01-02 15:04"}
	dayLayouts     = []string{
		"2006-1-2", "2006/1/2", "2006.1.2", "20060102", "Jan 2 2006", "January 2 2006", "2 Jan 2006", "2 January 2006", "2-Jan-2006",
	}
	monthLayouts = []string{"2006-01", "Jan 2006", "January 2006"}
	// These lack a year, and mean the latest such day.
	yearlessLayouts = []string{"Jan 2", "January 2", "2 Jan", "2 January"}
	// Countries differ in these, so a date that fits both kinds is refused.
	dayFirstLayouts   = []string{"2/1/2006", "2.1.2006", "2-1-2006"}
	monthFirstLayouts = []string{"1/2/2006", "1-2-2006"}
)

// Parse reads an ISO date, or words such as "yesterday", "last week" and "30d", in now's time zone.
func Parse(typed string, now time.Time) (Span, error) {
	text := strings.Join(strings.Fields(strings.ReplaceAll(strings.ToLower(typed), ",", " ")), " ")
	if span, ok := parseName(text, now); ok {
		return span, nil
	}
	if match := agePattern().FindStringSubmatch(text); match != nil {
		amount, unit := match[1], match[2]
		if unit == "m" {
			return Span{}, fmt.Errorf("%q could be minutes or months; write %smin or %[2]smo", typed, amount)
		}
		return instant(goBack(now, amount, unit)), nil
	}
	if span, ok := parseCalendarDate(text, now); ok {
		return span, nil
	}
	dayFirst, isDayFirst := parseAny(dayFirstLayouts, text, now.Location())
	monthFirst, isMonthFirst := parseAny(monthFirstLayouts, text, now.Location())
	switch {
	case isDayFirst && isMonthFirst && !dayFirst.Equal(monthFirst):
		const message = "%q could be %s or %s; write one of those"
		return Span{}, fmt.Errorf(message, typed, dayFirst.Format(time.DateOnly), monthFirst.Format(time.DateOnly))
	case isDayFirst:
		return wholeDay(dayFirst), nil
	case isMonthFirst:
		return wholeDay(monthFirst), nil
	}
	return Span{}, fmt.Errorf("%q is not a date; try %s, yesterday, \"last week\" or 30d", typed, now.Format(time.DateOnly))
}

// parseName reads words such as "today" and "this week". A weekday is the latest one before today.
func parseName(text string, now time.Time) (Span, bool) {
	today := time.Date(now.Year(), now.Month(), now.Day(), 0, 0, 0, 0, now.Location())
	switch text {
	case "now":
		return instant(now), true
	case "today":
		return wholeDay(today), true
	case "yesterday":
		return wholeDay(today.AddDate(0, 0, -1)), true
	case "this week":
		daysSinceMonday := (int(today.Weekday()) + 6) % 7
		return Span{From: today.AddDate(0, 0, -daysSinceMonday), Until: now}, true
	case "this month":
		return Span{From: today.AddDate(0, 0, 1-today.Day()), Until: now}, true
	case "this year":
		return Span{From: today.AddDate(0, 0, 1-today.YearDay()), Until: now}, true
	}
	asked := strings.TrimPrefix(text, "last ")
	for daysBack := 1; daysBack <= 7; daysBack++ {
		day := today.AddDate(0, 0, -daysBack)
		weekday := strings.ToLower(day.Weekday().String())
		if asked == weekday || asked == weekday[:3] {
			return wholeDay(day), true
		}
	}
	return Span{}, false
}

// parseCalendarDate reads an instant, a day or a month in a form that has only one meaning.
func parseCalendarDate(text string, now time.Time) (Span, bool) {
	zone := now.Location()
	if at, ok := parseAny(instantLayouts, text, zone); ok {
		return instant(at), true
	}
	if day, ok := parseAny(dayLayouts, text, zone); ok {
		return wholeDay(day), true
	}
	if month, ok := parseAny(monthLayouts, text, zone); ok {
		return Span{From: month, Until: month.AddDate(0, 1, 0)}, true
	}
	if dayInYearZero, ok := parseAny(yearlessLayouts, text, zone); ok {
		day := dayInYearZero.AddDate(now.Year(), 0, 0)
		if day.After(now) {
			day = day.AddDate(-1, 0, 0)
		}
		return wholeDay(day), true
	}
	return Span{}, false
}

// parseAny reads a text by the first layout that fits it.
func parseAny(layouts []string, text string, zone *time.Location) (time.Time, bool) {
	text = strings.ToUpper(text) // An ISO time has a capital T and Z.
	for _, layout := range layouts {
		if at, err := time.ParseInLocation(layout, text, zone); err == nil {
			return at, true
		}
	}
	return time.Time{}, false
}

// goBack returns the time that is an age, as agePattern matched it, before now.
func goBack(now time.Time, amount, unit string) time.Time {
	n, err := strconv.Atoi(amount)
	if err != nil {
		n = 1 // "a week ago", "last week"
	}
	switch {
	case strings.HasPrefix(unit, "mo"):
		return now.AddDate(0, -n, 0)
	case unit[0] == 'm':
		return now.Add(-time.Duration(n) * time.Minute)
	case unit[0] == 'h':
		return now.Add(-time.Duration(n) * time.Hour)
	case unit[0] == 'd':
		return now.AddDate(0, 0, -n)
	case unit[0] == 'w':
		return now.AddDate(0, 0, -7*n)
	}
	return now.AddDate(-n, 0, 0)
}
