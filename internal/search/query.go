package search

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"ccs/internal/words"
)

// A pasted log has more terms and bytes than it takes to find it.
const (
	mostTerms      = 48
	mostQueryBytes = 16 << 10
)

// term is a word or a phrase that a query asks for, or rules out.
type term struct {
	words.Term
	typed string
}

// newTerm returns a term as it is typed without quotes: its last word also matches longer ones.
func newTerm(typed string) term {
	t := term{Term: words.NewTerm(typed), typed: typed}
	t.Prefix = true
	return t
}

// isPhrase reports whether the term has several words. The index knows no order, so only the text can confirm a phrase.
func (t term) isPhrase() bool { return len(t.Words) != 1 }

func (t term) isQuoted() bool { return !t.Prefix }

func (t term) isBareWord() bool { return !t.isPhrase() && !t.isQuoted() }

const fillerWords = " a about after again all am an and any are as at be been before but by can could did do does for from had has have" +
	" how i if in into is it its me my of on or our so some stuff than that the their them then there these they thing things" +
	" this those to us was we were what when where which who why will with would you your "

// isFiller reports whether the term is a word so common that it says nothing about a session.
func (t term) isFiller() bool {
	return t.isBareWord() && strings.Contains(fillerWords, " "+string(t.Words[0])+" ")
}

// expression asks FTS5 for the rows that have every word of the term. Words hold no quotes.
func (t term) expression() string {
	const mostWords, shortestPrefixInPhrase = 12, 3
	var parts []string
	for i, word := range t.Words {
		switch {
		case !t.IsPrefix(i):
			parts = append(parts, `"`+string(word)+`"`)
		case !t.isPhrase() || len(word) >= shortestPrefixInPhrase:
			// A shorter prefix matches much of the vocabulary, so it is left to the check of the phrase.
			parts = append(parts, `"`+string(word)+`"*`)
		}
	}
	return strings.Join(parts[:min(len(parts), mostWords)], " AND ")
}

// stemmed drops a bare word's English ending, so that as a prefix it finds its other forms.
func (t term) stemmed() term {
	if t.isBareWord() {
		t.Words = [][]byte{[]byte(stem(string(t.Words[0])))}
	}
	return t
}

func stem(word string) string {
	if strings.HasSuffix(word, "ss") {
		return word
	}
	for _, ending := range []string{"ations", "ation", "ities", "ility", "ingly", "ing", "ies", "ied", "ed", "es", "ly", "s", "e", "y"} {
		root, found := strings.CutSuffix(word, ending)
		shortestRoot := 3
		if ending == "e" || ending == "y" {
			shortestRoot = 4
		}
		if !found || len(root) < shortestRoot {
			continue
		}
		last := len(root) - 1
		endsDoubled := len(root) > 3 && root[last] == root[last-1]
		if endsDoubled && (ending == "ing" || ending == "ed") {
			return root[:last] // "running" gives "run".
		}
		return root
	}
	return word
}

func newFinder(terms []term) *words.Finder {
	plain := make([]words.Term, len(terms))
	for i, t := range terms {
		plain[i] = t.Term
	}
	return words.NewFinder(plain)
}

// parsedQuery is the parts of a query's text.
type parsedQuery struct {
	wanted, unwanted []term
	// files are paths that a session must have edited.
	files []string
	// fillers counts the common words that were left out of wanted.
	fillers int
	// pasted is set for a text of several lines. Its dashes and "file:" are text, not operators.
	pasted bool
}

// queryPart matches an optional operator, and then a quoted text or a bare one.
var queryPart = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(-|(?i:file:))?(?:["“]([^"“”]*)["”]|(\S+))`)
})

// parseQuery takes any text.
func parseQuery(text string) parsedQuery {
	q := parsedQuery{pasted: strings.Contains(strings.TrimSpace(text), "\n")}
	for _, part := range queryPart().FindAllStringSubmatch(text[:min(len(text), mostQueryBytes)], -1) {
		operator, quoted, bare := strings.ToLower(part[1]), part[2], part[3]
		if q.pasted {
			operator = ""
		}
		t := newTerm(quoted + bare)
		t.Prefix = bare != ""
		q.add(operator, t)
	}
	if telling := slices.DeleteFunc(slices.Clone(q.wanted), term.isFiller); len(telling) > 0 {
		q.fillers = len(q.wanted) - len(telling)
		q.wanted = telling
	}
	q.wanted = q.wanted[:min(len(q.wanted), mostTerms)]
	return q
}

func (q *parsedQuery) add(operator string, t term) {
	isRepeat := slices.ContainsFunc(q.wanted, func(other term) bool { return strings.EqualFold(other.typed, t.typed) })
	switch {
	case operator == "file:" && !strings.HasPrefix(t.typed, "//"): // file:// starts a URL.
		q.files = append(q.files, t.typed)
	case len(t.Words) == 0 || isRepeat:
		return
	case operator == "-" && canBeExcluded(t):
		q.unwanted = append(q.unwanted, t)
	default:
		q.wanted = append(q.wanted, t)
	}
}

// canBeExcluded is false where the dash before a term is more likely a part of the text, as in -v, --force, -1 and ->.
func canBeExcluded(t term) bool {
	return t.isQuoted() || len(t.typed) > 1 && !strings.ContainsAny(t.typed[:1], "-0123456789>")
}

func (q parsedQuery) isEmpty() bool { return len(q.wanted)+len(q.unwanted)+len(q.files) == 0 }

func (q parsedQuery) hasQuotes() bool { return slices.ContainsFunc(q.wanted, term.isQuoted) }

// isQuestion tells a sentence, which is ranked by its telling words, from a list of words that must all be there.
func (q parsedQuery) isQuestion() bool {
	const shortestQuestion = 5
	readsAsSentence := q.fillers > 0 && len(q.wanted) > 1 && q.fillers+len(q.wanted) >= shortestQuestion
	return readsAsSentence && !q.pasted && !q.hasQuotes()
}
