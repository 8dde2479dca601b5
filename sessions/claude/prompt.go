package claude

import (
	"strings"

	"ccs/internal/text"
	"ccs/sessions"
)

// The client wraps these around, or in place of, what a person typed.
var (
	hiddenTags = []string{
		"system-reminder", "local-command-caveat", "ide_opened_file", "ide_selection", "ide_diagnostics",
		"user-prompt-submit-hook", "session-start-hook",
	}
	outputTags = []string{"local-command-stdout", "local-command-stderr", "bash-stdout", "bash-stderr"}
)

const interruptedNotice = "Interrupted"

const space = " \t\r\n"

const planPreamble = "Implement the following plan"

// unwrap says what a user text is, and returns the part of it that a person would read.
// That is empty for the client's own boilerplate.
func unwrap(text string) (sessions.Kind, string) {
	text = strings.TrimSpace(text)
	for stripped := true; stripped && strings.HasPrefix(text, "<"); {
		stripped = false
		for _, tag := range hiddenTags {
			if opens(text, tag) {
				_, text, _ = strings.Cut(text, "</"+tag+">")
				text, stripped = strings.TrimSpace(text), true
			}
		}
	}
	switch {
	case strings.HasPrefix(text, "Caveat: The messages below"):
		return sessions.Notice, ""
	case strings.HasPrefix(text, "[Request interrupted"):
		return sessions.Notice, interruptedNotice
	case !strings.HasPrefix(text, "<"):
		return sessions.Prompt, withoutReminders(text)
	case opens(text, "command-name"), opens(text, "command-message"):
		name := "/" + strings.TrimPrefix(inTag(text, "command-name"), "/")
		return sessions.Command, strings.TrimSpace(name + " " + inTag(text, "command-args"))
	case opens(text, "bash-input"):
		return sessions.Command, "!" + inTag(text, "bash-input")
	case opens(text, "user-memory-input"):
		return sessions.Command, "#" + inTag(text, "user-memory-input")
	case opens(text, "task-notification"):
		return sessions.Notice, inTag(text, "summary")
	}
	for i, tag := range outputTags {
		if opens(text, tag) {
			output := inTag(text, tag)
			if i%2 == 0 {
				output += "\n" + inTag(text, outputTags[i+1])
			}
			return sessions.CommandOutput, strings.TrimSpace(output)
		}
	}
	return sessions.Prompt, withoutReminders(text)
}

func opens(text, tag string) bool {
	return len(text) > len(tag)+1 && text[0] == '<' && text[len(tag)+1] == '>' && text[1:len(tag)+1] == tag
}

func inTag(text, tag string) string {
	_, text, _ = strings.Cut(text, "<"+tag+">")
	text, _, _ = strings.Cut(text, "</"+tag+">")
	return strings.TrimSpace(text)
}

// withoutReminders drops the notes that the client adds to the end of prompts and tool results.
func withoutReminders(text string) string {
	for {
		trimmed := strings.TrimRight(text, space)
		if !strings.HasSuffix(trimmed, "</system-reminder>") {
			return text
		}
		start := strings.LastIndex(trimmed, "<system-reminder>")
		if start < 0 {
			return text
		}
		text = strings.TrimRight(trimmed[:start], space)
	}
}

const maxTitle = 200

func titleOf(prompt string) string { return text.OneLine(gistOf(prompt), maxTitle) }

// gistOf is a prompt as it is, except that a plan that the client pasted gives its heading.
func gistOf(prompt string) string {
	if plan, ok := strings.CutPrefix(prompt, planPreamble); ok {
		if heading := text.Heading(plan); heading != "" {
			prompt = heading
		} else if plan = strings.TrimLeft(plan, ":#"+space); plan != "" {
			prompt, _, _ = strings.Cut(plan, " ##") // A last-prompt record has the plan on one line.
		}
	}
	return prompt
}
