package pages

import (
	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"ccs/internal/render"
	"ccs/internal/syntax"
)

func (m Message) call() g.Node {
	heading := g.Group{h.B(g.Text(m.Tool)), g.Text(" ")}
	if m.Outcome != "" {
		// The mark comes before the argument, whose end a narrow screen cuts off.
		heading = append(heading, failure(string(m.Outcome)), g.Text(" "))
	}
	heading = append(heading, h.Code(g.Text(m.Argument)))
	if len(m.Diff) == 0 && len(m.Inputs) == 0 && m.Command == "" && m.Result == nil {
		return h.P(h.Class("call"), heading)
	}
	var result g.Node
	if m.Result != nil {
		result = h.Div(m.Result.id(), g.If(m.Result.Text != "", m.Result.output()))
	}
	return m.folded(heading,
		g.If(len(m.Diff) > 0, scrollingBlock(h.Class("diff"), m.diffLines())),
		g.Iff(m.Command != "", func() g.Node { return Code("sh", m.Command) }),
		g.Map(m.Inputs, inputField),
		m.wholeLink(),
		result,
		MoreLink(m.Subagent, "Read the subagent's conversation"),
	)
}

// diffLines colours the start of a diff in the language of the edited file, which is the call's argument.
func (m Message) diffLines() (lines g.Group) {
	bytesToColor := syntax.Longest
	for _, line := range m.Diff {
		bytesToColor -= len(line.Text)
		language := m.Argument
		if bytesToColor < 0 {
			language = ""
		}
		lines = append(lines, diffLine(line, language))
	}
	return lines
}

func diffLine(line render.DiffLine, language string) g.Node {
	content := g.Group{g.Text(line.Sign), Colored(language, line.Text)}
	switch line.Sign {
	case "+":
		return h.Ins(content)
	case "-":
		return h.Del(content)
	}
	return h.Span(content)
}

func inputField(field render.Field) g.Node {
	return scrollingBlock(h.Span(h.Class("muted"), g.Text(field.Name+":")), g.Text(" "+field.Value))
}

func (m Message) output() g.Node {
	class := "output"
	if m.Outcome != "" {
		class += " failed"
	}
	return g.Group{scrollingBlock(h.Class(class), g.Text(m.Text)), m.wholeLink()}
}
