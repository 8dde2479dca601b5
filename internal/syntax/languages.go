package syntax

import (
	"strings"

	"github.com/alecthomas/chroma/v2"
)

// language says how to colour one language, or several that look alike.
type language struct {
	// names are its names and its files' extensions. They and the keywords are separated by spaces.
	names, keywords string
	ignoresCase     bool
	rules           []chroma.Rule
}

// No pattern may fail after it has read far, or some text would take quadratic time. So a string or a comment that is never
// closed runs to the end of its line or of the text, and a look ahead has a limit.
const (
	slashComment = `//.*`
	blockComment = `/\*[\s\S]*?(?:\*/|\z)`
	hashComment  = `(?<!\S)#.*`
	doubleQuoted = `"(?>[^"\\\n]+|\\[\s\S])*"?`
	singleQuoted = `(?<!\w\w\w)'(?>[^'\\\n]+|\\[\s\S])*'?`
	backQuoted   = "`[^`]*`?"
	tripleQuoted = `"""[\s\S]*?(?:"""|\z)|'''[\s\S]*?(?:'''|\z)`
	character    = `'(?:[^'\\\n]|\\[^\n][^'\n]{0,8})'`
	number       = `[0-9]\w*(?:\.[0-9]\w*)*`
	variable     = `\$(?:\w+|\{[^}\n]*\}?)`
	annotation   = `@\w+`
	quotedKey    = `"(?>[^"\\\n]{0,200})"(?= ?:)`
	// A here-document is text, in which an apostrophe starts no string.
	hereDocument = `(?<!<)<<-? ?['"]?([A-Za-z_]\w{0,40})['"]?[\s\S]*?(?:^\t{0,20}\1$|\z)`
)

// rule gives a type to what any of the patterns matches.
func rule(tokenType chroma.TokenType, patterns ...string) chroma.Rule {
	return chroma.Rule{Pattern: strings.Join(patterns, "|"), Type: tokenType}
}

// likeC returns the rules of a language with C's comments and with the given strings.
func likeC(quoted ...string) []chroma.Rule {
	return []chroma.Rule{
		rule(chroma.Comment, slashComment, blockComment),
		rule(chroma.String, quoted...),
		rule(chroma.Number, number),
		rule(chroma.Name, annotation, `^#[a-z]+`),
	}
}

func languages() []language { return append(programmingLanguages(), dataLanguages()...) }

