package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"ccs/internal/shell"
)

// commandFor gives the command that a person most likely wants, who typed a word that ccs has another name for.
func commandFor(word string) string {
	switch strings.ToLower(word) {
	case "archive", "keep", "backup":
		return "save"
	case "find", "grep":
		return "search"
	case "open", "continue", "attach":
		return "resume"
	case "sessions", "projects":
		return "list"
	case "cost", "usage", "statistics":
		return "stats"
	case "changes":
		return "diff"
	case "tags":
		return "tag"
	case "read", "cat":
		return "export"
	}
	return ""
}

// unknownCommand is the error for words that name no command. It guesses at a command, and else takes them for something to look for.
func unknownCommand(root *cobra.Command, words []string) error {
	// Two edits turn any short word into some command.
	const longestShortWord = 4
	if len(words[0]) <= longestShortWord {
		root.SuggestionsMinimumDistance = 1
	}
	guess := commandFor(words[0])
	if near := root.SuggestionsFor(words[0]); guess == "" && len(near) > 0 {
		guess = near[0]
	}
	if guess != "" {
		return usagef("unknown command %q; did you mean `ccs %s`?", words[0], guess)
	}
	typed := strings.Join(words, " ")
	return usagef("unknown command %q; to find a session: ccs search %s", typed, shell.Quote(typed))
}
