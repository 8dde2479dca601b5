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

var agePattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:last |past )?(\d{1,6}|an?|last|past) ?(m|mins?|minutes?|h|hrs?|hours?|d|days?|w|wks?|weeks?|mo|months?|y|yrs?|years?)(?: ago)?$`)
})

var (
	instantLayouts = []string{time.RFC3339, "2006-01-02T15:04:05", "2006-01-02 15:04:05", "2006-01-02T15:04", "2006-01-02 15:04"}
	dayLayouts     = []string{"2006-1-2", "2006/1/2", "2006.1.2", "20060102", "Jan 2 2006", "January 2 2006", "2 Jan 2006", "2 January 2006", "2-Jan-2006"}
	monthLayouts   = []string{"2006-01", "Jan 2006", "January 2006"}
	// These lack a year, and mean the latest such day.
	yearlessLayouts = []string{"Jan 2", "January 2", "2 Jan", "2 January"}
)

// Parse reads an ISO date, or words such as "yesterday", "last week" and "30d", in now's time zone.
func Parse(typed string, now time.Time) (Span, error) {
	text := strings.Join(strings.Fields(strings.ReplaceAll(strings.ToLower(typed), ",", " ")), " ")
	today := time.Date(now.Year(), now.Month(), now.Day(), 0, 0, 0, 0, now.Location())
	day := func(start time.Time) (Span, error) { return Span{start, start.AddDate(0, 0, 1)}, nil }
	switch text {
	case "now":
		return Span{now, now}, nil
	case "today":
		return day(today)
	case "yesterday":
		return day(today.AddDate(0, 0, -1))
	case "this week":
		return Span{today.AddDate(0, 0, -(int(today.Weekday())+6)%7), now}, nil
	case "this month":
		return Span{today.AddDate(0, 0, 1-today.Day()), now}, nil
	case "this year":
		return Span{today.AddDate(0, 0, 1-today.YearDay()), now}, nil
	}
	for back := 1; back <= 7; back++ {
		start := today.AddDate(0, 0, -back)
		if name, asked := strings.ToLower(start.Weekday().String()), strings.TrimPrefix(text, "last "); asked == name || asked == name[:3] {
			return day(start)
		}
	}
	if match := agePattern().FindStringSubmatch(text); match != nil {
		if match[2] == "m" {
			return Span{}, fmt.Errorf("%q could be minutes or months; write %smin or %[2]smo", typed, match[1])
		}
		at := goBack(now, match[1], match[2])
		return Span{at, at}, nil
	}
	parse := func(layouts []string) (time.Time, bool) {
		for _, layout := range layouts {
			if at, err := time.ParseInLocation(layout, strings.ToUpper(text), now.Location()); err == nil {
				return at, true
			}
		}
		return time.Time{}, false
	}
	if at, ok := parse(instantLayouts); ok {
		return Span{at, at}, nil
	}
	if at, ok := parse(dayLayouts); ok {
		return day(at)
	}
	if at, ok := parse(monthLayouts); ok {
		return Span{at, at.AddDate(0, 1, 0)}, nil
	}
	if at, ok := parse(yearlessLayouts); ok {
		if at = at.AddDate(now.Year(), 0, 0); at.After(now) {
			at = at.AddDate(-1, 0, 0)
		}
		return day(at)
	}
	dayFirst, isDayFirst := parse([]string{"2/1/2006", "2.1.2006", "2-1-2006"})
	monthFirst, isMonthFirst := parse([]string{"1/2/2006", "1-2-2006"})
	switch {
	case isDayFirst && isMonthFirst && !dayFirst.Equal(monthFirst):
		return Span{}, fmt.Errorf("%q could be %s or %s; write one of those", typed, dayFirst.Format(time.DateOnly), monthFirst.Format(time.DateOnly))
	case isDayFirst:
		return day(dayFirst)
	case isMonthFirst:
		return day(monthFirst)
	}
	return Span{}, fmt.Errorf("%q is not a date; try %s, yesterday, \"last week\" or 30d", typed, today.Format(time.DateOnly))
}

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
