// Package syntax finds the keywords, strings, numbers and comments of code, so that they can be coloured.
//
// It uses chroma's lexer with short rules of its own. Chroma's package of lexers would add megabytes to the binary, and
// milliseconds to each start.
package syntax

import (
	"path"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/alecthomas/chroma/v2"
)

// Kind is the part that a token plays. It is also the token's class in the style sheet.
type Kind string

// The kinds of token. A Name is a variable, a key or a tag.
const (
	Plain    Kind = ""
	Keyword  Kind = "keyword"
	String   Kind = "string"
	Number   Kind = "number"
	Comment  Kind = "comment"
	Name     Kind = "name"
	Inserted Kind = "inserted"
	Deleted  Kind = "deleted"
)

// Shell is the language of commands.
const Shell = "sh"

// Longest is how many bytes of a text are coloured. Every rule takes linear time, so this bounds the time for any text.
const Longest = 32 << 10

// Token is a stretch of code.
type Token struct {
	Kind Kind
	Text string
}

// Tokens splits code into tokens whose texts, joined, are exactly the code. The language is a name as Markdown's fences
// have it, or the path of a file. Code in an unknown language is one plain token.
func Tokens(language, code string) (tokens []Token) {
	done := 0
	// The lexer works on runes, and would replace a byte that is not UTF-8.
	if lexer := lexerFor(language); lexer != nil && utf8.ValidString(code) {
		start := code
		if len(code) > Longest {
			start = code[:strings.LastIndexByte(code[:Longest], '\n')+1]
		}
		tokens, done = lex(lexer, start)
	}
	if done < len(code) {
		tokens = append(tokens, Token{Plain, code[done:]})
	}
	return tokens
}

// Knows reports whether a word is just the name of a language that can be coloured.
func Knows(name string) bool { return lexers()[strings.ToLower(name)] != nil }

// lex returns the tokens of code, with neighbours of one kind joined, and how many bytes they cover.
func lex(lexer chroma.Lexer, code string) (tokens []Token, done int) {
	// Without options, chroma would change line endings.
	next, err := lexer.Tokenise(&chroma.TokeniseOptions{State: "root"}, code)
	if err != nil {
		return nil, 0
	}
	for token := next(); token != chroma.EOF && strings.HasPrefix(code[done:], token.Value); token = next() {
		kind, start := kindOf(token.Type), done
		done += len(token.Value)
		if last := len(tokens) - 1; last >= 0 && tokens[last].Kind == kind {
			start -= len(tokens[last].Text)
			tokens = tokens[:last]
		}
		tokens = append(tokens, Token{kind, code[start:done]})
	}
	return tokens, done
}

func kindOf(tokenType chroma.TokenType) Kind {
	switch tokenType {
	case chroma.Keyword:
		return Keyword
	case chroma.String:
		return String
	case chroma.Number:
		return Number
	case chroma.Comment:
		return Comment
	case chroma.Name:
		return Name
	case chroma.GenericInserted:
		return Inserted
	case chroma.GenericDeleted:
		return Deleted
	}
	return Plain
}

// lexerFor returns nil for an unknown language.
func lexerFor(language string) chroma.Lexer {
	name := strings.ToLower(path.Base(language))
	extension := name[strings.LastIndexByte(name, '.')+1:]
	return lexers()[extension]
}

// lexers has a lexer under each name of each language. A lexer compiles its rules when it is first used.
var lexers = sync.OnceValue(func() map[string]chroma.Lexer {
	byName := map[string]chroma.Lexer{}
	for _, language := range languages() {
		lexer := chroma.MustNewLexer(&chroma.Config{Name: language.names}, language.allRules)
		for name := range strings.FieldsSeq(language.names) {
			byName[name] = lexer
		}
	}
	return byName
})

// allRules adds to a language's own rules those for its keywords, and for all that stays plain.
func (l language) allRules() chroma.Rules {
	rules := slices.Clone(l.rules)
	if l.keywords != "" {
		keywords := strings.Fields(l.keywords)
		wordOrKeyword := chroma.EmitterFunc(func(groups []string, _ *chroma.LexerState) chroma.Iterator {
			word := chroma.Token{Type: chroma.Text, Value: groups[0]}
			if slices.Contains(keywords, word.Value) || l.ignoresCase && slices.Contains(keywords, strings.ToLower(word.Value)) {
				word.Type = chroma.Keyword
			}
			return chroma.Literator(word)
		})
		rules = append(rules, chroma.Rule{Pattern: `\w+`, Type: wordOrKeyword})
	}
	return chroma.Rules{"root": append(rules, rule(chroma.Text, `\w+|[ \t]+|[\s\S]`))}
}
