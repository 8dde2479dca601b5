package claude_test

import (
	"strings"
	"testing"

	. "ccs/internal/fixture"
	"ccs/sessions/claude"
)

func scrubLine(line, text string) (string, error) {
	return claude.ScrubLine(line, func(s string) string { return strings.ReplaceAll(s, text, "[marker]") })
}

func TestScrubLineChangesOnlyWhatWasSaid(t *testing.T) {
	for line, want := range map[string]string{
		`{ "type":"user", "text":"caf\u00e9 48151623\/" }` + "\r\n":     `{ "type":"user", "text":"caf\u00e9 [marker]\/" }` + "\r\n",
		`{"input":{"id":"48151623","pin":48151623,"a48151623":[true]}}`: `{"input":{"id":"[marker]","pin":"******","a[marker]":[true]}}`,
		`{"toolUseResult":{"answers":{"Is it 48151623?":"yes"}}}`:       `{"toolUseResult":{"answers":{"Is it [marker]?":"yes"}}}`,
		`{"c":[{"signature":"c2ln","type":"thinking","thinking":"48151623"}]}`: `{"c":[{"type":"text","text":"(Thinking) [marker]"` +
			strings.Repeat(" ", 16) + `}]}`,
		`{"c":[{"type":"thinking","thinking":"a","signature":"c2ln"},"48151623"]}`: `{"c":[{"type":"thinking","thinking":"a",` +
			`"signature":"c2ln"},"[marker]"]}`,
		`{"torn":"48151623 and`: `{"torn":"[marker] and`,
	} {
		got, err := scrubLine(line, "48151623")
		Must(t, err)
		Equal(t, got, want)
		Equal(t, len(got), len(line))
	}
}

func TestScrubLineRefusesStructure(t *testing.T) {
	const line = `{"parentUuid":"0a1b2c3d","cwd":"/srv/shop","type":"assistant","timestamp":1700000000,"input":{"old_string":"a"}}`
	for text, cause := range map[string]string{
		"0a1b2c3d": "a record's parentUuid", "/srv/shop": "a record's cwd", "assistant": "a record's type",
		"17000000": "a record's timestamp", "parentUuid": "the name of a field", "old_string": "the name of a field",
		`","type":"`: "the JSON of a record",
	} {
		_, err := scrubLine(line, text)
		Fails(t, err, cause)
	}
}
