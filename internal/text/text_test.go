package text_test

import (
	"strings"
	"testing"

	. "ccs/internal/fixture"
	"ccs/internal/text"
)

func TestPrintableLeavesNothingForATerminalToObey(t *testing.T) {
	for raw, want := range map[string]string{
		"tabs\tand\nlines":              "tabs\tand\nlines",
		"café 项目 😀":                     "café 项目 😀",
		"\x1b[31mred\x1b[0m":            "red",
		"a\x1b]52;c;c2VjcmV0\ab":        "ab",
		"over\rwritten\b\x00\x7f\u009b": "overwritten",
		"gpj\u202e.exe":                 "gpj.exe",
		"one\u2028two":                  "one\ntwo",
		"bad \xff byte":                 "bad \ufffd byte",
	} {
		Equal(t, text.Printable(raw), want)
	}
}

func TestOneLineCountsCharactersAndMarksEveryCut(t *testing.T) {
	for raw, want := range map[string]string{
		"a\n\t b \n c":        "a b c",
		"12345":               "12345",
		"123456":              "1234…",
		"项目项目项":               "项目项目项",
		"项目项目项目":              "项目项目…",
		"\x1b[1m12345\x1b[0m": "12345",
	} {
		Equal(t, text.OneLine(raw, 5), want)
	}
	Equal(t, text.OneLine("a"+strings.Repeat(" ", 1000)+"b", 5), "a…")
}

func TestHeadingIsTheFirstOne(t *testing.T) {
	Equal(t, text.Heading("Intro #1\n## The plan ##\r\n# Later"), "The plan")
	Equal(t, text.Heading("No heading"), "")
}

// Hashes are stored and compared between machines, so they must stay FNV-1a, whose published values these are.
func TestHashNeverChanges(t *testing.T) {
	Equal(t, text.Hash(""), 0xcbf29ce484222325)
	Equal(t, text.Hash("foobar"), 0x85944171f73967e8)
}
