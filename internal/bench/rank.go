//go:build linux

package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ccs/internal/disk"
	"ccs/internal/parallel"
)

// rankOptions says what the ranking benchmark asks, and about which sessions.
type rankOptions struct {
	// dataDirs are searched together, as one data dir.
	dataDirs paths
	// commitFiles have a line for each commit: hash, subject and session ids, with tabs between them.
	commitFiles   paths
	questionsFile string
	// half is tuningHalf, heldOutHalf, or empty for both.
	half        string
	printMisses bool
}

// paths is a flag that can be given several times.
type paths []string

func (p *paths) String() string { return strings.Join(*p, " ") }

func (p *paths) Set(path string) error {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return err
	}
	*p = append(*p, absolute)
	_, err = os.Stat(absolute)
	return err
}

// answer is what ccs found for a question.
type answer struct {
	question question
	// found has the ids of the first three hits.
	found []string
	// failure is what ccs printed if it refused the query.
	failure string
}

// rank is the place of the first right session, counted from 1, or 0 if it was not found.
func (a answer) rank() int {
	return 1 + slices.IndexFunc(a.found, func(id string) bool { return slices.Contains(a.question.Sessions, id) })
}

// rankingTable prints how often a right session comes first, for each kind of question that is wanted.
func (b *bench) rankingTable(options rankOptions, isWanted func(kind string) bool) {
	prepared := b.prepareRanking(options)
	questions := readQuestions(filepath.Join(prepared, samplesFile))
	if options.questionsFile != "" {
		questions = append(readQuestions(options.questionsFile), questions...)
	}
	questions = slices.DeleteFunc(questions, func(q question) bool {
		isInOtherHalf := options.half != "" && q.half() != options.half
		return isInOtherHalf || !isWanted(q.Kind)
	})

	var aboutWhole, aboutHidden []question
	for _, q := range questions {
		if q.Kind == commitKind {
			aboutHidden = append(aboutHidden, q)
		} else {
			aboutWhole = append(aboutWhole, q)
		}
	}
	answers := b.askAll(filepath.Join(prepared, wholeCopy), aboutWhole)
	answers = append(answers, b.askAll(filepath.Join(prepared, hiddenCopy), aboutHidden)...)
	if options.printMisses {
		printMisses(answers)
	}
	printScores(answers)
}

// askAll asks each question about the sessions in a prepared folder. The index is new, so that no other build of ccs has a part in it.
func (b *bench) askAll(projects string, questions []question) []answer {
	if len(questions) == 0 {
		return nil
	}
	data := must(os.MkdirTemp(b.root, "asked"))
	defer remove(data, ".")
	timeCommand(b.command("cp", "--archive", "--link", projects, filepath.Join(data, "projects")))
	b.runCCS(data, "index")

	answers := make([]answer, len(questions))
	parallel.Times(len(questions), func(i int) { answers[i] = b.ask(data, questions[i]) })
	return answers
}

func (b *bench) ask(data string, q question) answer {
	var stderr strings.Builder
	cmd := b.ccsCommand(data, "search", "--json", "--limit", "3", "--", q.Query)
	cmd.Stderr = &stderr
	output, err := cmd.Output()
	if err != nil {
		return answer{question: q, failure: fmt.Sprint(err, ": ", strings.TrimSpace(stderr.String()))}
	}
	var hits []listedSession
	check(json.Unmarshal(output, &hits))
	result := answer{question: q}
	for _, hit := range hits {
		result.found = append(result.found, hit.ID)
	}
	return result
}

func printMisses(answers []answer) {
	const mostIDs = 3
	for _, a := range answers {
		if a.rank() == 1 {
			continue
		}
		wanted := a.question.Sessions[:min(mostIDs, len(a.question.Sessions))]
		fmt.Printf("%s, rank %d: %s\n", a.question.Kind, a.rank(), a.question.Query)
		fmt.Printf("    wanted %.8s, found %.8s %s\n", wanted, a.found, a.failure)
	}
	fmt.Println()
}

// score counts the answers to one kind of question.
type score struct{ asked, first, topThree, refused int }

func (s *score) add(a answer) {
	s.asked++
	if a.rank() == 1 {
		s.first++
	}
	if a.rank() > 0 {
		s.topThree++
	}
	if a.failure != "" {
		s.refused++
	}
}

func printScores(answers []answer) {
	var kinds []string
	scores := map[string]*score{}
	for _, a := range answers {
		kind := a.question.Kind
		if scores[kind] == nil {
			scores[kind] = new(score)
			kinds = append(kinds, kind)
		}
		scores[kind].add(a)
	}
	fmt.Println("| Kind | Asked | Right session first | In the top three | Refused |\n|---|--:|--:|--:|--:|")
	for _, kind := range kinds {
		s := scores[kind]
		share := func(count int) string { return fmt.Sprintf("%.0f%% (%d)", 100*float64(count)/float64(s.asked), count) }
		fmt.Printf("| %s | %d | %s | %s | %d |\n", kind, s.asked, share(s.first), share(s.topThree), s.refused)
	}
}

// The parts of a prepared folder.
const (
	wholeCopy   = "whole"
	hiddenCopy  = "commits-hidden"
	samplesFile = "samples.jsonl"
)

// prepareRanking returns a folder with two copies of the sessions, and the questions that are made from them.
// It reuses one that an earlier run left.
func (b *bench) prepareRanking(options rankOptions) string {
	dir := filepath.Join(b.root, fmt.Sprintf("rank-%08x", hashOf(fmt.Sprint(options.dataDirs, options.commitFiles, b.seed))))
	if disk.Exists(filepath.Join(dir, samplesFile)) {
		return dir
	}
	remove(dir, ".")
	whole := filepath.Join(dir, wholeCopy)
	b.copyProjects(options.dataDirs, whole)
	samples := samplePastedText(whole, b.seed)
	commits := readCommitSubjects(options.commitFiles)
	if len(commits) > 0 {
		copyWithoutCommits(whole, filepath.Join(dir, hiddenCopy), commits)
	}
	writeQuestions(filepath.Join(dir, samplesFile), append(samples, commits...))
	return dir
}

// copyProjects copies the sessions of several data dirs into one folder.
func (b *bench) copyProjects(dataDirs []string, target string) {
	check(os.MkdirAll(target, disk.DirMode))
	for _, data := range dataDirs {
		projects := must(filepath.EvalSymlinks(filepath.Join(data, "projects")))
		timeCommand(b.command("cp", "--archive", "--no-target-directory", projects, target))
	}
}
