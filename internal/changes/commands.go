package changes

import (
	"slices"
	"strings"
)

var (
	readingPrograms    = []string{"cat", "cd", "diff", "echo", "grep", "head", "ls", "pwd", "rg", "stat", "tail", "wc", "which"}
	readingGitCommands = []string{
		"add", "blame", "branch", "diff", "fetch", "grep", "log", "ls-files", "push", "rev-parse", "show", "status",
	}
)

// mayWrite is false only for a shell command that plainly leaves a project's files alone.
func mayWrite(command string) bool {
	command = strings.NewReplacer("2>&1", "", "2>/dev/null", "", ">/dev/null", "").Replace(command)
	if strings.ContainsAny(command, ">`(") || strings.Contains(command, "--output") {
		return true
	}
	for part := range strings.FieldsFuncSeq(command, func(r rune) bool { return strings.ContainsRune(";&|\n", r) }) {
		words := strings.Fields(part)
		switch {
		case len(words) == 0, slices.Contains(readingPrograms, words[0]):
		case len(words) > 1 && words[0] == "git" && slices.Contains(readingGitCommands, words[1]):
		default:
			return true
		}
	}
	return false
}
