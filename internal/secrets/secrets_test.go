package secrets

import (
	"strings"
	"testing"

	"ccs/internal/cache/cachetest"
	. "ccs/internal/fixture"
)

func TestAPreviewGivesLittleAway(t *testing.T) {
	for value, want := range map[string]string{
		"abc":                                "********",
		strings.Repeat("é", 19):              "********",
		"correct horse battery staple again": "********",
		"abcdefghijklmnopqrst":               "abcd********",
		"abcdefghijklmnopqrstuvwxyz012345":   "abcd********2345",
	} {
		Equal(t, preview(value), want)
	}
}

func TestATitleKeepsNoPartOfAValue(t *testing.T) {
	values := map[string]string{"1": "tulip47harbor", "2": "harbor99lights"}
	for title, want := range map[string]string{
		"Use tulip47harbor, twice: tulip47harbor": "Use [REDACTED], twice: [REDACTED]",
		"Both tulip47harbor99lights":              "Both [REDACTED]",
		"Cut at tulip4…":                          "Cut at [REDACTED]…",
		"Plant a tulip":                           "Plant a tulip",
	} {
		Equal(t, maskTitle(title, values), want)
	}
}

func TestTheCacheKeepsEveryField(t *testing.T) {
	Must(t, cachetest.RoundTrip((*scannedSession).encodeOrDecode))
}

func TestAValueIsFoundAtEveryOffset(t *testing.T) {
	set := newValueSet([]string{"tulip4", "tulip47harbor", "ulip47"})
	for offset := range 8 {
		before := strings.Repeat(" ", offset)
		for _, value := range []string{"tulip4", "tulip47harbor"} {
			start, end := set.next(before+value, 0)
			Equal(t, [2]int{start, end}, [2]int{offset, offset + len(value)})
		}
		Equal(t, len(set.find("", before+"xtulip4 tulip4x")), 0)
	}
}
