package gitlog

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
)

// History is what git knows of a file in the checkout.
type History struct {
	// EarlierPaths has the latest first. A rename counts before it is committed, too.
	EarlierPaths []string
	// Commits has the commit that brought each line in, by the line's number. It lacks the lines that are not committed.
	Commits map[int]*Commit
}

// History looks up a file whose lines are now as given. It finds the commits of only the lines from first to last.
func (r Repository) History(ctx context.Context, path string, lines []Line, first, last int) (History, error) {
	committed, err := r.fileInHead(ctx, path, lines)
	if err != nil || committed.name == "" {
		return History{}, err
	}
	var names []string
	var namesErr error
	var following sync.WaitGroup
	following.Go(func() { names, namesErr = r.committedNames(ctx, committed.name) })
	commits, err := r.commitsOfLines(ctx, committed, lines, first, last)
	following.Wait()
	earlier := slices.DeleteFunc(names, func(name string) bool { return name == path })
	return History{EarlierPaths: earlier, Commits: commits}, cmp.Or(err, namesErr)
}

// commitsOfLines blames the committed file, and not the one in the checkout, for which git would run the user's filters.
func (r Repository) commitsOfLines(ctx context.Context, committed committedFile, lines []Line, first, last int) (map[int]*Commit, error) {
	committedNumbers := pairLines(committed.lines, lines)
	wanted := slices.DeleteFunc(slices.Clone(committedNumbers[first:last+1]), func(number int) bool { return number == 0 })
	if len(wanted) == 0 {
		return nil, nil
	}
	span := fmt.Sprintf("-L%d,%d", slices.Min(wanted), slices.Max(wanted))
	printed, err := r.output(ctx, "", "blame", "--porcelain", "-w", "--no-textconv", "--no-ignore-revs-file", "--no-progress",
		"--encoding=UTF-8", "--indent-heuristic", span, "HEAD", "--", committed.name)
	if err != nil {
		return nil, err
	}
	byCommittedNumber := parseBlame(printed)
	commits := map[int]*Commit{}
	for number := first; number <= last; number++ {
		if commit := byCommittedNumber[committedNumbers[number]]; commit != nil {
			commits[number] = commit
		}
	}
	return commits, nil
}

// pairLines gives, by the number of each present line, its number in the committed file, or 0 if it is not there.
// Between the start and the end that the two files share, equal lines are paired in their order.
func pairLines(committed, present []Line) []int {
	numbers := make([]int, len(present)+1)
	for len(committed) > 0 && len(present) > 0 && committed[len(committed)-1].Text == present[len(present)-1].Text {
		numbers[len(present)] = len(committed)
		committed = committed[:len(committed)-1]
		present = present[:len(present)-1]
	}
	unpaired := map[string][]int{}
	for _, line := range committed {
		content := strings.TrimSpace(line.Text)
		unpaired[content] = append(unpaired[content], line.Number)
	}
	for _, line := range present {
		content := strings.TrimSpace(line.Text)
		if waiting := unpaired[content]; len(waiting) > 0 {
			numbers[line.Number] = waiting[0]
			unpaired[content] = waiting[1:]
		}
	}
	return numbers
}

// parseBlame reads the output of blame --porcelain. Each line of the file comes after a tab, and below a heading with its commit
// and its number. The first heading with a commit is followed by the facts of that.
func parseBlame(printed string) map[int]*Commit {
	byNumber := map[int]*Commit{}
	byHash := map[string]*Commit{}
	var current *Commit
	for line := range strings.Lines(printed) {
		key, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		switch {
		case current == nil:
			if byHash[key] == nil {
				byHash[key] = &Commit{Hash: key}
			}
			current = byHash[key]
			_, number, _ := strings.Cut(value, " ")
			byNumber[leadingNumber(number)] = current
		case line[0] == '\t':
			current = nil
		case key == "author-time":
			current.AuthoredAt = unixTime(value)
		case key == "committer-time":
			current.CommittedAt = unixTime(value)
		case key == "summary":
			current.Subject = value
		}
	}
	return byNumber
}
