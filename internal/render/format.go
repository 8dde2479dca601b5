// Package render puts numbers, paths and Markdown into words and lines for people.
package render

import (
	"fmt"
	"os"
	"strings"
	"time"
	"unicode"

	"ccs/internal/anypath"
	"ccs/internal/text"

	"github.com/charmbracelet/x/ansi"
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

func scaled(n int64, units ...string) string {
	value, unit := float64(n), 0
	for ; value >= 999.5 && unit < len(units)-1; unit++ {
		value /= 1000
	}
	if unit > 0 && value < 9.95 {
		return fmt.Sprintf("%.1f%s", value, units[unit])
	}
	return fmt.Sprintf("%.0f%s", value, units[unit])
}

// Number groups thousands.
func Number[T int | int64](n T) string { return humanize.Comma(int64(n)) }

// Count is a number with its noun, such as "1 session" or "2 entries".
func Count[T int | int64](n T, noun string) string {
	switch {
	case n == 1:
	case strings.HasSuffix(noun, "ry"):
		noun = strings.TrimSuffix(noun, "y") + "ies"
	case strings.HasSuffix(noun, "ch"):
		noun += "es"
	default:
		noun += "s"
	}
	return Number(n) + " " + noun
}

// Line makes any text safe to print on one line.
func Line(text string) string {
	return strings.Map(func(r rune) rune {
		if r == '\n' || r == '\t' {
			return ' '
		}
		return r
	}, printable(text))
}

// printable also reduces compound emoji to their first one. Terminals disagree on the width of
// the compounds, which would push columns out of line.
func printable(content string) string {
	const joiner, emojiStyle, keycap, lightestSkin, darkestSkin = 0x200d, 0xfe0f, 0x20e3, 0x1f3fb, 0x1f3ff
	var last rune
	joined := false
	return strings.Map(func(r rune) rune {
		switch {
		case r == emojiStyle, r == keycap, r >= lightestSkin && r <= darkestSkin:
		case r == joiner && unicode.Is(unicode.So, last):
			joined = true
		case joined && unicode.Is(unicode.So, r):
			joined = false
		default:
			last, joined = r, false
			return r
		}
		return -1
	}, text.Printable(content))
}

// Path is a printable path, with ~ for the user's home.
func Path(path string) string {
	if path == "" {
		return "(unknown)"
	}
	if userHome, err := os.UserHomeDir(); err == nil && len(userHome) > 1 {
		path, _ = anypath.Rebase(path, userHome, "~")
	}
	return Line(path)
}

// Width is how many cells styled text takes.
func Width(text string) int { return ansi.StringWidth(text) }

// Cut shortens styled text to a width, with an ellipsis.
func Cut(text string, width int) string {
	if width <= 0 {
		return ""
	}
	return ansi.Truncate(text, width, "…")
}

// CutLeft keeps the end, as suits a path.
func CutLeft(text string, width int) string {
	for extra := Width(text) - width + 1; extra > 1 && width > 0; extra++ {
		if cut := ansi.TruncateLeft(text, extra, "…"); Width(cut) <= width {
			return cut
		}
	}
	return Cut(text, width)
}

// Fit cuts or pads styled text to exactly a width.
func Fit(text string, width int) string {
	used := Width(text)
	if used > width {
		text = Cut(text, width)
		used = Width(text)
	}
	return text + Spaces(width-used)
}

// Right aligns text to the right of a width.
func Right(text string, width int) string { return Spaces(width-Width(text)) + text }

// Spaces is empty for a count below one.
func Spaces(n int) string { return strings.Repeat(" ", max(n, 0)) }

// Progress is a bar of a width, with a percentage after it.
func Progress(done, total int64, width int) string {
	share := min(float64(done)/float64(max(total, 1)), 1)
	filled := int(share * float64(width))
	return fmt.Sprintf("%s%s %3.0f%%", strings.Repeat("█", filled), strings.Repeat("░", width-filled), share*100)
}
