package pages

import (
	"html"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"ccs/internal/syntax"
)

// Typed draws a prompt exactly as it was typed.
func Typed(text string) g.Node { return h.Div(h.Class("typed"), g.Text(text)) }

// Code draws a coloured block of code, or a command, that can be copied alone. The language is a name or the path of a file.
func Code(language, code string) g.Node {
	// The button's label comes from the style sheet, so that it is never found, selected or printed with the code.
	button := h.Button(h.Type("button"), h.Class("copy"), h.Aria("label", "Copy this code"))
	return h.Div(h.Class("code"), button, h.Pre(h.TabIndex("0"), h.Code(Colored(language, code))))
}

// tokenTag starts the tag of a coloured token.
const tokenTag = `<span class="token `

// Colored is the text of some code, with its tokens in spans.
func Colored(language, code string) g.Node {
	var markup strings.Builder
	for _, token := range syntax.Tokens(language, code) {
		escaped := html.EscapeString(token.Text)
		if token.Kind != syntax.Plain {
			escaped = tokenTag + string(token.Kind) + `">` + escaped + "</span>"
		}
		markup.WriteString(escaped)
	}
	return g.Raw(markup.String())
}
