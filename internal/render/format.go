// Package render puts numbers, paths and Markdown into words and lines for people.
package render

import (
	"fmt"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
)

const day = 24 * time.Hour

// Age is how long ago something was, in at most four characters.
func Age(at, now time.Time) string {
	switch age := now.Sub(at); {
	case age < time.Minute:
		return "now"
	case age < time.Hour:
		return fmt.Sprintf("%dm", age/time.Minute)
	case age < day:
		return fmt.Sprintf("%dh", age/time.Hour)
	case age < 60*day:
		return fmt.Sprintf("%dd", age/day)
	case age < 730*day:
		return fmt.Sprintf("%dmo", age/(30*day))
	default:
		return fmt.Sprintf("%dy", age/(365*day))
	}
}

// Ago is Age as a phrase.
func Ago(at, now time.Time) string {
	if age := Age(at, now); age != "now" {
		return age + " ago"
	}
	return "just now"
}

// Date is a local date and time.
func Date(at time.Time) string { return at.Local().Format("2006-01-02 15:04") }

// Duration rounds to what matters at its size.
func Duration(d time.Duration) string {
	switch {
	case d < time.Minute:
		return fmt.Sprintf("%ds", d/time.Second)
	case d < time.Hour:
		return fmt.Sprintf("%dm", d/time.Minute)
	case d < 100*time.Hour:
		return fmt.Sprintf("%dh%02dm", d/time.Hour, d%time.Hour/time.Minute)
	}
	return Number(int64(d/time.Hour)) + "h"
}

// Size is a byte count in decimal units.
func Size(bytes int64) string { return scaled(bytes, " B", " kB", " MB", " GB", " TB") }

// Compact is a large count such as 1.2M.
func Compact(n int64) string { return scaled(n, "", "k", "M", "B", "T") }

// scaled writes a number with at most three digits. Each unit is a thousand times the one before.
func scaled(n int64, units ...string) string {
	const roundsToThousand, roundsToTen = 999.5, 9.95
	value := float64(n)
	unit := 0
	for value >= roundsToThousand && unit < len(units)-1 {
		value /= 1000
		unit++
	}
	if unit > 0 && value < roundsToTen {
		return fmt.Sprintf("%.1f%s", value, units[unit])
	}
	return fmt.Sprintf("%.0f%s", value, units[unit])
}

// Number groups thousands.
func Number[T int | int64](n T) string { return humanize.Comma(int64(n)) }

// Count is a number with its noun, such as "1 session" or "2 entries".
func Count[T int | int64](n T, noun string) string { return Number(n) + " " + nounFor(int64(n), noun) }

// CompactCount is Count for a number that can be large, such as "1.2M tokens".
func CompactCount(n int64, noun string) string { return Compact(n) + " " + nounFor(n, noun) }

// nounFor puts a noun in the plural, unless there is one of it.
func nounFor(n int64, noun string) string {
	switch {
	case n == 1:
	case strings.HasSuffix(noun, "ry"):
		noun = strings.TrimSuffix(noun, "y") + "ies"
	case strings.HasSuffix(noun, "ch"):
		noun += "es"
	default:
		noun += "s"
	}
	return noun
}
