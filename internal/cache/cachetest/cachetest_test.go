package cachetest

import (
	"strings"
	"testing"

	"ccs/internal/cache"
)

func TestAForgottenFieldIsNamed(t *testing.T) {
	type row struct {
		facts struct{ title, branch string }
	}
	err := RoundTrip(func(r *row, c *cache.Codec) { c.Strings(&r.facts.title) })
	if err == nil || !strings.HasSuffix(err.Error(), "loses .facts.branch") {
		t.Fatalf("RoundTrip returned %v", err)
	}
}
