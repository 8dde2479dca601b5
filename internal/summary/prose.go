package summary

import (
	"regexp"
	"strings"
	"sync"
	"unicode"
)

func pattern(source string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(source) })
}

var (
	headingLine = pattern(`^(?:#{1,6} +(.+)|(?:\d+\. +)?\*\*([^*]+)\*\*:?|(?:\d+\. +)?([A-Z][\w' ]{2,40}):)$`)
	listItem    = pattern(`^(?:[-*•]|\d+[.)]) +(?:\[ \] +)?(.+)`)
	link        = pattern(`\[([^\]]+)\]\([^)]*\)`)
	sentenceEnd = pattern(`[.!?] +|[。！？]`)
	pleasantry  = pattern(`(?i)^(?:perfect|excellent|great|done|awesome|success|you're welcome|ok|okay|all done)[.!]\s*`)

	decisionSentence = pattern(`^(?:Decision: |(?:I|We)(?:'ve| have)? (?:chose|chosen|decided|opted|went with|settled on)\b)`)
	blockerSentence  = pattern(`(?i)\b(?:is|are|am|I'm|we're|remains?|still) blocked (?:by|on|until)\b|\b(?:I|we) (?:can't|cannot) (?:proceed|continue|go on)\b`)

	decisionsHeading = pattern(`(?i)^\W*(?:key |design )?decisions?(?: made)?\W*$`)
	blockersHeading  = pattern(`(?i)^\W*blockers?\W*$`)
	nextHeading      = pattern(`(?i)^\W*(?:(?:optional |suggested |recommended )?next steps?|what's next|remaining (?:work|tasks)|pending tasks|still to do)\b[^.]{0,30}$`)
	intentHeading    = pattern(`(?i)^primary request`)
	nothing          = pattern(`(?i)^\W*(?:none|no |n/a|nothing)`)
)

// line is a line of prose, outside code, with its markup taken off.
type line struct {
	text, heading string
	// listed is set for an item of a list, and nested for one within another.
	listed, nested bool
}

func proseOf(markdown string) (lines []line) {
	heading, inCode := "", false
	for raw := range strings.Lines(markdown) {
		text := strings.TrimSpace(raw)
		if strings.HasPrefix(text, "```") || strings.HasPrefix(text, "~~~") {
			inCode = !inCode
			continue
		}
		if inCode || text == "" || text[0] == '|' || text[0] == '>' {
			continue
		}
		if match := headingLine().FindStringSubmatch(text); match != nil || text == "---" {
			heading = plain(strings.Join(match[min(1, len(match)):], ""))
			continue
		}
		l := line{text: plain(text), heading: heading}
		if item := listItem().FindStringSubmatch(text); item != nil {
			l.text, l.listed, l.nested = plain(item[1]), true, raw[0] == ' '
		}
		lines = append(lines, l)
	}
	return lines
}

// plain takes off links and bold, except in code, where ** is a glob or a power.
func plain(text string) string {
	parts := strings.Split(text, "`")
	for i := 0; i < len(parts); i += 2 {
		parts[i] = strings.ReplaceAll(link().ReplaceAllString(parts[i], "$1"), "**", "")
	}
	return strings.TrimSpace(strings.Join(parts, "`"))
}

func sentences(text string) (list []string) {
	start := 0
	for _, end := range sentenceEnd().FindAllStringIndex(text, -1) {
		list, start = append(list, strings.TrimSpace(text[start:end[1]])), end[1]
	}
	if start < len(text) {
		list = append(list, text[start:])
	}
	return list
}

// section returns the list under a heading or, if there is none, the first line there.
func section(lines []line, heading *regexp.Regexp) (items []string) {
	first, outer := "", true
	for _, l := range lines {
		if l.heading == "" || !heading.MatchString(l.heading) {
			continue
		}
		if !l.listed && items != nil {
			break
		}
		// A list can be indented as a whole, so its first item sets the level.
		if l.listed && items == nil {
			outer = !l.nested
		}
		if l.listed && (!outer || !l.nested) && !nothing().MatchString(l.text) && !strings.Contains(l.text, "✅") && !strings.HasPrefix(l.text, "[x]") {
			items = append(items, quote(l.text, quoteLength))
		} else if !l.listed && first == "" {
			first = l.text
		}
	}
	if items == nil && first != "" && !nothing().MatchString(first) && !strings.HasSuffix(first, ":") {
		return []string{quote(first, quoteLength)}
	}
	return items[:min(len(items), 8)]
}

// matching returns the sentences that match.
func matching(lines []line, wanted *regexp.Regexp) (found []string) {
	for _, l := range lines {
		for _, sentence := range sentences(l.text) {
			if wanted.MatchString(sentence) && !strings.HasSuffix(sentence, ":") && !strings.HasSuffix(sentence, "?") {
				found = append(found, quote(sentence, quoteLength))
			}
		}
	}
	return found
}

func decisionsIn(reply string) []string {
	// Most replies have none, and looking for the words is much quicker than parsing.
	for _, hint := range []string{"ecision", "chose", "decided", "opted", "went with", "settled on"} {
		if strings.Contains(reply, hint) {
			lines := proseOf(lastLines(reply))
			return append(section(lines, decisionsHeading()), matching(lines, decisionSentence())...)
		}
	}
	return nil
}

// opening is a reply's first words that say something.
func opening(lines []line) string {
	var text string
	for i, l := range lines {
		// Words from under two headings, run together, would say what neither does.
		if text != "" && l.heading != lines[i-1].heading {
			break
		}
		if l.listed && text != "" && !strings.HasSuffix(text, ":") && !strings.HasSuffix(text, ";") {
			break
		}
		more := pleasantry().ReplaceAllString(l.text, "")
		if !strings.ContainsFunc(more, unicode.IsLetter) {
			continue
		}
		if text == "" && l.listed && l.heading != "" {
			text = l.heading + ":" // A list means little without it.
		}
		if text = strings.TrimSpace(text + " " + more); l.listed && !strings.HasSuffix(text, ":") {
			text = strings.TrimSuffix(text, ".") + ";"
		}
		if len(text) > quoteLength || !strings.HasSuffix(text, ":") && !strings.HasSuffix(text, ";") && len(text) > 60 {
			break
		}
	}
	if text == "" && len(lines) > 0 {
		text = lines[0].text
	}
	return quote(strings.TrimRight(text, ":;"), quoteLength)
}
