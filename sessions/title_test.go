package sessions_test

import (
	"strings"
	"testing"

	"ccs/sessions"
)

func TestAPromptIsWeighedByItsStart(t *testing.T) {
	numbers := strings.Repeat("12 345 6, ", 10_000)
	if got := sessions.WeightOf("Plot these latencies: " + numbers); got != sessions.NamesTask {
		t.Errorf("a request before a long paste weighs %d, want %d", got, sessions.NamesTask)
	}
	// Its title would be nothing but numbers, so a later prompt should get to name the session.
	if got := sessions.WeightOf(numbers + "total latency"); got != sessions.Aside {
		t.Errorf("a long paste of numbers weighs %d, want %d", got, sessions.Aside)
	}
}
