// Package export renders a session as a stream, with its secrets masked.
package export

import (
	"context"
	"fmt"
	"io"
	"strings"
	"unicode"

	"ccs/internal/redact"
	"ccs/internal/render"
	"ccs/sessions"
)

// Format is a kind of export, named as its file extension is.
type Format string

// The formats.
const (
	Markdown Format = "md"
	JSON     Format = "json"
	HTML     Format = "html"
	// Bundle is exact and unmasked. The package bundle writes it.
	Bundle Format = "ccsbundle"
)

// ParseFormat takes a format's name or a file's extension.
func ParseFormat(name string) (Format, error) {
	switch strings.ToLower(strings.TrimPrefix(name, ".")) {
	case "md", "markdown":
		return Markdown, nil
	case "json":
		return JSON, nil
	case "html", "htm":
		return HTML, nil
	case "bundle", "ccsbundle", "ccs", "zst":
		return Bundle, nil
	}
	return "", fmt.Errorf("%q is not a format; the formats are md, json, html and bundle", name)
}

// Options says what goes into an export.
type Options struct {
	Format Format
	// Full adds tool output, thinking and subagents.
	Full bool
	// Turns picks a part of the conversation. The facts and the summary are still those of the whole session.
	Turns sessions.TurnRange
	// NoTools leaves out tool calls, with their results and subagents.
	NoTools bool
	// OnlySummary leaves the conversation out.
	OnlySummary bool
	// Cost is what the session cost, at the user's prices.
	Cost sessions.Cost
	// Masker knows the secrets of the whole session, and counts what it masks. Nil keeps secrets.
	Masker *redact.Masker
	// Homes are shortened to ~.
	Homes Homes
}

// document is one format's way of writing the parts of an export.
type document interface {
	begin() error
	message(message) error
	// The messages between these two are a subagent's. They can nest.
	beginSubagent(subagent) error
	endSubagent() error
	end() error
}

// exporter is one export under way.
type exporter struct {
	Options
	w       io.Writer
	home    render.DataDir
	session *sessions.Session
	summary sessions.Summary
	// written has the files of the subagents that have had their place.
	written map[string]bool
}

// Write exports a session. It holds a few lines of the transcript in memory at a time.
func Write(ctx context.Context, w io.Writer, home render.DataDir, s *sessions.Session, summary sessions.Summary, options Options) error {
	x := &exporter{Options: options, w: w, home: home, summary: summary}
	masked := *s
	masked.Title = x.mask(s.Title)
	x.session = &masked
	x.summary = x.summary.Map(x.mask)
	facts := *s.Facts
	facts.Shipped = facts.Shipped.Map(x.maskUncounted) // The summary has the same texts, and has counted their secrets.
	masked.Facts = &facts
	x.written = map[string]bool{}
	doc := x.newDocument()
	if err := doc.begin(); err != nil {
		return err
	}
	if x.OnlySummary || s.Origin == sessions.SummaryOnly {
		return doc.end()
	}
	if err := x.writeConversation(ctx, doc, ""); err != nil {
		return err
	}
	// Where the transcript is gone, the subagents are the conversation.
	if x.Full || s.Origin == sessions.SideFilesOnly {
		if err := x.writeOtherSubagents(ctx, doc); err != nil {
			return err
		}
	}
	return doc.end()
}

func (x *exporter) newDocument() document {
	switch x.Format {
	case JSON:
		return &jsonDocument{exporter: x}
	case HTML:
		return &htmlDocument{exporter: x}
	}
	return &markdownDocument{exporter: x}
}

// FileName names a session's export after its title, with no secret in it that the masker knows.
func FileName(s *sessions.Session, format Format, masker *redact.Masker) string {
	const longestTitle = 48
	title := strings.ToLower(masker.MaskUncounted(s.Title))
	words := strings.FieldsFunc(title, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) })
	characters := []rune(strings.Join(words, "-"))
	stem := strings.TrimRight(string(characters[:min(len(characters), longestTitle)]), "-")
	name := stem + "-" + render.Line(s.ShortID()) + "." + string(format)
	return strings.TrimLeft(name, "-") // A title may have no words, and a leading dash would look like an option.
}
