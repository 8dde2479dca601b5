package config

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode"

	"ccs/internal/anypath"

	"github.com/dustin/go-humanize"
	"github.com/kballard/go-shellquote"
)

// value is what a setting holds.
type value interface {
	UnmarshalText([]byte) error
	String() string
	choices() []string
}

func badValue(typed []byte, v value) error {
	return fmt.Errorf("%q is not one of: %s", typed, strings.Join(v.choices(), ", "))
}

func normal(typed []byte) string {
	return strings.ToLower(strings.Join(strings.Fields(string(typed)), ""))
}

// Retention is a number of days, or 0 for forever.
type Retention int

func (*Retention) choices() []string { return []string{"7d", "30d", "90d", "1y", "forever"} }

func (r *Retention) UnmarshalText(typed []byte) error {
	days, ok := map[string]Retention{
		"7": 7, "1w": 7, "1week": 7, "aweek": 7, "30": 30, "90": 90, "365": 365, "1y": 365, "1year": 365, "ayear": 365, "year": 365, "forever": 0,
	}[strings.TrimSuffix(strings.TrimSuffix(normal(typed), "days"), "d")]
	if !ok {
		return badValue(typed, r)
	}
	*r = days
	return nil
}

func (r Retention) String() string {
	if name, ok := map[Retention]string{0: "forever", 365: "1y"}[r]; ok {
		return name
	}
	return strconv.Itoa(int(r)) + "d"
}

// Expired reports whether something that was last active at a time is past the retention.
func (r Retention) Expired(at, now time.Time) bool {
	return r > 0 && at.Before(now.AddDate(0, 0, -int(r)))
}

// Cap is a number of bytes, or 0 for no limit.
type Cap int64

func (*Cap) choices() []string { return nil }

func (c *Cap) UnmarshalText(typed []byte) error {
	switch text := normal(typed); text {
	case "none", "off", "unlimited", "0", "":
		*c = 0
		return nil
	default:
		size, err := ParseSize(text)
		if err != nil {
			return fmt.Errorf("%w, or none", err)
		}
		*c = Cap(size)
		return nil
	}
}

func (c Cap) String() string {
	if c == 0 {
		return "none"
	}
	return strings.ReplaceAll(humanize.SIWithDigits(float64(c), 6, "B"), " ", "")
}

// ParseSize reads a size such as "50MB", "1.5 gb" or "2GiB". A bare number could mean any unit.
func ParseSize(typed string) (int64, error) {
	typed = strings.TrimSpace(typed)
	if strings.Contains(typed, ",") {
		return 0, fmt.Errorf("the comma in %q could be a decimal point or not; write a size such as 1.5GB", typed)
	}
	size, err := humanize.ParseBytes(typed)
	if err != nil || size > math.MaxInt64 || strings.Trim(typed, "0123456789.") == "" {
		return 0, fmt.Errorf("%q is not a size such as 500MB or 2GB", typed)
	}
	return int64(size), nil
}

// Toggle is on or off.
type Toggle bool

func (*Toggle) choices() []string { return []string{"on", "off"} }

func (t *Toggle) UnmarshalText(typed []byte) error {
	switch normal(typed) {
	case "on", "true", "yes", "1":
		*t = true
	case "off", "false", "no", "0":
		*t = false
	default:
		return badValue(typed, t)
	}
	return nil
}

func (t Toggle) String() string { return map[Toggle]string{true: "on", false: "off"}[t] }

// Command is a program and its arguments, quoted as in a shell. No shell ever runs it.
type Command string

func (*Command) choices() []string { return nil }

func (c *Command) UnmarshalText(typed []byte) error {
	words, err := shellquote.Split(string(typed))
	if err != nil || len(words) == 0 {
		return errors.Join(fmt.Errorf("%q is not a command such as `claude --model opus`", typed), err)
	}
	*c = Command(strings.TrimSpace(string(typed)))
	return nil
}

func (c Command) String() string { return string(c) }

// Words splits the command, with ~ expanded in the program's path.
func (c Command) Words() []string {
	words, _ := shellquote.Split(string(c))
	if path, err := anypath.Expand(words[0]); err == nil && strings.HasPrefix(words[0], "~") {
		words[0] = path
	}
	return words
}

// Text is one line that does not look like a flag.
type Text string

func (*Text) choices() []string { return nil }

func (t *Text) UnmarshalText(typed []byte) error {
	text := strings.TrimSpace(string(typed))
	if text == "" || text[0] == '-' || strings.ContainsFunc(text, unicode.IsControl) {
		return fmt.Errorf("%q is not a name", typed)
	}
	*t = Text(text)
	return nil
}

func (t Text) String() string { return string(t) }

// Remote is a Text that can be "none".
type Remote string

func (*Remote) choices() []string { return nil }

func (r *Remote) UnmarshalText(typed []byte) error {
	if *r = ""; normal(typed) == "none" || normal(typed) == "" {
		return nil
	}
	return (*Text)(r).UnmarshalText(typed)
}

func (r Remote) String() string { return cmp.Or(string(r), "none") }

// Timeout is a positive duration.
type Timeout time.Duration

func (*Timeout) choices() []string { return nil }

func (t *Timeout) UnmarshalText(typed []byte) error {
	d, err := time.ParseDuration(normal(typed))
	if err != nil || d <= 0 {
		return fmt.Errorf("%q is not a duration such as 90s or 2m", typed)
	}
	*t = Timeout(d)
	return nil
}

func (t Timeout) String() string { return time.Duration(t).String() }
