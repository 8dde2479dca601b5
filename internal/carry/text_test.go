package carry

import (
	"path/filepath"
	"strings"
	"testing"

	"ccs/internal/disk"
	. "ccs/internal/fixture"
	"ccs/sessions"
)

func TestTheBudgetCutsFromTheOldestEnd(t *testing.T) {
	turns := []turn{
		{prompt: "p1", steps: []string{"aaaa"}},
		{prompt: "p2", steps: []string{"bbbb", "cccc"}},
		{prompt: "p3", steps: []string{"dddd"}},
	}
	const cutOne = "[earlier steps of this turn left out: 1]"
	for budget, want := range map[int]string{
		22: "p1 aaaa p2 bbbb cccc p3 dddd",
		21: "p2 bbbb cccc p3 dddd",
		12: "p2 " + cutOne + " cccc p3 dddd",
		11: "p3 dddd",
		0:  "p3 " + cutOne,
	} {
		var kept []string
		for _, turn := range newestTurns(turns, budget) {
			kept = append(append(kept, turn.prompt), turn.steps...)
		}
		Equal(t, strings.Join(kept, " "), want)
	}
}

func TestWriteReplacesNothingAndLeavesNothingBehind(t *testing.T) {
	dir := t.TempDir()
	Must(t, Write(disk.OS{}, dir, []sessions.NewFile{{Name: "chats/old", Content: "old"}}))
	err := Write(disk.OS{}, dir, []sessions.NewFile{{Name: "chats/claim"}, {Name: "chats/old", Content: "new"}})
	Equal(t, err != nil, true)
	left, _ := filepath.Glob(filepath.Join(dir, "chats", "*"))
	Equal(t, len(left), 1)
	content, _ := disk.ReadSmall(left[0], 10)
	Equal(t, string(content), "old")
}
