package claude

import (
	"slices"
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
	outputTags = []struct{ stdout, stderr string }{
		{stdout: "local-command-stdout", stderr: "local-command-stderr"},
		{stdout: "bash-stdout", stderr: "bash-stderr"},
	}
)

const interruptedNotice = "Interrupted"

const planPreamble = "Implement the following plan"

// unwrap says what a user text is, and returns the part of it that a person would read.
// That is empty for the client's own boilerplate.
func unwrap(content string) (sessions.Kind, string) {
	content = withoutHiddenTags(content)
	switch {
	case strings.HasPrefix(content, "Caveat: The messages below"):
		return sessions.Notice, ""
	case strings.HasPrefix(content, "[Request interrupted"):
		return sessions.Notice, interruptedNotice
	case !strings.HasPrefix(content, "<"):
		return sessions.Prompt, withoutReminders(content)
	case startsWithTag(content, "command-name"), startsWithTag(content, "command-message"):
		name := "/" + strings.TrimPrefix(inTag(content, "command-name"), "/")
		return sessions.Command, strings.TrimSpace(name + " " + inTag(content, "command-args"))
	case startsWithTag(content, "bash-input"):
		return sessions.Command, "!" + inTag(content, "bash-input")
	case startsWithTag(content, "user-memory-input"):
		return sessions.Command, "#" + inTag(content, "user-memory-input")
	case startsWithTag(content, "task-notification"):
		return sessions.Notice, inTag(content, "summary")
	}
	for _, tags := range outputTags {
		if startsWithTag(content, tags.stdout) {
			output := inTag(content, tags.stdout) + "\n" + inTag(content, tags.stderr)
			return sessions.CommandOutput, strings.TrimSpace(output)
		}
		if startsWithTag(content, tags.stderr) {
			return sessions.CommandOutput, inTag(content, tags.stderr)
		}
	}
	return sessions.Prompt, withoutReminders(content)
}

// withoutHiddenTags trims a user text, and drops the elements that the client put before it.
func withoutHiddenTags(content string) string {
	for {
		content = strings.TrimSpace(content)
		i := slices.IndexFunc(hiddenTags, func(tag string) bool { return startsWithTag(content, tag) })
		if i < 0 {
			return content
		}
		_, content, _ = strings.Cut(content, "</"+hiddenTags[i]+">")
	}
}

// startsWithTag reports whether content starts with <tag>. It builds no string, since it runs for every prompt.
func startsWithTag(content, tag string) bool {
	return len(content) > len(tag)+1 && content[0] == '<' && content[len(tag)+1] == '>' && content[1:len(tag)+1] == tag
}

// inTag returns the text of the first <tag> element, or nothing.
func inTag(content, tag string) string {
	_, content, _ = strings.Cut(content, "<"+tag+">")
	content, _, _ = strings.Cut(content, "</"+tag+">")
	return strings.TrimSpace(content)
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

// maxTitle is the length, in characters, of the longest title that ccs derives from a transcript.
const maxTitle = 200

// titleOf makes a one-line title of a prompt.
func titleOf(prompt string) string { return text.OneLine(gistOf(prompt), maxTitle) }

// gistOf is a prompt as it is, except that a plan that the client pasted gives its heading.
func gistOf(prompt string) string {
	plan, isPlan := strings.CutPrefix(prompt, planPreamble)
	if !isPlan {
		return prompt
	}
	if heading := text.Heading(plan); heading != "" {
		return heading
	}
	// A last-prompt record has the whole plan on one line, so the heading ends where the next begins.
	plan = strings.TrimLeft(plan, ":#"+space)
	if plan == "" {
		return prompt
	}
	heading, _, _ := strings.Cut(plan, " ##")
	return heading
}

// isCommand tells a slash command from a prompt that starts with a path.
func isCommand(typed string) bool {
	name, _, _ := strings.Cut(typed, " ")
	return strings.HasPrefix(name, "/") && strings.Count(name, "/") == 1
}
