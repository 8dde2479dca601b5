package wording

import (
	"fmt"
	"strconv"
	"strings"

	"ccs/internal/app"
	"ccs/internal/blame"
	"ccs/internal/render"
)

// BlameReasons says why a session is named, in phrases that follow the word "it".
func BlameReasons(evidence blame.Evidence) (reasons []string) {
	switch {
	case evidence.CommitHash:
		reasons = append(reasons, "made the commit")
	case evidence.CommitSubject:
		reasons = append(reasons, "made a commit with the same subject")
	}
	if evidence.Written > 0 {
		reasons = append(reasons, "wrote "+shareOfLines(evidence.Written, evidence.Lines)+howWritten(evidence))
	}
	if evidence.Removed > 0 {
		reasons = append(reasons, "removed "+shareOfLines(evidence.Removed, evidence.RemovedLines)+" that went")
	}
	return reasons
}

func shareOfLines(part, whole int) string {
	switch {
	case whole == 1:
		return "the line"
	case part == whole:
		return "all " + render.Count(whole, "line")
	}
	return render.Number(part) + " of " + render.Count(whole, "line")
}

func howWritten(evidence blame.Evidence) (words string) {
	switch {
	case evidence.SamePath:
		words = " at the same path"
	case evidence.EarlierPath:
		words = " under the file's earlier name"
	case evidence.Drafted:
		words = " in a plan or a task"
	case evidence.OtherPath:
		words = " into another file"
	}
	if evidence.ByShell {
		words += " with a shell command"
	}
	if evidence.BySubagent {
		words += " through a subagent"
	}
	return words
}

// BlameWhy is BlameReasons as one clause.
func BlameWhy(evidence blame.Evidence) string {
	return "it " + strings.Join(BlameReasons(evidence), ", and ")
}

// LineNumbers gives a range as "12" or "12-20".
func LineNumbers(lines blame.Range) string {
	if lines.From == lines.To {
		return strconv.Itoa(lines.From)
	}
	return fmt.Sprintf("%d-%d", lines.From, lines.To)
}

// LineRanges lists ranges with one entry for each file, such as "api.go:3-9, 14". It says how many are over each limit.
func LineRanges(ranges []blame.Range, mostFiles, mostRanges int) (files []string) {
	for len(ranges) > 0 {
		path := ranges[0].Path
		var numbers []string
		for len(ranges) > 0 && ranges[0].Path == path {
			numbers = append(numbers, LineNumbers(ranges[0]))
			ranges = ranges[1:]
		}
		entry := path + ":" + strings.Join(numbers[:min(len(numbers), mostRanges)], ", ")
		if len(numbers) > mostRanges {
			entry += fmt.Sprintf(" and %d more", len(numbers)-mostRanges)
		}
		files = append(files, entry)
	}
	if len(files) > mostFiles {
		named := mostFiles - 1
		return append(files[:named], "and "+render.Count(len(files)-named, "more file"))
	}
	return files
}

// NoAuthor says that a blame has no answer.
func NoAuthor(kind app.BlameKind) string {
	switch kind {
	case app.BlameOfCommit:
		return "No session is known to have written this commit."
	case app.BlameOfFile:
		return "No session is known to have written any of this file."
	}
	return "No session is known to have written that. If the line is short or common, try a range of lines, or the file."
}