func programmingLanguages() []language {
	script := []chroma.Rule{
		rule(chroma.Comment, `#.*`),
		rule(chroma.String, tripleQuoted, doubleQuoted, singleQuoted),
		rule(chroma.Number, number),
		rule(chroma.Name, annotation),
	}
	return []language{{
		names: "sh bash zsh shell console dockerfile makefile make",
		rules: []chroma.Rule{
			rule(chroma.Comment, hashComment),
			rule(chroma.String, hereDocument, `"(?>[^"\\]+|\\[\s\S])*"?`, `'[^']*'?`),
			rule(chroma.Name, variable, `(?<!\S)--?[A-Za-z][\w-]*`),
			// The first word of a command, which may also be one of the shell's own, such as "for".
			rule(chroma.Keyword, `(?=[A-Za-z])(?<=(?:(?<!\\\n)^|[|;&(]|\b(?:do|then|else|sudo) ) {0,16})[\w.-]+`),
			rule(chroma.Text, `\\[\s\S]`, `[\w./][\w./:=-]*`),
		},
	}, {
		names: "go golang",
		keywords: "break case chan const continue default defer else fallthrough false for func go goto if import interface map nil " +
			"package range return select struct switch true type var",
		rules: likeC(doubleQuoted, backQuoted, character),
	}, {
		names: "js javascript jsx mjs cjs ts typescript tsx mts",
		keywords: "abstract as async await break case catch class const continue declare default delete do else enum export extends " +
			"false finally for from function if implements import in instanceof interface let new null of private protected public " +
			"readonly return static super switch this throw true try type typeof undefined var void while yield",
		rules: likeC(doubleQuoted, singleQuoted, backQuoted),
	}, {
		names: "rs rust",
		keywords: "as async await break const continue crate dyn else enum false fn for if impl in let loop match mod move mut pub ref " +
			"return self Self static struct super trait true type unsafe use where while",
		rules: likeC(doubleQuoted, character),
	}, {
		names: "c h cc cpp c++ hpp cs csharp c# java",
		keywords: "abstract async auto await bool boolean break case catch char class const constexpr continue default delete do double " +
			"else enum extends extern false final finally float for foreach goto if implements import inline int interface long " +
			"namespace new null nullptr override package private protected public return short sizeof static struct super switch " +
			"template this throw throws true try typedef typename union unsigned using var virtual void volatile while",
		rules: likeC(doubleQuoted, character),
	}, {
		names: "kt kts kotlin swift scala dart php",
		keywords: "as async await break case catch class const continue def default do else enum extends extension false final for " +
			"foreach fun func function guard if import in init interface is let new nil null object override package private " +
			"protocol public return self static struct super switch this throw throws true try use val var when while",
		rules: likeC(tripleQuoted, doubleQuoted, singleQuoted),
	}, {
		names: "py python python3 pyi",
		keywords: "False None True and as assert async await break class continue def del elif else except finally for from global if " +
			"import in is lambda nonlocal not or pass raise return try while with yield",
		rules: script,
	}, {
		names: "rb ruby ex exs elixir",
		keywords: "and begin break case class def defmodule defp do else elsif end ensure false fn for if in module next nil not or " +
			"raise require rescue return self super then true unless until when while yield",
		rules: script,
	}, {
		names: "sql psql sqlite",
		keywords: "add all alter and as asc begin between by case column commit create default delete desc distinct drop else end " +
			"exists foreign from group having if in index inner insert into is join key left like limit not null on or order primary " +
			"references returning select set table then union unique update values view when where with",
		ignoresCase: true,
		rules: []chroma.Rule{
			rule(chroma.Comment, `--.*`, blockComment), rule(chroma.String, `'[^']*'?`), rule(chroma.Number, number),
		},
	}}
}

func dataLanguages() []language {
	return []language{{
		names:    "json jsonc jsonl json5",
		keywords: "true false null",
		rules:    append([]chroma.Rule{rule(chroma.Name, quotedKey)}, likeC(doubleQuoted)...),
	}, {
		names:    "yaml yml toml ini env properties",
		keywords: "true false null",
		rules: []chroma.Rule{
			rule(chroma.Comment, hashComment),
			rule(chroma.Name, `(?=\w)(?<=^[ \t-]{0,40})(?>[\w./-]{1,80})(?=:\s|:\z| {0,20}=)`),
			rule(chroma.Keyword, `^\[.*`),
			rule(chroma.String, tripleQuoted, doubleQuoted, singleQuoted),
			rule(chroma.Number, number),
		},
	}, {
		names: "html htm xml svg vue svelte plist",
		rules: []chroma.Rule{
			rule(chroma.Comment, `<!--[\s\S]*?(?:-->|\z)`),
			rule(chroma.Keyword, `(?<=</?)[A-Za-z][\w:.-]*`),
			rule(chroma.Name, `(?<=\s)(?>[\w:@-]{1,80})(?==)`),
			rule(chroma.String, `(?<==)(?:"[^"]*"?|'[^']*'?)`),
		},
	}, {
		names: "css scss less",
		rules: []chroma.Rule{
			rule(chroma.Comment, blockComment),
			rule(chroma.String, doubleQuoted, singleQuoted),
			rule(chroma.Keyword, `@[\w-]+`),
			rule(chroma.Name, `(?<![\w-])(?>[\w-]{1,80})(?=: )`),
			rule(chroma.Number, number, `#[0-9a-fA-F]{3,8}\b`),
		},
	}, {
		names: "diff patch",
		rules: []chroma.Rule{
			rule(chroma.GenericInserted, `^\+.*`), rule(chroma.GenericDeleted, `^-.*`), rule(chroma.Name, `^@@.*`), rule(chroma.Text, `.+`),
		},
	}}
}
