package export

import (
	"html/template"
	"io"
	"strings"
	"time"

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
	return pages.Render(d.w, "exportStart", struct {
		pages.Overview
		Style template.CSS
	}{
		Overview: pages.Overview{Session: d.session, Summary: &d.summary, Fields: fields},
		Style:    template.CSS(style),
	})
}

func (d *htmlDocument) message(m message) error {
	shown := pages.Describe(m.Message, m.argument, d.Full, d.cleanValue)
	shown.Rewound = m.rewound
	if d.embedsImage(m) {
		return d.writeImage(shown, m.Name, m.Text)
	}
	return pages.Render(d.w, "message", shown)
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
// The data needs no escaping, and the template would copy it four times.
func (d *htmlDocument) writeImage(shown pages.Message, mediaType, data string) error {
	urlStart := "data:" + mediaType + ";base64,"
	shown.Image = template.URL(urlStart)
	var markup strings.Builder
	if err := pages.Render(&markup, "message", shown); err != nil {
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

func (d *htmlDocument) subagent(name string) error { return pages.Render(d.w, "exportSubagent", name) }

func (d *htmlDocument) end() error { return pages.Render(d.w, "exportEnd", "") }
