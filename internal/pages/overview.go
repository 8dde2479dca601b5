package pages

import (
	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"ccs/internal/render"
	"ccs/sessions"
)

// Overview is the top of a session's page.
type Overview struct {
	Session *sessions.Session
	// Summary is nil while it is being made.
	Summary *sessions.Summary
	Fields  []render.Field
	// Resume is empty in an export.
	Resume string
	// Navigation stands under the heading, where a long summary cannot push it out of view. It may be nil.
	Navigation g.Node
	// ResumeNote says what stands in the way of resuming, if anything does.
	ResumeNote string
}

// HTML draws the title, the summary and the facts.
func (o Overview) HTML() g.Node {
	return g.Group{
		h.Header(h.H1(Name(o.Session.Title), Badges(o.Session)), g.If(o.Resume != "", resumeCommand(o.Resume))),
		g.If(o.ResumeNote != "", h.P(h.Class("panel gone"), g.Text(o.ResumeNote))),
		o.Navigation,
		h.Div(h.Class("overview"),
			h.Section(h.ID("summary"), h.Class("panel"), h.Aria("label", "Summary"), Pending(o.Summary == nil), summaryHTML(o.Summary)),
			h.Dl(h.Class("panel facts"), g.Map(o.Fields, fact)),
		),
	}
}

func resumeCommand(command string) g.Node {
	return h.P(h.Class("resume"),
		h.Code(g.Text(command)),
		h.Button(h.Type("button"), h.Data("copy", command), h.Aria("live", "polite"), g.Text("Copy the resume command")),
	)
}

func fact(field render.Field) g.Node {
	return g.Group{h.Dt(g.Text(field.Name)), h.Dd(g.Text(field.Value))}
}

func summaryHTML(summary *sessions.Summary) g.Node {
	if summary == nil {
		return h.P(h.Class("muted"), g.Text("Reading the transcript…"))
	}
	parts := g.Map(summary.Parts(), summaryPart)
	if summary.Outline == (sessions.Outline{}) {
		return g.Group{prose(summary.Text), parts}
	}
	return g.Group{g.Map(summary.Lines(), summaryLine), parts}
}

// summaryLine is one quotation of an outline, under its label.
func summaryLine(line sessions.SummaryLine) g.Node {
	content := h.P(g.Text(line.Text))
	if !line.IsTyped {
		content = prose(line.Text)
	}
	return h.Div(h.Class("quoted"), g.If(line.Label != "", h.P(h.Class("label"), g.Text(line.Label))), content)
}

// taskMark shows how far a task is. It is nothing for an item that is no task.
func taskMark(mark string) g.Node {
	if mark == "" {
		return nil
	}
	checkbox := h.Input(h.Type("checkbox"), h.Disabled(), h.Aria("label", "done"), g.If(mark == sessions.CompletedMark, h.Checked()))
	return g.Group{checkbox, g.If(mark == sessions.InProgressMark, Badge("in progress")), g.Text(" ")}
}

func summaryPart(part sessions.SummaryPart) g.Node {
	var items g.Group
	for i, item := range part.Items {
		items = append(items, h.Li(taskMark(part.Mark(i)), summaryItem(part, item)))
	}
	return g.Group{h.H2(g.Text(part.Name)), h.Ul(g.If(part.Marks != nil, h.Class("tasks")), items)}
}

// summaryItem is plain text, except that the web address of a pull request is a link.
func summaryItem(part sessions.SummaryPart, item string) g.Node {
	if pull, isURL := sessions.ParsePullRequestURL(item); isURL && part.Name == sessions.PullRequestsPart {
		return h.A(h.Href(pull.URL), h.Rel("noopener noreferrer"), g.Text(pull.URL))
	}
	return g.Text(item)
}
