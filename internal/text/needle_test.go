package text

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func TestNeedleFindsWhatAPlainSearchFinds(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	// Besides letters, there are pairs of other bytes that differ only in caseBit.
	pieces := []string{"a", "A", "z", "Z", "[", "{", " ", "\x00", "é"}
	randomText := func(length int) string {
		var b strings.Builder
		for range length {
			b.WriteString(pieces[random.IntN(len(pieces))])
		}
		return b.String()
	}
	for range 5000 {
		wanted := randomText(1 + random.IntN(5))
		text := strings.Repeat(".", random.IntN(100)) + randomText(random.IntN(100))
		needle := NewNeedle(wanted)
		want := strings.Index(strings.ToLower(text), strings.ToLower(wanted))
		if got := needle.Index(text); got != want {
			t.Fatalf("%q in %q: got %d, want %d", wanted, text, got, want)
		}
	}
}
