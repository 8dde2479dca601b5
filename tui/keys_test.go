package tui

import (
	"strings"
	"testing"

	. "ccs/internal/fixture"
)

func TestTheReadmeHasTheKeys(t *testing.T) {
	table := "|---|---|\n"
	for _, group := range keyGroups() {
		var entries []string
		for _, b := range group.bindings {
			entries = append(entries, "`"+b.Help().Key+"` "+b.Help().Desc)
		}
		table += "| " + group.name + " | " + strings.Join(entries, " · ") + " |\n"
	}
	if !strings.Contains(Manual(t)[0].Text, table+"\n") {
		t.Errorf("the README's table should be:\n%s", table)
	}
}
