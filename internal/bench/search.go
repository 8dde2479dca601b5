//go:build linux

package main

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// timedQuery is a row that times one search against ripgrep.
type timedQuery struct {
	kind, text string
	target     float64
}

func (b *bench) searchRows() {
	data := b.mainCorpus()
	b.runCCS(data, "index")
	errorLine, command := findPastedText(filepath.Join(data, "projects"))
	for _, query := range []timedQuery{
		{kind: "absent word", text: "absentword", target: 0.3},
		{kind: "rare word", text: b.rareWord(), target: 0.3},
		{kind: "common word", text: "error", target: 0.3},
		{kind: "five words", text: "flaky websocket retry timeout handler", target: 0.3},
		{kind: "question", text: "when did we fix that flaky websocket thing", target: 0.4},
		{kind: "phrase", text: `"race condition"`, target: 0.5},
		{kind: "phrase of common words", text: `"return err"`, target: 1},
		{kind: "absent phrase of common words", text: `"file the return error test"`, target: 1},
		{kind: "pasted error line", text: errorLine, target: 0.5},
		{kind: "pasted command", text: command, target: 0.5},
	} {
		if query.text == "" {
			continue // The sessions have no such text to paste.
		}
		b.timeRow("`ccs search`, "+query.kind, b.measureCCS(data, "search", "--", query.text), b.grepBaseline(data), query.target)
	}
}

// rareWord returns a word that few sessions have.
func (b *bench) rareWord() string {
	if len(b.realDirs) > 0 {
		return "deadlock"
	}
	return "brinclor"
}

// findPastedText returns an error line and a command with flags, each of median length among those in the first files.
func findPastedText(projects string) (errorLine, command string) {
	const mostFiles = 40
	var errorLines, commands []string
	files := listSessionFiles(projects)
	for _, file := range files[:min(len(files), mostFiles)] {
		scanned := scanFile(must(os.ReadFile(filepath.Join(projects, file.path))))
		errorLines = append(errorLines, scanned.errorLines...)
		commands = append(commands, scanned.commands...)
	}
	return ofMedianLength(errorLines), ofMedianLength(commands)
}

func ofMedianLength(texts []string) string {
	if len(texts) == 0 {
		return ""
	}
	slices.SortFunc(texts, func(a, b string) int { return cmp.Or(len(a)-len(b), strings.Compare(a, b)) })
	return texts[len(texts)/2]
}

func (b *bench) regexRows() {
	data := b.mainCorpus()
	b.runCCS(data, "index")
	for _, query := range []timedQuery{
		{kind: "absent literal", text: `absent\w+`, target: 1},
		{kind: "rare literal", text: `close 10[0-9]{2}`, target: 1},
		{kind: "alternatives", text: `deadlock|segfault`, target: 1},
		{kind: "two common literals", text: `func \w+Handler`, target: 1},
		{kind: "many matches", text: `err(or)?s?\b`, target: 1},
	} {
		measure := b.measureCCS(data, "search", "--regex", "--", query.text)
		b.timeRow("`ccs search --regex`, "+query.kind, measure, b.grepBaseline(data), query.target)
	}
}
