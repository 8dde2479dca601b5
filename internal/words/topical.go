package words

import (
	"strings"
	"sync"
	"unicode"
)

// smallTalk has the words that steer a conversation without saying what it is about: greetings, assent, pronouns, and the chores of git.
var smallTalk = sync.OnceValue(func() map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(`
		a about access again agree agreed ahead all already also an and any are as at back be bit both but by can carry change changes
		commit committed continue cool could create did do does doing done draft everything fine first for from go going good got great had
		has have hello hey hi hmm how i if in is it its just last let lets lgtm like ll look looks make me merge more morning my new next
		nice no nope not now of off ok okay on one open option or other our out perfect please pls pr proceed prompt push re ready resume
		retry right s second ship should so sounds start stop sure t test testing thank thanks that the them then there these thing things
		think this those to too try up us ve was we well what where which why will with work works would y yeah yep yes you your`) {
		set[word] = true
	}
	return set
})

// CountTopical counts the words of a text that could say what it is about, and stops at limit.
// Numbers do not count. Two characters of a script without spaces count as one word.
func CountTopical(text string, limit int) (count int) {
	isSeparator := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r) }
	for word := range strings.FieldsFuncSeq(text, isSeparator) {
		unspaced := 0
		for _, r := range word {
			if unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai) {
				unspaced++
			}
		}
		switch {
		case unspaced > 0:
			count += unspaced / 2
		case len(word) > 1 && strings.ContainsFunc(word, unicode.IsLetter) && !smallTalk()[strings.ToLower(word)]:
			count++
		}
		if count >= limit {
			return limit
		}
	}
	return count
}
