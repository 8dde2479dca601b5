package catalog

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"ccs/internal/words"
)

// A pasted log has more terms than it takes to find it.
const mostTerms = 48

// term is something that a query asks for, or rules out.
type term struct {
	words.Term
	typed string
}

func (t term) simple() bool { return len(t.Words) == 1 }

// query is a parsed query.
type query struct {
	wanted, unwanted []term
	// files are paths that a session must have edited.
	files []string
	// fillers counts the common words that were left out.
	fillers int
	// pasted is set for a text of several lines.
	pasted bool
}

var queryParts = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(-|(?i:file:))?(?:["“]([^"“”]*)["”]|(\S+))`)
})

const fillerWords = ` a about after again all am an and any are as at be been before but by can could did do does for from had has have how i if in
 into is it its me my of on or our so some stuff than that the their them then there these they thing things this those to us was we were what when
 where which who why will with would you your `

func isFiller(t term) bool {
	return t.simple() && t.Prefix && strings.Contains(strings.ReplaceAll(fillerWords, "\n", ""), " "+string(t.Words[0])+" ")
}

// parseQuery takes any text. One of several lines was pasted, so its dashes are not exclusions.
func parseQuery(text string) (q query) {
	q.pasted = strings.Contains(strings.TrimSpace(text), "\n")
	for _, part := range queryParts().FindAllStringSubmatch(text[:min(len(text), 16<<10)], -1) {
		operator, typed, quoted := strings.ToLower(part[1]), part[2]+part[3], part[3] == ""
		t := term{words.NewTerm(typed, !quoted), typed}
		same := func(other term) bool { return strings.EqualFold(other.typed, typed) }
		switch {
		case operator == "file:" && !q.pasted && !strings.HasPrefix(typed, "//"):
			q.files = append(q.files, typed)
		case len(t.Words) == 0 || slices.ContainsFunc(q.wanted, same):
		case operator == "-" && !q.pasted && (quoted || len(typed) > 1 && !strings.ContainsAny(typed[:1], "-0123456789>")):
			q.unwanted = append(q.unwanted, t)
		default:
			q.wanted = append(q.wanted, t)
		}
	}
	if telling := slices.DeleteFunc(slices.Clone(q.wanted), isFiller); len(telling) > 0 {
		q.wanted, q.fillers = telling, len(q.wanted)-len(telling)
	}
	q.wanted = q.wanted[:min(len(q.wanted), mostTerms)]
	return q
}

// isQuestion tells a sentence, which is ranked by its telling words, from a list of words that must all be there.
func (q query) isQuestion() bool {
	return !q.pasted && q.fillers > 0 && len(q.wanted) > 1 && q.fillers+len(q.wanted) >= 5 && !slices.ContainsFunc(q.wanted, func(t term) bool { return !t.Prefix })
}

// stem drops an English ending, so that as a prefix the word finds its other forms.
func stem(t term) term {
	if !t.simple() || !t.Prefix {
		return t
	}
	word := string(t.Words[0])
	for _, ending := range []string{"ations", "ation", "ities", "ility", "ingly", "ing", "ies", "ied", "ed", "es", "ly", "s", "e", "y"} {
		root, ok := strings.CutSuffix(word, ending)
		if n := len(root); ok && n >= 3 && (n > 3 || len(ending) > 1 || ending == "s") && !strings.HasSuffix(word, "ss") {
			if root[n-1] == root[n-2] && n > 3 && (ending == "ing" || ending == "ed") {
				root = root[:n-1]
			}
			t.Words = [][]byte{[]byte(root)}
			break
		}
	}
	return t
}

func termsOf(list []term) []words.Term {
	terms := make([]words.Term, len(list))
	for i, t := range list {
		terms[i] = t.Term
	}
	return terms
}
