package pages

import (
	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"ccs/internal/render"
	"ccs/sessions"
)

// HTML draws the message.
func (m Message) HTML() g.Node {
	class := "message " + m.Kind.String()
	if m.FromSubagent {
		class += " of-subagent"
	}
	return g.Group{
		g.If(m.Rewound, h.P(h.Class("rule"), g.Text("The conversation was rewound here"))),
		h.Div(h.Class(class), m.id(), m.content()),
		g.Text("\n"),
	}
}

func (m Message) content() g.Node {
	switch m.Kind {
	case sessions.Prompt:
		return g.Group{m.speaker(), Typed(m.Text), m.wholeLink()}
	case sessions.Reply:
		return g.Group{m.speaker(), prose(m.Text), m.wholeLink()}
	case sessions.ToolCall:
		return m.call()
	case sessions.ToolResult, sessions.CommandOutput:
		if m.Outcome != "" {
			return m.folded(failure("Error"), m.output())
		}
		return m.folded(g.Text("Output"), m.output())
	case sessions.Thinking:
		return m.folded(g.Text("Thinking"), prose(m.Text), m.wholeLink())
	case sessions.Compaction:
		return m.folded(g.Text("Compacted"), prose(m.Text), m.wholeLink())
	case sessions.Image:
		return m.image()
	case sessions.Command:
		return g.Group{Typed(m.Text), m.wholeLink()}
	}
	if m.Label != "" {
		return m.labelled()
	}
	return h.P(h.Class("muted"), g.Text(m.Text))
}

// speaker says who wrote a prompt or a reply, and when.
func (m Message) speaker() g.Node {
	var name string
	switch {
	case m.FromSubagent && m.Kind == sessions.Prompt:
		name = "Task"
	case m.FromSubagent:
		name = "Subagent"
	case m.Kind == sessions.Prompt:
		name = "You"
	default:
		name = m.Agent
	}
	when := g.Group{g.Text(" "), h.Time(g.Text(render.Date(m.Time)))}
	return h.P(h.Class("who"), g.Text(name), g.If(!m.Time.IsZero(), when), g.If(m.Turn > 0, turnLink(m.Turn)))
}

// turnLink shows a turn's number, and links to itself.
func turnLink(number int) g.Node {
	id := sessions.TurnAnchor(number)
	return g.Group{g.Text(" "), h.A(h.Class("turn"), h.ID(id), h.Href("#"+id), g.Textf("Turn %d", number))}
}

// labelled draws a report, an attachment or a recap.
func (m Message) labelled() g.Node {
	heading := g.Group{g.Text(m.Label), h.Span(h.Class("gist"), g.Text(": "+m.gist()))}
	if m.Kind == sessions.Attachment {
		return m.folded(heading, scrollingBlock(g.Text(m.Text)), m.wholeLink())
	}
	return m.folded(heading, prose(m.Text), m.wholeLink())
}

func (m Message) image() g.Node {
	if m.Image == "" {
		return h.P(h.Class("muted"), g.Text("An image ("+m.Text+")"))
	}
	// A click on the picture ticks the hidden box, which enlarges it. That needs no script.
	return h.Label(h.Class("picture"),
		h.Input(h.Type("checkbox"), h.Aria("label", "Enlarge the image")),
		h.Img(h.Src(m.Image), h.Alt("An image in the conversation"), h.Loading("lazy")),
	)
}

// folded shows only the heading until it is opened.
func (m Message) folded(heading g.Node, content ...g.Node) g.Node {
	return h.Details(g.If(m.Open, g.Attr("open")), h.Summary(heading), g.Group(content))
}

func (m Message) id() g.Node { return g.If(m.Anchor != "", h.ID(m.Anchor)) }

func (m Message) wholeLink() g.Node { return MoreLink(m.Whole, "Show all of it") }

func failure(word string) g.Node { return h.Span(h.Class("failed"), g.Text(word)) }

func prose(markdown string) g.Node { return h.Div(h.Class("prose"), Markdown(markdown)) }

// scrollingBlock is preformatted text that can take the focus, so that the keyboard can scroll it.
func scrollingBlock(children ...g.Node) g.Node { return h.Pre(g.Group(children), h.TabIndex("0")) }
