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
	offersChoices    = pattern(`(?i)\?$|\b(?:would you like|do you want|want me to|should I|shall I)\b[^.]*:$`)
	pointsAtChoices  = pattern(`(?i)\b(?:which|prefer|what would you like|how would you like)\b`)
	announcement     = pattern(`(?i)^(?:here(?:'s| is| are)|let me (?:now )?(?:summarize|summarise|compile|present))\b[^;]{0,80}[.!]$`)
	emptyHeading     = pattern(`(?i)^(?:summary:?)?$`)
	allDone          = pattern(`(?i)\b(?:all|everything)\b[^.]{0,60}\b(?:done|completed?|finished)\b`)
	announcesChoices = pattern(`(?i)\b(?:options?|ways|approaches|choices|alternatives|could|can|either)\b`)
	intentHeading    = pattern(`(?i)^primary request`)
	saysNothing      = pattern(`(?i)^\W*(?:none|no |n/a|nothing)`)
)

// line is a line of prose, outside code, with its markup taken off.
type line struct {
	text, heading string
	// listed is set for an item of a list, and nested for one within another.
	listed, nested bool
	// afterCut is set if code, a table or a quotation was left out just before the line.
	afterCut bool
	// cutText is the start of what was left out just after the line.
	cutText string
	// isLabel is set for a line such as "Next steps:", which is both prose and the heading of what follows.
	isLabel bool
}

// proseOf splits Markdown into its lines of prose, each with the heading that it is under. It leaves out code, tables and quotations.
func proseOf(markdown string) (lines []line) {
	heading := ""
	inCode := false
	wasCut := false
	for raw := range strings.Lines(markdown) {
		trimmed := strings.TrimSpace(raw)
		if strings.HasPrefix(trimmed, "```") || strings.HasPrefix(trimmed, "~~~") {
			inCode = !inCode
			continue
		}
		if trimmed == "" {
			continue
		}
		if inCode || trimmed[0] == '|' || trimmed[0] == '>' || trimmed == cutMark {
			wasCut = true
			if last := len(lines) - 1; last >= 0 && len(lines[last].cutText) < quoteLength {
				lines[last].cutText += trimmed + " "
			}
			continue
		}
		if trimmed == "---" {
			heading = ""
			continue
		}
		isLabel := false
		if match := headingLine().FindStringSubmatch(trimmed); match != nil {
			heading = withoutMarkup(strings.Join(match[1:], "")) // Each style of heading has a group, and one of them matched.
			if match[3] == "" {
				continue
			}
			isLabel = true
		}
		prose := line{text: withoutMarkup(trimmed), heading: heading, afterCut: wasCut, isLabel: isLabel}
		wasCut = false
		if item := listItem().FindStringSubmatch(trimmed); item != nil && !isLabel {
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
		if current.heading == "" || current.isLabel || !heading.MatchString(current.heading) {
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

// cutMark stands where a quotation leaves something out.
const cutMark = "[…]"

// opening quotes the first words of a reply that say something. It never ends on a lead-in such as "Here is what changed:".
func opening(lines []line) string {
	var words string
	var previous line
	for _, current := range lines {
		more := pleasantry().ReplaceAllString(current.text, "")
		if !strings.ContainsFunc(more, unicode.IsLetter) {
			continue
		}
		if words != "" && !continuesOpening(words, previous, current) {
			break
		}
		words += joint(words, previous, current) + more
		previous = current
	}
	if words == "" && len(lines) > 0 {
		words = lines[0].text
	}
	switch {
	case isLeadIn(words) && previous.cutText != "": // All that it announces is code or a table.
		words += " `" + strings.TrimSpace(previous.cutText) + "`"
	case isLeadIn(words) && len(sentences(words)) > 1: // It announces a tool call, which is not quoted.
		all := sentences(words)
		words = strings.TrimSuffix(words, all[len(all)-1])
	case isLeadIn(words):
		words += " " + cutMark
	}
	return quote(words, quoteLength)
}

// continuesOpening reports whether a line belongs to the words that were taken so far, of which previous was the last line.
func continuesOpening(words string, previous, current line) bool {
	const longEnough = 60
	switch {
	case len(words) > 4*quoteLength:
		return false
	case isLeadIn(words):
		return true
	case current.heading != previous.heading: // Words from under two headings, run together, would say what neither does.
		return false
	case current.listed:
		return previous.listed
	}
	return len(words) <= longEnough
}

// joint is what goes between the words so far and the next line: a space, a mark for what was left out, a heading, or a semicolon.
func joint(words string, previous, current line) string {
	between := " "
	switch {
	case words == "":
		between = ""
	case current.afterCut:
		between = " " + cutMark + " "
	case !previous.listed || isLeadIn(words) || strings.HasSuffix(words, "."):
	case current.listed:
		between = "; "
	default:
		between = ". "
	}
	// A line can mean something else without its heading, as an item under "Not done" does.
	followsItsContent := current.afterCut && !current.listed // The heading was for what is left out.
	needsHeading := !current.isLabel && !followsItsContent && (words != "" || current.listed)
	if needsHeading && !emptyHeading().MatchString(current.heading) && current.heading != previous.heading {
		between += strings.TrimSuffix(current.heading, ":") + ": "
	}
	return between
}

// isLeadIn reports whether a text ends by announcing what follows.
func isLeadIn(words string) bool {
	if strings.HasSuffix(words, ":") {
		return true
	}
	all := sentences(words)
	return len(all) > 0 && announcement().MatchString(all[len(all)-1])
}
