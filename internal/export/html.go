package export

import (
	"io"
	"strings"
	"time"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"ccs/internal/pages"
	"ccs/internal/render"
	"ccs/sessions"
)

// htmlDocument is one page that needs no other file, and has no script.
type htmlDocument struct{ *exporter }

func (d *htmlDocument) begin() error {
	style, err := pages.Assets.ReadFile("assets/style.css")
	if err != nil {
		return err
	}
	fields := render.Facts(d.session, time.Time{})
	for i := range fields {
		fields[i].Value = d.clean(fields[i].Value)
	}
	const contentPolicy = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'"
	policy := h.Meta(g.Attr("http-equiv", "Content-Security-Policy"), h.Content(contentPolicy))
	// The messages are written as they are read, so the elements around them are opened here and closed in end.
	return g.Group{
		g.Raw(`<!doctype html><html lang="en">`),
		pages.Head(d.session.Title, policy, h.StyleEl(g.Raw(string(style)))),
		g.Raw(`<body class="export"><main>`),
		pages.Overview{Session: d.session, Summary: &d.summary, Fields: fields}.HTML(),
	}.Render(d.w)
}

func (d *htmlDocument) message(m message) error {
	shown := pages.Describe(m.Message, m.argument, d.Full && !m.hasLongInput, d.cleanValue)
	shown.Agent = d.session.Speaker()
	shown.Outcome = m.outcome
	if !d.Full {
		shown.Command = m.command
	}
	if m.result != nil {
		shown.Result = new(pages.Describe(m.result.Message, "", d.Full, d.cleanValue))
	}
	if m.StartsTurn {
		shown.Turn = m.turn
	}
	if d.embedsImage(m) {
		return d.writeImage(shown, m.Name, m.Text)
	}
	if err := shown.HTML().Render(d.w); err != nil {
		return err
	}
	for _, long := range d.longTexts(m) {
		if err := d.writeLong(long); err != nil {
			return err
		}
	}
	return nil
}

// embedsImage reports whether a message is an image that can safely go into the page.
func (d *htmlDocument) embedsImage(m message) bool {
	const base64Characters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/="
	if m.Kind != sessions.Image || !pages.IsPicture(m.Name) {
		return false
	}
	// A tool's screenshot counts as tool output, and secrets in it cannot be masked.
	if m.CallID != "" && !d.Full {
		return false
	}
	return strings.Trim(m.Text, base64Characters) == ""
}

// writeImage renders a message without its image's data, and writes the data into the gap.
// The data can be huge, and so is not copied into an address.
func (d *htmlDocument) writeImage(shown pages.Message, mediaType, data string) error {
	urlStart := "data:" + mediaType + ";base64,"
	shown.Image = urlStart
	var markup strings.Builder
	if err := shown.HTML().Render(&markup); err != nil {
		return err
	}
	before, after, _ := strings.Cut(markup.String(), urlStart)
	for _, part := range []string{before, urlStart, data, after} {
		if _, err := io.WriteString(d.w, part); err != nil {
			return err
		}
	}
	return nil
}

func (d *htmlDocument) beginSubagent(agent subagent) error {
	return g.Group{g.Raw(`<section class="subagent">`), h.H2(h.Class("rule"), g.Text("Subagent: "+agent.task))}.Render(d.w)
}

func (d *htmlDocument) endSubagent() error { return g.Raw("</section>\n").Render(d.w) }

func (d *htmlDocument) end() error { return g.Raw("</main></body></html>\n").Render(d.w) }
