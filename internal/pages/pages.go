// Package pages has the HTML that the web view and the HTML export share: templates, styles, and Markdown made safe.
package pages

import (
	"embed"
	"html/template"
	"io"
	"net/url"
	"slices"
	"sync"
	"time"

	"ccs/internal/render"
	"ccs/sessions"
)

// Assets has the style sheet and the script.
//
//go:embed assets
var Assets embed.FS

//go:embed templates
var sources embed.FS

var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"markdown": Markdown, "line": render.Line, "path": render.Path, "date": render.Date, "duration": render.Duration, "compact": render.Compact,
		"count": render.Count[int], "number": render.Number[int], "badges": render.BasicTheme().Badges, "sessionURL": SessionURL, "projectURL": ProjectURL,
		"ago": func(at time.Time) string { return render.Ago(at, time.Now()) },
	}).ParseFS(sources, "templates/*.html"))
})

// Render writes one of the templates.
func Render[T any](w io.Writer, name string, data T) error {
	return templates().ExecuteTemplate(w, name, data)
}

// SessionURL is a session's page.
func SessionURL(s *sessions.Session) string {
	return "/session/" + url.PathEscape(s.Folder) + "/" + url.PathEscape(s.ID)
}

// ProjectURL is a directory's page.
func ProjectURL(dir string) string { return "/project?dir=" + url.QueryEscape(dir) }

// Overview is the top of a session's page.
type Overview struct {
	*sessions.Session
	// Summary is nil while it is being made.
	Summary *sessions.Summary
	Fields  []render.Field
	// Resume is empty in an export.
	Resume string
}

// Message is an entry of a conversation, with all its text printable.
type Message struct {
	Kind, Text string
	// Anchor is the id that a link to the message names.
	Anchor          string
	Time            time.Time
	Rewound, Failed bool
	// Open unfolds it.
	Open bool

	// A tool call has these.
	Tool, Argument string
	Diff           []render.DiffLine
	Inputs         []render.Field
	Result         *Message
	// Subagent and Whole are links to the conversation that a call began, and to a text that was clipped.
	Subagent, Whole string
	Image           template.URL
}

// Describe makes a message of an entry whose text is printable. With details, it adds a call's input, which goes through clean.
func Describe(e sessions.Message, argument string, details bool, clean func(key, text string) string) Message {
	m := Message{Kind: e.Kind.String(), Text: e.Text, Time: e.Time, Failed: e.Failed}
	switch e.Kind {
	case sessions.Image:
		m.Text = render.Line(e.Name)
	case sessions.ToolCall:
		m.Tool, m.Argument = render.Line(e.Name), argument
		if edits := slices.Clone(e.Call.Edits); details && edits != nil {
			for i, edit := range edits {
				edits[i] = sessions.Edit{Old: clean("", edit.Old), New: clean("", edit.New)}
			}
			m.Diff = render.Diff(edits)
		} else if details {
			e.Call.Input.Texts(func(key, text string) {
				m.Inputs = append(m.Inputs, render.Field{Name: render.Line(key), Value: clean(key, text)})
			})
		}
	}
	return m
}

// IsPicture reports whether a media type is one that a browser can only draw. SVG could hold a script.
func IsPicture(mediaType string) bool {
	return mediaType == "image/png" || mediaType == "image/jpeg" || mediaType == "image/gif" || mediaType == "image/webp"
}
