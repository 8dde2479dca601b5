package claude

import (
	"cmp"
	"slices"
	"strings"

	"ccs/internal/text"
	"ccs/sessions"
)

// The client wraps these around, or in place of, what a person typed.
var (
	hiddenTags = []string{
		"system-reminder", "local-command-caveat", "ide_opened_file", "ide_selection", "ide_diagnostics",
		"user-prompt-submit-hook", "session-start-hook", "system_instruction",
	}
	outputTags = []struct{ stdout, stderr string }{
		{stdout: "local-command-stdout", stderr: "local-command-stderr"},
		{stdout: "bash-stdout", stderr: "bash-stderr"},
	}
)

const interruptedNotice = "Interrupted"

const planPreamble = "Implement the following plan"

// unwrap says what a user text is. The message has the part of it that a person would read, which is nothing for boilerplate.
func unwrap(content string) sessions.Message {
	typed := withoutHiddenTags(content)
	content = strings.TrimSpace(typed)
	switch {
	case strings.HasPrefix(content, "Caveat: The messages below"):
		return sessions.Message{Kind: sessions.Notice}
	case strings.HasPrefix(content, "[Request interrupted"):
		return sessions.Message{Kind: sessions.Notice, Text: interruptedNotice}
	case strings.HasPrefix(content, "Operation stopped by hook:"):
		return sessions.Message{Kind: sessions.Notice, Text: content}
	case !strings.HasPrefix(content, "<"):
		return promptMessage(typed)
	// The client puts this tag first for a command that is sent to the model, and the name first for one of its own.
	case startsWithTag(content, "command-message"):
		return promptMessage(commandIn(content))
	case startsWithTag(content, "command-name"):
		return sessions.Message{Kind: sessions.Command, Text: commandIn(content)}
	case startsWithTag(content, "bash-input"):
		return sessions.Message{Kind: sessions.Command, Text: "!" + inTag(content, "bash-input")}
	case startsWithTag(content, "user-memory-input"):
		return sessions.Message{Kind: sessions.Command, Text: "#" + inTag(content, "user-memory-input")}
	}
	if report, isReport := reportIn(content); isReport {
		return report
	}
	for _, tags := range outputTags {
		if startsWithTag(content, tags.stdout) || startsWithTag(content, tags.stderr) {
			output := inTag(content, tags.stdout) + "\n" + inTag(content, tags.stderr)
			return sessions.Message{Kind: sessions.CommandOutput, Text: strings.TrimSpace(output)}
		}
	}
	return promptMessage(typed)
}

// commandIn gives a slash command as it was typed.
func commandIn(content string) string {
	name := cmp.Or(inTag(content, "command-name"), inTag(content, "command-message"))
	return strings.TrimSpace("/" + strings.TrimPrefix(name, "/") + " " + inTag(content, "command-args"))
}

func promptMessage(content string) sessions.Message {
	whole, typed := separatePastes(withoutReminders(content))
	return sessions.Message{Kind: sessions.Prompt, Text: whole, Gist: gistOf(strings.TrimSpace(cmp.Or(typed, whole)))}
}

// withoutHiddenTags trims a user text, and drops the elements that the client put before it.
func withoutHiddenTags(content string) string {
	for {
		trimmed := strings.TrimSpace(content)
		i := slices.IndexFunc(hiddenTags, func(tag string) bool { return startsWithTag(trimmed, tag) })
		if i < 0 {
			return trimKeepingIndent(content)
		}
		_, content, _ = strings.Cut(content, "</"+hiddenTags[i]+">")
	}
}

// trimKeepingIndent drops the space around a text, except for the indentation of its first line.
func trimKeepingIndent(content string) string {
	trimmed := strings.TrimSpace(content)
	start := strings.Index(content, trimmed)
	lineStart := len(strings.TrimRight(content[:start], " \t"))
	return content[lineStart : start+len(trimmed)]
}

// withoutReminders drops the notes that the client adds to the end of prompts and tool results.
func withoutReminders(content string) string {
	for {
		trimmed := strings.TrimRight(content, space)
		if !strings.HasSuffix(trimmed, "</system-reminder>") {
			return content
		}
		start := strings.LastIndex(trimmed, "<system-reminder>")
		if start < 0 {
			return content
		}
		content = strings.TrimRight(trimmed[:start], space)
	}
}

const maxTitle = sessions.MaxTitle

// gistOf is a prompt as it is, except that a plan that the client pasted gives its heading.
func gistOf(prompt string) string {
	plan, isPlan := strings.CutPrefix(prompt, planPreamble)
	if !isPlan {
		return prompt
	}
	if heading := text.Heading(plan); heading != "" {
		return strings.TrimPrefix(heading, "Plan: ")
	}
	return prompt
}
