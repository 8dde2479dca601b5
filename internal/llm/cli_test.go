package llm

import (
	"strings"
	"testing"
)

func TestTheClientsArgumentsSurviveABatchFile(t *testing.T) {
	for _, arg := range cliArguments("haiku", "cache/ask-1") {
		if arg == "" || strings.ContainsAny(arg, " \t\r\n\"%!^&|<>()") {
			t.Errorf("cmd.exe would change or need quotes for %q", arg)
		}
	}
}
