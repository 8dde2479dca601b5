//go:build linux

package main

import (
	"bytes"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"ccs/internal/parallel"
)

// samplesOfEachKind is how many error lines, and how many commands, are asked for.
const samplesOfEachKind = 160

var (
	errorWords = regexp.MustCompile(`(?i)\b(error|fatal|panic|exception|undefined):|\bFAIL\b|\b(failed|cannot|not found|no such)\b`)
	// A command can also print source code, a diff or a log of commits, which mention errors without being any.
	sourceCode = regexp.MustCompile(`^([-+][^-]|//|\*|#|"|[0-9a-f]{7,} |\d+[:→-])|Errorf?\(|Fatalf?\(|return |//|[{,]$`)
	shellFlag  = regexp.MustCompile(`\s--?[a-zA-Z]`)
)

// scannedFile is what a plain scan finds in one file.
type scannedFile struct {
	sessionID string
	// text has each distinct line of each text in the file.
	text                 string
	errorLines, commands []string
}

// samplePastedText draws error lines and commands from the sessions. Any session that holds one verbatim is a right answer.
func samplePastedText(projects string, seed int) []question {
	files := listSessionFiles(projects)
	scanned := make([]scannedFile, len(files))
	parallel.Times(len(files), func(i int) {
		scanned[i] = scanFile(must(os.ReadFile(filepath.Join(projects, files[i].path))))
		scanned[i].sessionID = files[i].sessionID
	})
	var errorLines, commands []string
	for _, file := range scanned {
		errorLines = append(errorLines, file.errorLines...)
		commands = append(commands, file.commands...)
	}
	questions := append(drawQuestions(errorKind, errorLines, seed), drawQuestions(commandKind, commands, seed)...)
	parallel.Times(len(questions), func(i int) {
		for _, file := range scanned {
			if strings.Contains(file.text, questions[i].Query) {
				questions[i].Sessions = append(questions[i].Sessions, file.sessionID)
			}
		}
	})
	return questions
}

// drawQuestions gives each distinct text the same chance, however often it occurs.
func drawQuestions(kind string, texts []string, seed int) []question {
	slices.Sort(texts)
	texts = slices.Compact(texts)
	random := rand.New(rand.NewPCG(uint64(seed), 0))
	random.Shuffle(len(texts), func(i, j int) { texts[i], texts[j] = texts[j], texts[i] })
	var questions []question
	for _, text := range texts[:min(samplesOfEachKind, len(texts))] {
		questions = append(questions, question{Kind: kind, Query: text})
	}
	return questions
}

func scanFile(content []byte) scannedFile {
	var file scannedFile
	distinctLines := map[string]bool{}
	isShellCall := map[string]bool{}
	for line := range bytes.Lines(content) {
		for textLine := range strings.SplitSeq(strings.Join(textsIn(line), "\n"), "\n") {
			distinctLines[textLine] = true
		}
		_, blocks := parseLine(line)
		for _, b := range blocks {
			switch {
			case b.Type == callBlock && b.Input.Command != "":
				isShellCall[b.ID] = true
				if canBePasted(b.Input.Command) && shellFlag.MatchString(b.Input.Command) {
					file.commands = append(file.commands, b.Input.Command)
				}
			case b.Type == resultBlock && (b.IsError || isShellCall[b.CallID]):
				file.errorLines = append(file.errorLines, errorLinesIn(b.Content)...)
			}
		}
	}
	file.text = strings.Join(slices.Collect(maps.Keys(distinctLines)), "\n")
	return file
}

func errorLinesIn(output []byte) []string {
	var found []string
	for line := range strings.Lines(strings.Join(textsIn(output), "\n")) {
		line = strings.TrimSpace(line)
		if canBePasted(line) && errorWords.MatchString(line) && !sourceCode.MatchString(line) {
			found = append(found, line)
		}
	}
	return found
}

// canBePasted reports whether a text is one line of a length that a person would paste, without a terminal's colour codes.
func canBePasted(text string) bool {
	const shortest, longest = 20, 200
	return len(text) >= shortest && len(text) <= longest && !strings.ContainsAny(text, "\n\r\x00\x1b")
}
