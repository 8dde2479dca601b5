//go:build linux

package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ccs/internal/parallel"
)

// blamedCommit is a commit whose sessions are on record, with what ccs says of it.
type blamedCommit struct {
	hash, subject string
	recorded      []string
	found         []struct {
		ID       string `json:"id"`
		Sureness string `json:"sureness"`
		Evidence struct {
			Why string `json:"why"`
		} `json:"evidence"`
	}
}

func (c *blamedCommit) isRight() bool {
	return len(c.found) > 0 && slices.Contains(c.recorded, c.found[0].ID)
}

func (c *blamedCommit) half() string { return question{Query: c.hash}.half() }

// blameTable prints how often the first answer of ccs blame is a session that is on record for the commit.
func (b *bench) blameTable(repository string, options rankOptions) {
	data := must(os.MkdirTemp(b.root, "blamed"))
	defer remove(data, ".")
	b.copyProjects(options.dataDirs, filepath.Join(data, "projects"))
	commits := slices.DeleteFunc(readRecordedCommits(options.commitFiles), func(c *blamedCommit) bool {
		return options.half != "" && c.half() != options.half
	})
	ask := func(c *blamedCommit) {
		cmd := b.ccsCommand(data, "blame", "--json", c.hash)
		cmd.Dir = repository
		cmd.Stderr = os.Stderr
		// The exit status does not tell a commit with no session from a failure, but the output does.
		output, _ := cmd.Output()
		check(json.Unmarshal(output, &c.found))
	}
	if len(commits) > 0 {
		ask(commits[0]) // The first fills the cache.
		parallel.Each(commits[1:], ask)
	}
	if options.printMisses {
		printBlameMisses(commits)
	}
	fmt.Println("| Commits | Asked | A recorded session first | Another first | No answer |\n|---|--:|--:|--:|--:|")
	for _, half := range []string{tuningHalf, heldOutHalf} {
		printBlameRow(half, commits, func(c *blamedCommit) bool { return c.half() == half })
	}
	printBlameRow("all", commits, func(*blamedCommit) bool { return true })
	for _, sureness := range []string{"certain", "likely", "possible"} {
		printBlameRow(sureness, commits, func(c *blamedCommit) bool { return len(c.found) > 0 && c.found[0].Sureness == sureness })
	}
}

func readRecordedCommits(files []string) (commits []*blamedCommit) {
	for _, file := range files {
		for line := range strings.Lines(string(must(os.ReadFile(file)))) {
			if fields := strings.Split(line, "\t"); len(fields) == 3 {
				commits = append(commits, &blamedCommit{hash: fields[0], subject: fields[1], recorded: strings.Fields(fields[2])})
			}
		}
	}
	return commits
}

func printBlameMisses(commits []*blamedCommit) {
	for _, c := range commits {
		if c.isRight() {
			continue
		}
		fmt.Printf("%.10s %s: recorded %.8s\n", c.hash, c.subject, c.recorded)
		for _, found := range c.found {
			fmt.Printf("    %.8s %s: %s\n", found.ID, found.Sureness, found.Evidence.Why)
		}
	}
	fmt.Println()
}

func printBlameRow(name string, commits []*blamedCommit, belongs func(*blamedCommit) bool) {
	var right, other, none int
	for _, c := range commits {
		switch {
		case !belongs(c):
		case c.isRight():
			right++
		case len(c.found) > 0:
			other++
		default:
			none++
		}
	}
	asked := right + other + none
	share := func(count int) string { return fmt.Sprintf("%.1f%% (%d)", 100*float64(count)/float64(asked), count) }
	if asked > 0 {
		fmt.Printf("| %s | %d | %s | %s | %s |\n", name, asked, share(right), share(other), share(none))
	}
}
