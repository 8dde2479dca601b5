//go:build linux

package main

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"ccs/internal/disk"
	"ccs/internal/parallel"
)

var gitCommit = regexp.MustCompile(`\bgit\s+(-\S+\s+(\S+\s+)?)*commit\b`)

// copyWithoutCommits copies sessions without the tool traffic that would give a commit's subject away.
func copyWithoutCommits(source, target string, commits []question) {
	var replacements []string
	for _, commit := range commits {
		replacements = append(replacements, commit.Query, "")
	}
	// A replacer looks for all the subjects in one pass.
	subjectRemover := strings.NewReplacer(replacements...)
	hasSubject := func(text string) bool { return subjectRemover.Replace(text) != text }

	parallel.Each(listSessionFiles(source), func(file sessionFile) {
		from := filepath.Join(source, file.path)
		to := filepath.Join(target, file.path)
		check(os.MkdirAll(filepath.Dir(to), disk.DirMode))
		check(os.WriteFile(to, withoutCommits(must(os.ReadFile(from)), hasSubject), disk.FileMode))
		modified := must(os.Stat(from)).ModTime()
		check(os.Chtimes(to, modified, modified))
	})
}

// withoutCommits leaves out each `git commit` call, its output, and any other line that has a subject. Prompts and replies stay.
func withoutCommits(transcript []byte, hasSubject func(text string) bool) []byte {
	var kept []byte
	isCommitCall := map[string]bool{}
	for line := range bytes.Lines(transcript) {
		recordType, blocks := parseLine(line)
		isDialogue := recordType == "user" || recordType == "assistant"
		isCommit := false
		for _, b := range blocks {
			switch b.Type {
			case callBlock:
				isDialogue = false
				isCommitCall[b.ID] = gitCommit.MatchString(b.Input.Command)
				isCommit = isCommit || isCommitCall[b.ID]
			case resultBlock:
				isDialogue = false
				isCommit = isCommit || isCommitCall[b.CallID]
			}
		}
		if isDialogue || !isCommit && !slices.ContainsFunc(textsIn(line), hasSubject) {
			kept = append(kept, line...)
		}
	}
	return kept
}
