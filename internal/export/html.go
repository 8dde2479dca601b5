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
	style, _ := pages.Assets.ReadFile("assets/style.css")
	fields := render.Facts(d.session, time.Time{})
	for i := range fields {
		fields[i].Value = d.clean(fields[i].Value)
	}
	return pages.Render(d.w, "exportStart", struct {
		pages.Overview
		Style template.CSS
	}{pages.Overview{Session: d.session, Summary: &d.summary, Fields: fields}, template.CSS(style)})
}

func (d *htmlDocument) message(m message) error {
	shown := pages.Describe(m.Message, m.argument, d.Full, d.cleanValue)
	shown.Rewound = m.rewound
	const base64 = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/="
	// A tool's screenshot is tool output, and no mask can reach into it.
	if m.Kind != sessions.Image || !pages.IsPicture(m.Name) || strings.Trim(m.Text, base64) != "" || !d.Full && m.CallID != "" {
		return pages.Render(d.w, "message", shown)
	}
	// The data needs no escaping, and the template would copy it four times.
	var around strings.Builder
	shown.Image = template.URL("data:" + m.Name + ";base64,")
	err := pages.Render(&around, "message", shown)
	before, after, _ := strings.Cut(around.String(), string(shown.Image))
	for _, text := range []string{before, string(shown.Image), m.Text, after} {
		if err == nil {
			_, err = io.WriteString(d.w, text)
		}
	}
	return err
}

func (d *htmlDocument) subagent(name string) error { return pages.Render(d.w, "exportSubagent", name) }

func (d *htmlDocument) end() error { return pages.Render(d.w, "exportEnd", "") }
