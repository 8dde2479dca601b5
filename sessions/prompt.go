package sessions

import (
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"
)

// The client wraps these around, or in place of, what a person typed.
var (
	hiddenTags = []string{
		"system-reminder", "local-command-caveat", "ide_opened_file", "ide_selection", "ide_diagnostics",
		"user-prompt-submit-hook", "session-start-hook",
	}
	outputTags = []string{"local-command-stdout", "local-command-stderr", "bash-stdout", "bash-stderr"}
)

const planPreamble = "Implement the following plan"

// unwrap says what a user text is, and returns the part of it that a person would read.
// That is empty for the client's own boilerplate.
func unwrap(text string) (Kind, string) {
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
		return Notice, ""
	case strings.HasPrefix(text, "[Request interrupted"):
		return Notice, "Interrupted"
	case !strings.HasPrefix(text, "<"):
		return Prompt, withoutReminders(text)
	case opens(text, "command-name"), opens(text, "command-message"):
		name := "/" + strings.TrimPrefix(inTag(text, "command-name"), "/")
		return Command, strings.TrimSpace(name + " " + inTag(text, "command-args"))
	case opens(text, "bash-input"):
		return Command, "!" + inTag(text, "bash-input")
	case opens(text, "user-memory-input"):
		return Command, "#" + inTag(text, "user-memory-input")
	case opens(text, "task-notification"):
		return Notice, inTag(text, "summary")
	}
	for i, tag := range outputTags {
		if opens(text, tag) {
			output := inTag(text, tag)
			if i%2 == 0 {
				output += "\n" + inTag(text, outputTags[i+1])
			}
			return CommandOutput, strings.TrimSpace(output)
		}
	}
	return Prompt, withoutReminders(text)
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

func titleOf(prompt string) string { return OneLine(Gist(prompt), maxTitle) }

// Gist is a prompt as it is, except that a plan that the client pasted gives its heading.
func Gist(prompt string) string {
	if plan, ok := strings.CutPrefix(prompt, planPreamble); ok {
		if heading := Heading(plan); heading != "" {
			prompt = heading
		} else if plan = strings.TrimLeft(plan, ":#"+space); plan != "" {
			prompt, _, _ = strings.Cut(plan, " ##") // A last-prompt record has the plan on one line.
		}
	}
	return prompt
}

// Heading returns a Markdown text's first heading.
func Heading(markdown string) string {
	for line := range strings.Lines(markdown) {
		if strings.HasPrefix(line, "#") {
			return strings.Trim(line, "#"+space)
		}
	}
	return ""
}

// OneLine returns a copy of text as one printable line of at most limit characters.
func OneLine(text string, limit int) string {
	const widest = 16 // bytes per character kept, with room for escape sequences and indentation
	cut := len(text) > limit*widest
	if cut {
		text = text[:limit*widest]
	}
	line := strings.Join(strings.Fields(Printable(text)), " ")
	if len(line) > limit || cut {
		if characters := []rune(line); len(characters) > limit || cut {
			return string(characters[:min(len(characters), limit-1)]) + "…"
		}
	}
	return strings.Clone(line)
}

// Printable removes escape sequences, and the control characters other than line feed and tab,
// so that a terminal shows text and does not obey it.
func Printable(text string) string {
	plain := true
	for i := 0; i < len(text) && plain; i++ {
		plain = text[i] >= ' ' && text[i] < 0x7f || text[i] == '\n' || text[i] == '\t'
	}
	if plain {
		return text
	}
	text = strings.ToValidUTF8(text, "\ufffd")
	if strings.Contains(text, "\x1b") {
		text = ansi.Strip(text)
	}
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\n', r == '\t':
			return r
		case r == '\u2028', r == '\u2029':
			return '\n'
		case unicode.IsControl(r), unicode.Is(unicode.Bidi_Control, r):
			return -1
		}
		return r
	}, text)
}
