package syntax

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	. "ccs/internal/fixture"
)

func TestTokens(t *testing.T) {
	for _, test := range []struct{ language, code, want string }{
		{"Go", "if x2 := 1.5; y { // if\r\n`a\nb`", "keyword(if) x2 := number(1.5); y { comment(// if\r)\nstring(`a\nb`)"},
		{"src/a.b/App.tsx", `return "a\"b" /* open`, `keyword(return) string("a\"b") comment(/* open)`},
		{"rust", "fn f<'a>(c: 'x')", "keyword(fn) f<'a>(c: string('x'))"},
		{"python", "def f(): '''a\nb''' # c", "keyword(def) f(): string('''a\nb''') comment(# c)"},
		{Shell, "git push --force a#b && echo $HOME # c", "keyword(git) push name(--force) a#b && keyword(echo) name($HOME) comment(# c)"},
		{Shell, "cat <<'E'\nit's\nE\nls \\\n  a", "keyword(cat) string(<<'E'\nit's\nE)\nkeyword(ls) \\\n  a"},
		{"json", `{"a": "b", "c": null}`, `{name("a"): string("b"), name("c"): keyword(null)}`},
		{"yaml", "- on: 3\n  b: c", "- name(on): number(3)\n  name(b): c"},
		{"sql", "SELECT 'a' -- b", "keyword(SELECT) string('a') comment(-- b)"},
		{"html", `<a href="b">it's</a>`, `<keyword(a) name(href)=string("b")>it's</keyword(a)>`},
		{"css", "a { color: #fff }", "a { name(color): number(#fff) }"},
		{"diff", "-a\n+b\n c - d", "deleted(-a)\ninserted(+b)\n c - d"},
		{"unknown", "if 1", "if 1"},
		{"go", "if \xff", "if \xff"},
	} {
		got := ""
		for _, token := range Tokens(test.language, test.code) {
			if token.Kind != Plain {
				token.Text = string(token.Kind) + "(" + token.Text + ")"
			}
			got += token.Text
		}
		Equal(t, got, test.want)
	}
}

func TestEveryLanguageLexesAnyTextWhole(t *testing.T) {
	pieces := rapid.SampledFrom(strings.Split("\"|'|`|\\|/*|*/|//|#|<<E|E|<!--|${|\n|\r\n|\t| |if|9|é|😀|\x00|:|=|<|-|@", "|"))
	rapid.Check(t, func(t *rapid.T) {
		code := strings.Join(rapid.SliceOf(pieces).Draw(t, "pieces"), "")
		for _, language := range languages() {
			name, _, _ := strings.Cut(language.names, " ")
			tokens, done := lex(lexerFor(name), code)
			joined := ""
			for _, token := range tokens {
				joined += token.Text
			}
			if joined != code || done != len(code) {
				t.Fatalf("%s made %q of %q", name, joined, code)
			}
		}
	})
}

func TestOnlyTheStartOfHugeCodeIsColoured(t *testing.T) {
	const line = "return 1\n"
	tokens := Tokens("go", strings.Repeat(line, Longest))
	Equal(t, tokens[len(tokens)-1], Token{Plain, strings.Repeat(line, Longest-Longest/len(line))})
}
