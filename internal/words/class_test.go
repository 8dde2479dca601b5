package words

import (
	"testing"
	"unicode"
)

func TestNoCommonSymbolIsPartOfAWord(t *testing.T) {
	for r := range rune(0x3000) {
		if isCommonSymbol(r) && unicode.In(r, unicode.Letter, unicode.Mark, unicode.Number) {
			t.Errorf("%U is taken for a symbol", r)
		}
	}
}
