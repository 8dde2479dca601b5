package sessions

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"ccs/internal/redact"
	"ccs/internal/text"
	"ccs/internal/words"
)

// MaxTitle is the length, in characters, of the longest title that ccs derives from a transcript.
const MaxTitle = 200

// Weight says how well a prompt names a task.
type Weight int64

// The weights, from the lowest.
const (
	// NoPrompt is the weight of a session in which nothing was asked.
	NoPrompt Weight = iota
	// An Aside has no word of its own, as "yes", "hello" and "commit this" have none.
	Aside
	// A Hint has one such word.
	Hint
	// A BareCommand has no arguments. It names a task once the model has worked on it.
	BareCommand
	// NamesTask is the weight of any other prompt.
	NamesTask
)

// startOf is as much of a typed text as a title can need. The rest may be a paste of any size.
func startOf(typed string) string {
	const enough = 8 << 10
	return typed[:min(len(typed), enough)]
}

// WeightOf weighs the gist of a prompt by its start, since only that can become a title.
func WeightOf(gist string) Weight {
	gist = startOf(strings.TrimSpace(gist))
	name, arguments, _ := strings.Cut(gist, " ")
	if IsCommand(name) && arguments == "" {
		return BareCommand
	}
	switch words.CountTopical(gist, 2) {
	case 0:
		return Aside
	case 1:
		return Hint
	}
	return NamesTask
}

// IsCommand tells a slash command from a prompt that starts with a path.
func IsCommand(typed string) bool {
	name, _, _ := strings.Cut(typed, " ")
	return strings.HasPrefix(name, "/") && strings.Count(name, "/") == 1
}

// Topic is the prompt that best says what a session is about: the first one that names a task.
type Topic struct {
	Text   string
	Weight Weight
	// Follows is that of the prompt, to notice when the user rewinds to before it.
	Follows uint64
}

// Offer takes the prompts in order, and reports whether this one becomes the topic. The caller then sets Text.
func (t *Topic) Offer(prompt Message) bool {
	replacesIt := prompt.Follows != 0 && prompt.Follows == t.Follows
	if t.Weight == NamesTask && !replacesIt {
		return false
	}
	weight := WeightOf(prompt.Gist)
	if weight <= t.Weight && !replacesIt {
		return false
	}
	*t = Topic{Weight: weight, Follows: prompt.Follows}
	return true
}

// NoteWork is called when the model uses a tool. A bare command is then the task, and later prompts only follow it up.
func (t *Topic) NoteWork() {
	if t.Weight == BareCommand {
		t.Weight = NamesTask
	}
}

// TitleFor makes a title of the gist of a prompt. If the prompt says little, the title names the branch too.
func TitleFor(gist, branch string) string {
	const enoughWords = 3
	start := text.OneLine(MaskedStart(pointOf(gist)), 4*MaxTitle)
	parts := strings.Fields(withoutCourtesies(start))
	for i, part := range parts {
		parts[i] = shortAddress(part)
	}
	title := strings.Join(parts, " ")
	isTopicBranch := branch != "" && branch != "main" && branch != "master"
	saysLittle := WeightOf(title) == BareCommand || words.CountTopical(title, enoughWords) < enoughWords
	if isTopicBranch && saysLittle {
		title += " (" + branch + ")"
	}
	return text.OneLine(title, MaxTitle)
}

// MaskedStart is the start of a typed text, with its secrets masked. A title is cached and is shown
// in every list, and once it is cut, the rules can no longer recognise a secret in it.
func MaskedStart(typed string) string {
	return new(redact.Masker).Mask(startOf(typed))
}

// pointOf skips the terminal output that a prompt starts with. What is left starts at the person's own last paragraph or,
// without one, at the first line that names a failure. Any other prompt stays as it is.
func pointOf(prompt string) string {
	prompt = strings.TrimSpace(prompt)
	first, _ := utf8.DecodeRuneInString(prompt)
	if !strings.ContainsRune("•❯⏺$>[{", first) || !strings.Contains(prompt, "\n") {
		return prompt
	}
	if i := strings.LastIndex(prompt, "\n\n"); i >= 0 {
		paragraph := prompt[i+len("\n\n"):]
		initial, _ := utf8.DecodeRuneInString(paragraph)
		if unicode.IsLetter(initial) && WeightOf(paragraph) == NamesTask {
			return paragraph
		}
	}
	offset := 0
	for line := range strings.Lines(prompt) {
		if lower := strings.ToLower(line); strings.Contains(lower, "error") || strings.Contains(lower, "fail") {
			return prompt[offset:]
		}
		offset += len(line)
	}
	return prompt
}

// courtesies open many prompts, and would fill the little room that a list has for a title.
var courtesies = []string{"can you ", "could you ", "would you ", "please ", "ok, ", "okay, ", "okay - ", "hey, ", "hi, ", "so, "}

// withoutCourtesies turns "ok, can you fix the build?" into "Fix the build".
func withoutCourtesies(prompt string) string {
	rest := prompt
	for _, courtesy := range append(courtesies, courtesies...) { // Twice, since they come in any order.
		if len(rest) > len(courtesy) && strings.EqualFold(rest[:len(courtesy)], courtesy) {
			rest = rest[len(courtesy):]
		}
	}
	if rest == prompt {
		return prompt
	}
	wasRequest := strings.Contains(strings.ToLower(prompt[:len(prompt)-len(rest)]), "you ")
	if wasRequest {
		rest = strings.TrimSuffix(rest, "?")
	}
	letters := []rune(rest)
	if len(letters) > 0 {
		letters[0] = unicode.ToUpper(letters[0])
	}
	return string(letters)
}

// shortAddress leaves of a long web address the end of its path, which says what it leads to, such as "pull/88". Other words stay.
func shortAddress(word string) string {
	address, isWeb := strings.CutPrefix(word, "https://")
	address, _, _ = strings.Cut(address, "?")
	parts := strings.Split(strings.TrimSuffix(address, "/"), "/")
	if !isWeb || len(parts) <= 3 {
		return word
	}
	kept := len(parts) - 2
	if _, err := strconv.Atoi(parts[kept]); err == nil { // A number needs the word before it.
		kept--
	}
	return strings.Join(parts[kept:], "/")
}
