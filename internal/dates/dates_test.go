package dates_test

import (
	"strings"
	"testing"
	"time"

	"ccs/internal/dates"
)

// now is a Wednesday.
var now = time.Date(2027, 3, 10, 15, 0, 0, 0, time.FixedZone("here", -5*3600))

func TestDatesAsPeopleTypeThem(t *testing.T) {
	for typed, want := range map[string]string{
		"2027-01-31":           "2027-01-31 00:00 to 02-01 00:00",
		"2027/1/31":            "2027-01-31 00:00 to 02-01 00:00",
		"Jan 31, 2027":         "2027-01-31 00:00 to 02-01 00:00",
		"31/01/2027":           "2027-01-31 00:00 to 02-01 00:00",
		"01/31/2027":           "2027-01-31 00:00 to 02-01 00:00",
		"02/02/2027":           "2027-02-02 00:00 to 02-03 00:00",
		"today":                "2027-03-10 00:00 to 03-11 00:00",
		" YESTERDAY ":          "2027-03-09 00:00 to 03-10 00:00",
		"monday":               "2027-03-08 00:00 to 03-09 00:00",
		"last wed":             "2027-03-03 00:00 to 03-04 00:00",
		"this week":            "2027-03-08 00:00 to 03-10 15:00",
		"this month":           "2027-03-01 00:00 to 03-10 15:00",
		"this year":            "2027-01-01 00:00 to 03-10 15:00",
		"last week":            "2027-03-03 15:00 to 03-03 15:00",
		"30d":                  "2027-02-08 15:00 to 02-08 15:00",
		"6min":                 "2027-03-10 14:54 to 03-10 14:54",
		"6mo":                  "2026-09-10 15:00 to 09-10 15:00",
		"a year ago":           "2026-03-10 15:00 to 03-10 15:00",
		"2 hours ago":          "2027-03-10 13:00 to 03-10 13:00",
		"2027-02":              "2027-02-01 00:00 to 03-01 00:00",
		"2027-03-01T12:00:00Z": "2027-03-01 07:00 to 03-01 07:00",
		"3 dec":                "2026-12-03 00:00 to 12-04 00:00",
		"march 10":             "2027-03-10 00:00 to 03-11 00:00",
	} {
		span, err := dates.Parse(typed, now)
		got := span.From.In(now.Location()).Format("2006-01-02 15:04 to ") + span.Until.In(now.Location()).Format("01-02 15:04")
		if err != nil || got != want {
			t.Errorf("%q gives %s, %v; want %s", typed, got, err, want)
		}
	}
}

func TestAnUnclearDateIsRefusedWithAdvice(t *testing.T) {
	for typed, advice := range map[string]string{
		"01/02/2027": "2027-02-01 or 2027-01-02",
		"6m":         "6min or 6mo",
		"2027-02-30": "not a date",
		"":           "try 2027-03-10",
	} {
		if _, err := dates.Parse(typed, now); err == nil || !strings.Contains(err.Error(), advice) {
			t.Errorf("%q gives %v, want %q", typed, err, advice)
		}
	}
}
