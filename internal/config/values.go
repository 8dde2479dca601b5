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

	"github.com/dustin/go-humanize"
	"github.com/kballard/go-shellquote"

	"ccs/internal/anypath"
	"ccs/sessions/agents"
)

// value is what a setting holds. UnmarshalText takes it as a user types it, and String gives its usual spelling.
type value interface {
	UnmarshalText([]byte) error
	String() string
	// choices lists the values to offer. It is nil if any text of the right form will do.
	choices() []string
}

func notAChoice(typed []byte, v value) error {
	return fmt.Errorf("%q is not one of: %s", typed, strings.Join(v.choices(), ", "))
}

// normalize lowers the case of a typed value, and removes its spaces.
func normalize(typed []byte) string {
	return strings.ToLower(strings.Join(strings.Fields(string(typed)), ""))
}

// Retention is a number of days, or 0 for forever.
type Retention int

func (*Retention) choices() []string { return []string{"7d", "30d", "90d", "1y", "forever"} }

func (r *Retention) UnmarshalText(typed []byte) error {
	period := strings.TrimSuffix(normalize(typed), "days")
	period = strings.TrimSuffix(period, "d")
	switch period {
	case "7", "1w", "1week", "aweek":
		*r = 7
	case "30":
		*r = 30
	case "90":
		*r = 90
	case "365", "1y", "1year", "ayear", "year":
		*r = 365
	case "forever":
		*r = 0
	default:
		return notAChoice(typed, r)
	}
	return nil
}

func (r Retention) String() string {
	switch r {
	case 0:
		return "forever"
	case 365:
		return "1y"
	}
	return strconv.Itoa(int(r)) + "d"
}

// Expired reports whether something that was last active at the given time is past the retention.
func (r Retention) Expired(lastActive, now time.Time) bool {
	return r > 0 && lastActive.Before(now.AddDate(0, 0, -int(r)))
}

// Cap is a number of bytes, or 0 for no limit.
type Cap int64

func (*Cap) choices() []string { return nil }

func (c *Cap) UnmarshalText(typed []byte) error {
	switch text := normalize(typed); text {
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

// ParseSize reads a size such as "50MB", "1.5 gb" or "2GiB". A bare number is refused, since it could mean any unit.
func ParseSize(typed string) (int64, error) {
	typed = strings.TrimSpace(typed)
	if strings.Contains(typed, ",") {
		return 0, fmt.Errorf("the comma in %q could be a decimal point or not; write a size such as 1.5GB", typed)
	}
	size, err := humanize.ParseBytes(typed)
	lacksUnit := strings.Trim(typed, "0123456789.") == ""
	if err != nil || size > math.MaxInt64 || lacksUnit {
		return 0, fmt.Errorf("%q is not a size such as 500MB or 2GB", typed)
	}
	return int64(size), nil
}

// Toggle is on or off.
type Toggle bool

func (*Toggle) choices() []string { return []string{"on", "off"} }

func (t *Toggle) UnmarshalText(typed []byte) error {
	switch normalize(typed) {
	case "on", "true", "yes", "1":
		*t = true
	case "off", "false", "no", "0":
		*t = false
	default:
		return notAChoice(typed, t)
	}
	return nil
}

func (t Toggle) String() string {
	if t {
		return "on"
	}
	return "off"
}

// TmuxPlace is where a session opens inside tmux.
type TmuxPlace string

// A session opens in a window of the current tmux session, or in a tmux session of its own.
const (
	InWindow  TmuxPlace = "window"
	InSession TmuxPlace = "session"
)

func (*TmuxPlace) choices() []string { return []string{string(InWindow), string(InSession)} }

func (p *TmuxPlace) UnmarshalText(typed []byte) error {
	place := TmuxPlace(normalize(typed))
	if place != InWindow && place != InSession {
		return notAChoice(typed, p)
	}
	*p = place
	return nil
}

func (p TmuxPlace) String() string { return string(p) }

// Agents names those whose sessions are shown. It is a list, so that the file may have a TOML array as well as a string.
type Agents []string

func (*Agents) choices() []string { return agents.Choices() }

func (a *Agents) UnmarshalText(typed []byte) error {
	set, err := agents.Parse(string(typed))
	if err == nil {
		*a = set.Names()
	}
	return err
}

// Set returns the named agents.
func (a Agents) Set() agents.Set {
	set, _ := agents.Parse(strings.Join(a, ",")) // The names were checked when they were read.
	return set
}

func (a Agents) String() string { return a.Set().String() }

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
	if !strings.HasPrefix(words[0], "~") {
		return words
	}
	if path, err := anypath.Expand(words[0]); err == nil {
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
	if name := normalize(typed); name == "none" || name == "" {
		*r = ""
		return nil
	}
	return (*Text)(r).UnmarshalText(typed)
}

func (r Remote) String() string { return cmp.Or(string(r), "none") }

// Timeout is a positive duration.
type Timeout time.Duration

func (*Timeout) choices() []string { return nil }

func (t *Timeout) UnmarshalText(typed []byte) error {
	d, err := time.ParseDuration(normalize(typed))
	if err != nil || d <= 0 {
		return fmt.Errorf("%q is not a duration such as 90s or 2m", typed)
	}
	*t = Timeout(d)
	return nil
}

func (t Timeout) String() string { return time.Duration(t).String() }
