package search

import (
	"bytes"
	"slices"
	"strings"

	"ccs/internal/words"
)

// term is a word or a phrase that a query asks for, or rules out.
type term struct {
	words.Term
	typed  string
	quoted bool
	// substitute is set for a term that was not typed, but stands in for one that little matches.
	substitute *substitute
}

type substitute struct {
	// original is the position of the typed term, and weight what a match is worth beside one of that.
	original int
	weight   float64
}

func quotedTerm(typed string) term {
	return term{Term: words.NewTerm(typed), typed: typed, quoted: true}
}

// bareTerm is a term without quotes. Its last word also matches longer ones, and it matches its other forms and spellings.
func bareTerm(typed string) term {
	const longestName = 8
	t := term{Term: words.NewTerm(typed), typed: typed}
	t.Prefix = true
	switch parts := words.PartsOf(typed); {
	case len(t.Words) == 1 && len(parts) == 1:
		t.Also = otherForms(string(t.Words[0]))
	case len(t.Words) == 1 && len(parts) <= longestName: // loadOrder finds load_order.
		t.Also = []words.Term{{Words: parts, Prefix: true}}
	case len(t.Words) > 1 && len(t.Words) <= longestName && isName(typed): // load_order finds loadOrder.
		t.Also = []words.Term{{Words: [][]byte{bytes.Join(t.Words, nil)}, Prefix: true}}
	}
	return t
}

// isName reports whether only underscores and dashes join the words of a text.
func isName(typed string) bool {
	inner := strings.Trim(strings.ToLower(typed), "`'\"().,:;?")
	return strings.Trim(inner, "abcdefghijklmnopqrstuvwxyz0123456789_-") == ""
}

// wholeIfShort keeps a word such as "pr" from matching every word that starts with it.
func (t term) wholeIfShort() term {
	const longestShortWord = 2
	if t.isBareWord() && len(t.Words[0]) <= longestShortWord {
		t.Prefix = false
	}
	return t
}

// forms lists the term as it was typed, and then its other forms.
func (t term) forms() []words.Term { return append([]words.Term{t.Term}, t.Also...) }

// hasPhrase reports whether a form has several words. The index knows their order only roughly, so the text has to confirm it.
func (t term) hasPhrase() bool {
	return len(t.Words) > 1 || slices.ContainsFunc(t.Also, func(form words.Term) bool { return len(form.Words) > 1 })
}

// looksLikeName reports whether the term is spelled as an identifier, a path or a code is.
func (t term) looksLikeName() bool {
	return t.hasPhrase() || strings.ContainsAny(t.typed, "0123456789")
}

func (t term) isQuoted() bool { return t.quoted }

func (t term) isBareWord() bool { return len(t.Words) == 1 && !t.quoted }

const fillerWords = " a about after again all am an and any are as at be been before but by can could did do does for from had has have" +
	" how i if in into is it its me my of on or our so some stuff than that the their them then there these they thing things" +
	" this those to us was we were what when where which who why will with would you your "

// isFiller reports whether the term is a word so common that it says nothing about a session.
func (t term) isFiller() bool {
	return t.isBareWord() && isFillerWord(string(t.Words[0]))
}

func isFillerWord(word string) bool { return strings.Contains(fillerWords, " "+word+" ") }

// queries asks for the term's rows: in one query for its forms of one word, which may be empty, and in one for each phrase.
func (t term) queries() (ofWords rowQuery, ofPhrases map[rowQuery]words.Term) {
	var alternatives []string
	ofPhrases = map[rowQuery]words.Term{}
	// The forms go from last to first, since a stem comes after the typed word, and as a prefix it has that word's rows too.
	for _, form := range slices.Backward(t.forms()) {
		switch {
		case len(form.Words) != 1:
			ofPhrases[rowQuery{expression: expressionOf(form)}] = form
		case ofWords.prefix != "" && strings.HasPrefix(string(form.Words[0]), ofWords.prefix):
			continue
		case ofWords.prefix == "" && form.IsPrefix(0):
			ofWords.prefix = string(form.Words[0])
		default:
			alternatives = append(alternatives, expressionOf(form))
		}
	}
	ofWords.expression = strings.Join(alternatives, " OR ")
	return ofWords, ofPhrases
}

// expressionOf asks FTS5 for the rows that have every word of a form. Words hold no quotes.
func expressionOf(form words.Term) string {
	const mostWords, shortestPrefixInPhrase = 12, 3
	var parts []string
	for i, word := range form.Words {
		switch {
		case !form.IsPrefix(i):
			parts = append(parts, `"`+string(word)+`"`)
		case len(form.Words) == 1 || len(word) >= shortestPrefixInPhrase:
			// A shorter prefix matches much of the vocabulary, so it is left to the check of the phrase.
			parts = append(parts, `"`+string(word)+`"*`)
		}
	}
	return strings.Join(parts[:min(len(parts), mostWords)], " AND ")
}

// otherForms lists the English forms of a word that do not start with it. A long stem stands for all that start with it.
// A short one would match unrelated words, as "not" from "notes" would, so its endings are spelled out.
func otherForms(word string) (forms []words.Term) {
	const shortestOpenStem = 6
	root := stem(word)
	if root == word {
		return nil
	}
	if len(root) >= shortestOpenStem {
		return []words.Term{{Words: [][]byte{[]byte(root)}, Prefix: true}}
	}
	doubled := root[len(root)-1:]
	endings := []string{"", "e", "s", "es", "ed", "ing", "y", "ies", "ied", "ion", "ions", "ation", "ly", doubled + "ed", doubled + "ing"}
	for _, ending := range endings {
		form := root + ending
		if !strings.HasPrefix(form, word) && !isFillerWord(form) && form != "not" {
			forms = append(forms, words.Term{Words: [][]byte{[]byte(form)}})
		}
	}
	return forms
}

var englishEndings = []string{
	"ations", "ation", "ating", "ated", "ates", "ate", "ments", "ment", "ities", "ility", "ingly", "ions", "ion",
	"ings", "ing", "ies", "ied", "ures", "ure", "ed", "es", "ly", "s", "e", "y",
}

// stem drops a word's English ending.
func stem(word string) string {
	if strings.HasSuffix(word, "ss") {
		return word
	}
	for _, ending := range englishEndings {
		root, found := strings.CutSuffix(word, ending)
		shortestRoot := 3
		if !strings.HasPrefix(ending, "ing") && !strings.HasPrefix(ending, "ie") && len(ending) > 2 {
			shortestRoot = 4
		}
		if !found || len(root) < shortestRoot {
			continue
		}
		last := len(root) - 1
		endsDoubled := len(root) > 3 && root[last] == root[last-1] && !strings.ContainsAny(root[last:], "ls")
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

// toolWord is the word under which the index notes a tool's calls. No word of a text starts with a plus.
func toolWord(tool string) string {
	return "+tool+" + string(bytes.Join(words.NewTerm(tool).Words, nil))
}
