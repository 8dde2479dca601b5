package render_test

import (
	"path/filepath"
	"testing"
	"time"

	. "ccs/internal/fixture"
	"ccs/internal/render"
)

const day = 24 * time.Hour

func TestAgeChangesItsUnitAtEachLimit(t *testing.T) {
	now := time.Date(2027, 1, 6, 12, 0, 0, 0, time.UTC)
	for age, want := range map[time.Duration]string{
		-time.Hour: "now", 59 * time.Second: "now", time.Minute: "1m", time.Hour: "1h",
		day: "1d", 59 * day: "59d", 60 * day: "2mo", 729 * day: "24mo", 730 * day: "2y",
	} {
		Equal(t, render.Age(now.Add(-age), now), want)
	}
	Equal(t, render.Ago(now, now), "just now")
	Equal(t, render.Ago(now.Add(-day), now), "1d ago")
}

func TestNumbersAreRoundedToThreeDigits(t *testing.T) {
	for bytes, want := range map[int64]string{0: "0 B", 999: "999 B", 1000: "1.0 kB", 9960: "10 kB", 999_600: "1.0 MB"} {
		Equal(t, render.Size(bytes), want)
	}
	Equal(t, render.Compact(1_234_567_890), "1.2B")
	Equal(t, render.Duration(65*time.Minute), "1h05m")
	Equal(t, render.Duration(1200*time.Hour), "1,200h")
}

func TestCountMakesPlurals(t *testing.T) {
	Equal(t, render.Count(1, "entry"), "1 entry")
	Equal(t, render.Count(1200, "entry"), "1,200 entries")
	Equal(t, render.Count(0, "match"), "0 matches")
	Equal(t, render.Count(2, "day"), "2 days")
}

func TestLineHasNoControlsOrCompoundEmoji(t *testing.T) {
	Equal(t, render.Line("a\nb\tc\x1b[2J"), "a b c")
	Equal(t, render.Line("👩\u200d💻 👍🏽 1\ufe0f\u20e3"), "👩 👍 1")
	Equal(t, render.Line("क्\u200dष"), "क्\u200dष") // Between letters, a joiner is part of the spelling.
}

func TestPathsAreShortened(t *testing.T) {
	w := New(t)
	Equal(t, render.Path(filepath.Join(w.Root, "code")), "~/code")
	Equal(t, render.Path(w.Root+"2"), w.Root+"2")
	Equal(t, render.Path(""), "(unknown)")
	Equal(t, render.Argument("/code/api/main.go", "/code/api"), "main.go")
	Equal(t, render.Argument("/code/api", "/code/api"), "/code/api")
}
