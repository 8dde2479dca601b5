package search

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"

	"ccs/internal/catalog"
	"ccs/internal/dates"
)

// A pasted log has more terms and bytes than it takes to find it.
const (
	mostTerms = 48
	// MostQueryBytes is how much of a query is searched for.
	MostQueryBytes = 16 << 10
)

// ErrBadOperator reports an operator whose value makes no sense, such as since:soon.
var ErrBadOperator = errors.New("the query is not valid")

// parsedQuery is the parts of a query's text.
type parsedQuery struct {
	wanted, unwanted []term
	// verbatim is the text without its operators. A session that has it as it stands comes first.
	verbatim string
	// files are paths that a session must have edited.
	files        []string
	scope        scope
	filter       catalog.Filter
	onlyArchived bool
	// around is the time that a question mentions. It is zero if there is none.
	around       dates.Span
	hasOperators bool
}

// scope says where in a session the terms must be.
type scope struct {
	fields fieldSet
	// tool, if set, is the toolWord of the one tool whose calls and results count.
	tool string
}

// needsReading reports whether the scope is narrower than the index can tell.
func (s scope) needsReading() bool {
	work := s.fields & workFields
	return s.tool != "" || work != 0 && work != workFields
}

// fieldsByName has the values of the operator in:.
var fieldsByName = map[string]fieldSet{
	"prompt": 1 << InPrompt, "reply": 1 << InReply, "output": 1 << InToolOutput, "input": 1 << InToolInput,
	"thinking": 1 << InThinking, "subagent": 1 << InSubagent, "title": 1 << InTitle, "summary": 1 << InSummary,
}

// queryPart matches an optional operator, and then a quoted text or a bare one.
var queryPart = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(-|(?i:(?:file|in|tool|branch|project|since|until|is):))?(?:["“]([^"“”]*)["”]|(\S+))`)
})

// HasOperators reports whether a query has more than words: a quoted phrase, an exclusion, or an operator such as in:prompt.
func HasOperators(text string) bool {
	q, err := parseQuery(text, time.Now())
	return err != nil || q.hasOperators || len(q.unwanted) > 0 || slices.ContainsFunc(q.wanted, term.isQuoted)
}

// parseQuery takes any text. In one of several lines, which is pasted, dashes and quotes are not operators.
func parseQuery(text string, now time.Time) (parsedQuery, error) {
	text = strings.TrimSpace(strings.ToValidUTF8(text[:min(len(text), MostQueryBytes)], ""))
	q := parsedQuery{verbatim: text}
	if strings.Contains(text, "\n") {
		for typed := range strings.FieldsSeq(text) {
			q.addTerm("", bareTerm(typed))
		}
	} else if err := q.parseLine(text, now); err != nil {
		return q, err
	}
	if q.scope.fields == 0 {
		q.scope.fields = allFields
	}
	if q.scope.tool != "" {
		q.scope.fields &= workFields
	}
	if telling := slices.DeleteFunc(slices.Clone(q.wanted), term.isFiller); len(telling) > 0 {
		q.wanted = telling
	}
	q.wanted = q.wanted[:min(len(q.wanted), mostTerms)]
	q.unwanted = q.unwanted[:min(len(q.unwanted), mostTerms)]
	for i := range len(q.wanted) - 1 { // The last word may still be being typed.
		q.wanted[i] = q.wanted[i].wholeIfShort()
	}
	return q, nil
}

func (q *parsedQuery) parseLine(text string, now time.Time) error {
	text, q.around = cutTimeHint(text, now)
	for _, part := range queryPart().FindAllStringSubmatch(text, -1) {
		whole, quoted, bare := part[0], part[2], part[3]
		operator := strings.ToLower(part[1])
		isOperator, err := q.applyOperator(operator, quoted+bare, now)
		switch {
		case err != nil:
			return fmt.Errorf("%w: %s %w", ErrBadOperator, operator, err)
		case isOperator:
			q.hasOperators = true
			q.verbatim = strings.TrimSpace(strings.Replace(q.verbatim, whole, "", 1))
		case operator != "" && operator != "-":
			q.addTerm("", bareTerm(whole))
		case bare == "":
			q.addTerm(operator, quotedTerm(quoted))
		default:
			q.addTerm(operator, bareTerm(bare))
		}
	}
	return nil
}

