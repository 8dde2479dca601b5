package redact

import (
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
)

// madeUp returns random bytes of an alphabet, so that no line of this package looks like a real key.
func madeUp(random *rand.Rand, alphabet func(byte) bool, length int) string {
	var value []byte
	for len(value) < length {
		if c := byte(random.IntN(128)); isAlphanumeric(c) && alphabet(c) && (len(value)%5 != 2 || isDigit(c)) {
			value = append(value, c)
		}
	}
	return string(value)
}

func fill(random *rand.Rand, example string) string {
	return strings.NewReplacer(
		"«", "", "»", "", "¤", "PRIVATE"+" KEY", "§", madeUp(random, isAlphanumeric, 18), "¶", madeUp(random, isBase64, 64),
	).Replace(example)
}

func TestEachRuleMasksItsExamplesWhole(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	secret := regexp.MustCompile(`(?s)«.*?»|§`)
	for _, r := range rules() {
		if len(r.masks) == 0 || len(r.leaves) == 0 {
			t.Errorf("%s lacks examples", r.name)
		}
		for _, example := range r.masks {
			for _, around := range [][2]string{{"", ""}, {"x\n    12→", "\n    13→y"}, {"x\r\n+", "\r\n-y"}, {"3\t", "\n"}} {
				if strings.HasPrefix(example, "«-") && around[0] != "" {
					around[0] += " "
				}
				want := around[0] + fill(random, secret.ReplaceAllString(example, Mask)) + around[1]
				if got := new(Masker).Mask(around[0] + fill(random, example) + around[1]); got != want {
					t.Errorf("%s: got %q, want %q", r.name, got, want)
					break
				}
			}
		}
		for _, example := range r.leaves {
			if text := fill(random, example); len(Find(text)) > 0 {
				t.Errorf("%s: %q became %q", r.name, example, new(Masker).Mask(text))
			}
		}
	}
}

func TestEachVendorsTokensAreSure(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for _, v := range vendors() {
		for prefix := range strings.FieldsSeq(v.prefixes) {
			token := prefix + madeUp(random, v.alphabet, v.shortest)
			if prefix == "eyJ" {
				token += "." + token + "." + token
			}
			found := Find("saw " + token + ".")
			if len(found) != 1 || found[0].End != len("saw "+token) || found[0].Kind != v.kind || !found[0].Sure {
				t.Errorf("%s: found %v", prefix, found)
			}
			for _, example := range []string{prefix, prefix + "...", prefix + strings.Repeat("x", v.shortest), prefix + "your_token_here"} {
				if len(Find(example)) > 0 {
					t.Errorf("%q was masked", example)
				}
			}
		}
	}
}

func TestTheIndexHasRoomForAllRules(t *testing.T) {
	if len(rules()) >= mostRules || len(hints().groups) > 256 {
		t.Errorf("%d rules, %d groups", len(rules()), len(hints().groups))
	}
}

func TestPiecesOfExamplesGiveOrderedPlaces(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	var examples []string
	for _, r := range rules() {
		for _, example := range append(r.masks, r.leaves...) {
			examples = append(examples, fill(random, example))
		}
	}
	for range 100_000 {
		text := ""
		for range 1 + random.IntN(3) {
			example := examples[random.IntN(len(examples))]
			example = example[:1+random.IntN(len(example))]
			text += example[random.IntN(len(example))*random.IntN(2):]
		}
		done := 0
		for _, secret := range Find(text) {
			if secret.Start < done || secret.End <= secret.Start || secret.End > len(text) {
				t.Fatalf("%q: %v", text, secret)
			}
			done = secret.End
		}
	}
}

func TestAKnownValueIsMaskedElsewhere(t *testing.T) {
	value := madeUp(rand.New(rand.NewPCG(7, 8)), isAlphanumeric, 14)
	var m Masker
	for _, step := range [][2]string{
		{"try " + value + " as in DB_PASS=" + value, "try [REDACTED] as in DB_PASS=[REDACTED]"},
		{"Log in with " + value[:9] + "…", "Log in with [REDACTED]…"},
		{"POSTGRES_PASSWORD=postgres\nimage: postgres", "POSTGRES_PASSWORD=[REDACTED]\nimage: postgres"},
	} {
		if got := m.Mask(step[0]); got != step[1] {
			t.Errorf("got %q, want %q", got, step[1])
		}
	}
}
