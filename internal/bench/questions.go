//go:build linux

package main

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"

	"ccs/internal/disk"
)

// question is a query, and the sessions that count as the right answer.
type question struct {
	Kind     string   `json:"kind"`
	Query    string   `json:"query"`
	Sessions []string `json:"sessions"`
}

// The kinds of question that the benchmark makes by itself.
const (
	errorKind   = "error"
	commandKind = "command"
	commitKind  = "commit"
)

// The ranking is tuned on one half of the questions, and reported on the other.
const (
	tuningHalf  = "tuning"
	heldOutHalf = "held-out"
)

// half depends on nothing but the query, so that adding questions moves none to the other half.
func (q question) half() string {
	if hashOf(q.Query)%2 == 0 {
		return tuningHalf
	}
	return heldOutHalf
}

func hashOf(text string) uint32 {
	sum := sha256.Sum256([]byte(text))
	return binary.BigEndian.Uint32(sum[:])
}

func readQuestions(path string) []question {
	var questions []question
	decoder := json.NewDecoder(bytes.NewReader(must(os.ReadFile(path))))
	for decoder.More() {
		var q question
		check(decoder.Decode(&q))
		if q.Kind == "" || q.Query == "" || len(q.Sessions) == 0 {
			panic(fmt.Sprintf("%s: question %d needs a kind, a query and sessions", path, len(questions)+1))
		}
		questions = append(questions, q)
	}
	return questions
}

func writeQuestions(path string, questions []question) {
	var lines bytes.Buffer
	encoder := json.NewEncoder(&lines)
	for _, q := range questions {
		check(encoder.Encode(q))
	}
	check(os.WriteFile(path, lines.Bytes(), disk.FileMode))
}

// readCommitSubjects makes a question of each distinct subject. Merges, and subjects of one or two words, describe no work.
func readCommitSubjects(files []string) []question {
	const fewestWords = 3
	var questions []question
	for _, file := range files {
		for line := range strings.Lines(string(must(os.ReadFile(file)))) {
			columns := strings.Split(line, "\t")
			if len(columns) != 3 {
				panic(fmt.Sprintf("%s: %q is not a hash, a subject and session ids, with tabs between them", file, line))
			}
			subject := columns[1]
			if len(strings.Fields(subject)) < fewestWords || strings.HasPrefix(subject, "Merge ") {
				continue
			}
			ids := strings.Fields(columns[2])
			earlier := slices.IndexFunc(questions, func(q question) bool { return q.Query == subject })
			if earlier >= 0 {
				questions[earlier].Sessions = append(questions[earlier].Sessions, ids...)
				continue
			}
			questions = append(questions, question{Kind: commitKind, Query: subject, Sessions: ids})
		}
	}
	return questions
}
