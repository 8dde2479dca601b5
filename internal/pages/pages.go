// Package pages has the HTML that the web view and the HTML export share: templates, styles, and Markdown made safe.
package pages

import (
	"embed"
	"html/template"
	"io"
	"net/url"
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
	functions := template.FuncMap{
		"ago":        func(at time.Time) string { return render.Ago(at, time.Now()) },
		"badges":     render.BasicTheme().Badges,
		"compact":    render.Compact,
		"count":      render.Count[int],
		"date":       render.Date,
		"duration":   render.Duration,
		"line":       render.Line,
		"markdown":   Markdown,
		"number":     render.Number[int],
		"path":       render.Path,
		"projectURL": ProjectURL,
		"sessionURL": SessionURL,
	}
	return template.Must(template.New("").Funcs(functions).ParseFS(sources, "templates/*.html"))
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
