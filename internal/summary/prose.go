package summary

import (
	"cmp"
	"regexp"
	"strings"
	"sync"
	"unicode"
)

// pattern compiles a regular expression on its first use, so that it does not slow every start.
func pattern(source string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(source) })
}

var (
	headingLine  = pattern(`^(?:#{1,6} +(.+)|(?:\d+\. +)?\*\*([^*]+)\*\*:?|(?:\d+\. +)?([A-Z][\w' ]{2,40}):)$`)
	listItem     = pattern(`^(?:[-*•]|\d+[.)]) +(?:\[ \] +)?(.+)`)
	markdownLink = pattern(`\[([^\]]+)\]\([^)]*\)`)
	sentenceEnd  = pattern(`[.!?] +|[。！？]`)
	pleasantry   = pattern(`(?i)^(?:perfect|excellent|great|done|awesome|success|you're welcome|ok|okay|all done)[.!]\s*`)

	decisionSentence = pattern(`^(?:Decision: |(?:I|We)(?:'ve| have)? (?:chose|chosen|decided|opted|went with|settled on)\b)`)
	blockerSentence  = pattern(`(?i)\b(?:is|are|am|I'm|we're|remains?|still) blocked (?:by|on|until)\b` +
		`|\b(?:I|we) (?:can't|cannot) (?:proceed|continue|go on)\b`)

	decisionsHeading = pattern(`(?i)^\W*(?:key |design )?decisions?(?: made)?\W*$`)
	blockersHeading  = pattern(`(?i)^\W*blockers?\W*$`)
	nextHeading      = pattern(`(?i)^\W*(?:(?:optional |suggested |recommended )?next steps?` +
		`|what's next|remaining (?:work|tasks)|pending tasks|still to do)\b[^.]{0,30}$`)
	intentHeading = pattern(`(?i)^primary request`)
	saysNothing   = pattern(`(?i)^\W*(?:none|no |n/a|nothing)`)
)

// line is a line of prose, outside code, with its markup taken off.
type line struct {
	text, heading string
	// listed is set for an item of a list, and nested for one within another.
	listed, nested bool
}

// proseOf splits Markdown into its lines of prose, each with the heading that it is under. It leaves out code, tables and quotations.
func proseOf(markdown string) (lines []line) {
	heading := ""
	inCode := false
	for raw := range strings.Lines(markdown) {
		trimmed := strings.TrimSpace(raw)
		if strings.HasPrefix(trimmed, "```") || strings.HasPrefix(trimmed, "~~~") {
			inCode = !inCode
			continue
		}
		if inCode || trimmed == "" || trimmed[0] == '|' || trimmed[0] == '>' {
			continue
		}
		if trimmed == "---" {
			heading = ""
			continue
		}
		if match := headingLine().FindStringSubmatch(trimmed); match != nil {
			heading = withoutMarkup(strings.Join(match[1:], "")) // Each style of heading has a group, and one of them matched.
			continue
		}
		prose := line{text: withoutMarkup(trimmed), heading: heading}
		if item := listItem().FindStringSubmatch(trimmed); item != nil {
			prose.text = withoutMarkup(item[1])
			prose.listed = true
			prose.nested = raw[0] == ' '
		}
		lines = append(lines, prose)
	}
	return lines
}

// withoutMarkup takes off links and bold, except in code, where ** is a glob or a power.
func withoutMarkup(text string) string {
	parts := strings.Split(text, "`")
	for i := 0; i < len(parts); i += 2 {
		parts[i] = strings.ReplaceAll(markdownLink().ReplaceAllString(parts[i], "$1"), "**", "")
	}
	return strings.TrimSpace(strings.Join(parts, "`"))
}

// sentences splits a text after each full stop, exclamation mark and question mark.
func sentences(text string) (list []string) {
	start := 0
	for _, end := range sentenceEnd().FindAllStringIndex(text, -1) {
		list = append(list, strings.TrimSpace(text[start:end[1]]))
		start = end[1]
	}
	if start < len(text) {
		list = append(list, text[start:])
	}
	return list
}

// section returns the list under a heading or, if there is none, the first line there.
func section(lines []line, heading *regexp.Regexp) (items []string) {
	const mostItems = 8
	firstParagraph := ""
	listIsIndented := false
	for _, current := range lines {
		if current.heading == "" || !heading.MatchString(current.heading) {
			continue
		}
		if !current.listed {
			if items != nil {
				break
			}
			firstParagraph = cmp.Or(firstParagraph, current.text)
			continue
		}
		// A list can be indented as a whole, so its first item sets the level.
		if items == nil {
			listIsIndented = current.nested
		}
		isSubItem := current.nested && !listIsIndented
		if !isSubItem && !saysNothing().MatchString(current.text) && !isTickedOff(current.text) {
			items = append(items, quote(current.text, quoteLength))
		}
	}
	if items != nil {
		return items[:min(len(items), mostItems)]
	}
	if firstParagraph == "" || saysNothing().MatchString(firstParagraph) || strings.HasSuffix(firstParagraph, ":") {
		return nil
	}
	return []string{quote(firstParagraph, quoteLength)}
}

// isTickedOff reports whether an item of a list is marked as done.
func isTickedOff(item string) bool {
	return strings.Contains(item, "✅") || strings.HasPrefix(item, "[x]")
}

// matching quotes the sentences that match, except for questions and those that only introduce a list.
func matching(lines []line, wanted *regexp.Regexp) (found []string) {
	for _, current := range lines {
		for _, sentence := range sentences(current.text) {
			if wanted.MatchString(sentence) && !strings.HasSuffix(sentence, ":") && !strings.HasSuffix(sentence, "?") {
				found = append(found, quote(sentence, quoteLength))
			}
		}
	}
	return found
}

// decisionsIn quotes the decisions that a reply states, under a heading or in a sentence.
func decisionsIn(reply string) []string {
	// Most replies have none, and looking for the words is much quicker than parsing.
	for _, hint := range []string{"ecision", "chose", "decided", "opted", "went with", "settled on"} {
		if strings.Contains(reply, hint) {
			lines := proseOf(shortenedReply(reply))
			return append(section(lines, decisionsHeading()), matching(lines, decisionSentence())...)
		}
	}
	return nil
}

// opening quotes the first words of a reply that say something. Items of a list are joined with semicolons.
func opening(lines []line) string {
	const longEnough = 60
	var words string
	for i, current := range lines {
		// Words from under two headings, run together, would say what neither does.
		if words != "" && current.heading != lines[i-1].heading {
			break
		}
		if words != "" && current.listed && !leadsOn(words) {
			break
		}
		more := pleasantry().ReplaceAllString(current.text, "")
		if !strings.ContainsFunc(more, unicode.IsLetter) {
			continue
		}
		if words == "" && current.listed && current.heading != "" {
			words = current.heading + ":" // A list means little without its heading.
		}
		words = strings.TrimSpace(words + " " + more)
		if current.listed && !strings.HasSuffix(words, ":") {
			words = strings.TrimSuffix(words, ".") + ";"
		}
		if len(words) > quoteLength || len(words) > longEnough && !leadsOn(words) {
			break
		}
	}
	if words == "" && len(lines) > 0 {
		words = lines[0].text
	}
	return quote(strings.TrimRight(words, ":;"), quoteLength)
}

// leadsOn reports whether a text ends in a way that an item of a list can follow.
func leadsOn(words string) bool {
	return strings.HasSuffix(words, ":") || strings.HasSuffix(words, ";")
}