// applyOperator reports false for what only looks like an operator, as in file:///tmp or in:5.
func (q *parsedQuery) applyOperator(operator, value string, now time.Time) (isOperator bool, err error) {
	var span dates.Span
	switch operator {
	case "file:":
		if strings.HasPrefix(value, "//") {
			return false, nil
		}
		q.files = append(q.files, value)
	case "in:":
		fields := fieldsByName[strings.TrimSuffix(strings.ToLower(value), "s")]
		q.scope.fields |= fields
		return fields != 0, nil
	case "is:":
		isArchived := strings.EqualFold(value, "archived")
		q.onlyArchived = q.onlyArchived || isArchived
		return isArchived, nil
	case "tool:":
		q.scope.tool = toolWord(value)
	case "branch:":
		q.filter.Branch = value
	case "project:":
		q.filter.Project = value
	case "since:":
		span, err = dates.Parse(value, now)
		q.filter.Since = span.From
	case "until:":
		span, err = dates.Parse(value, now)
		q.filter.Until = span.Until
	default:
		return false, nil
	}
	return true, err
}

func (q *parsedQuery) addTerm(operator string, t term) {
	isRepeat := slices.ContainsFunc(q.wanted, func(other term) bool { return strings.EqualFold(other.typed, t.typed) })
	switch {
	case len(t.Words) == 0 || isRepeat:
	case operator == "-" && canBeExcluded(t):
		t.Also = nil // Only what was typed rules a session out, and not its other forms.
		q.unwanted = append(q.unwanted, t)
	default:
		q.wanted = append(q.wanted, t)
	}
}

// canBeExcluded is false where the dash before a term is more likely a part of the text, as in -v, --force, -1, -> and -count=1.
func canBeExcluded(t term) bool {
	return t.isQuoted() || len(t.typed) > 1 && !strings.ContainsAny(t.typed[:1], "-0123456789>") && !strings.Contains(t.typed, "=")
}

func (q parsedQuery) isEmpty() bool { return len(q.wanted)+len(q.unwanted) == 0 && !q.hasOperators }

// looksPasted tells text that would hardly stand in a session by chance from two or three plain words, which may.
func (q parsedQuery) looksPasted() bool {
	const mostPlainWords = 3
	isPunctuation := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsMark(r) && r != ' ' }
	wordCount := len(strings.Fields(q.verbatim))
	return wordCount > mostPlainWords || wordCount > 1 && strings.ContainsFunc(q.verbatim, isPunctuation)
}

var timeHint = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(?:^| )(yesterday|today|(?:this|last) (?:week|month|year)|last \w{3,6}day|` +
		`(?:an?|\d+) (?:day|week|month)s? ago)(?:$|[ ?.,])`)
})

// cutTimeHint takes words such as "last week" out of a question. The span is wide, since people's memory of dates is loose.
func cutTimeHint(text string, now time.Time) (rest string, around dates.Span) {
	const shortestQuestion, leastSlack = 3, 12 * time.Hour
	if len(strings.Fields(text)) < shortestQuestion || strings.ContainsAny(text, `"“`) {
		return text, around
	}
	found := timeHint().FindStringSubmatchIndex(text)
	if found == nil {
		return text, around
	}
	span, err := dates.Parse(text[found[2]:found[3]], now)
	if err != nil {
		return text, around
	}
	slack := leastSlack
	if span.From.Equal(span.Until) {
		slack = now.Sub(span.From) * 3 / 4
	}
	return text[:found[2]] + text[found[3]:], dates.Span{From: span.From.Add(-slack), Until: span.Until.Add(slack)}
}
