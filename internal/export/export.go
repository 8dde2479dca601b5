// Package export renders a session as a stream, with its secrets masked.
package export

import (
	"context"
	"fmt"
	"io"
	"path"
	"strings"
	"unicode"

	"ccs/internal/redact"
	"ccs/internal/render"
	"ccs/internal/text"
	"ccs/sessions"
	"ccs/sessions/claude"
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
	// OnlySummary leaves the conversation out.
	OnlySummary bool
	// Masker counts what it masks. Nil keeps secrets.
	Masker *redact.Masker
}

// document is a format's way of writing the parts of an export. Its first error sticks.
type document interface {
	begin() error
	message(message) error
	subagent(name string) error
	end() error
}

// message is an entry that is ready to be written: printable, and masked.
type message struct {
	sessions.Message
	// turn counts from 1, and argument is what a folded tool call shows.
	turn     int
	argument string
	rewound  bool
}

// exporter is one export under way.
type exporter struct {
	Options
	w       io.Writer
	home    claude.Home
	session *sessions.Session
	summary sessions.Summary
}

// Write exports a session. It holds one line of the transcript in memory at a time.
func Write(ctx context.Context, w io.Writer, home claude.Home, s *sessions.Session, summary sessions.Summary, o Options) error {
	masked := *s
	masked.Title = o.Masker.Mask(s.Title)
	x := &exporter{o, w, home, &masked, summary.Map(o.Masker.Mask)}
	var doc document = &markdownDocument{exporter: x}
	switch o.Format {
	case JSON:
		doc = &jsonDocument{exporter: x}
	case HTML:
		doc = &htmlDocument{exporter: x}
	}
	if err := doc.begin(); err != nil {
		return err
	}
	if o.OnlySummary || s.Origin == sessions.SummaryOnly {
		return doc.end()
	}
	if err := x.conversation(ctx, doc, ""); err != nil {
		return err
	}
	for _, agent := range s.Subagents() {
		if !o.Full {
			break
		}
		if err := doc.subagent(render.Line(strings.TrimSuffix(path.Base(agent), path.Ext(agent)))); err != nil {
			return err
		}
		if err := x.conversation(ctx, doc, agent); err != nil {
			return err
		}
	}
	return doc.end()
}

func (x *exporter) conversation(ctx context.Context, doc document, file string) error {
	f, err := x.session.OpenFile(file)
	if err != nil {
		return err
	}
	defer f.Close()
	var rewinds sessions.Rewinds
	turn := 0
	return f.Messages(0, f.Size(), sessions.ReadOptions{OnlyText: !x.Full}, func(e sessions.Message) error {
		if e.StartsTurn {
			turn++
		}
		detail := e.Kind == sessions.ToolResult || e.Kind == sessions.Thinking || e.Kind == sessions.CommandOutput || e.FromSubagent
		if detail && !x.Full || ctx.Err() != nil {
			return ctx.Err()
		}
		m := message{Message: e, turn: turn, rewound: rewinds.At(e)}
		if m.Name = render.Line(e.Name); e.Kind != sessions.Image {
			m.Text = x.clean(x.session.Output(e))
		}
		if e.Kind == sessions.ToolCall {
			uncounted := x.Masker
			if x.Full && uncounted != nil {
				uncounted = &redact.Masker{} // The whole input follows, and counts.
			}
			m.argument = render.Argument(uncounted.Mask(text.Printable(e.Call.Argument)), x.session.Dir)
		}
		return doc.message(m)
	})
}

// clean masks last, since an escape sequence could be hiding a secret's shape.
func (x *exporter) clean(content string) string { return x.Masker.Mask(text.Printable(content)) }

func (x *exporter) cleanValue(key, content string) string {
	return x.Masker.MaskValue(key, text.Printable(content))
}

// FileName names a session's export after its title, with no secret in it.
func FileName(s *sessions.Session, format Format) string {
	words := strings.FieldsFunc(strings.ToLower(new(redact.Masker).Mask(s.Title)), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) })
	name := []rune(strings.Join(words, "-"))
	return strings.TrimLeft(strings.TrimRight(string(name[:min(len(name), 48)]), "-")+"-"+render.Line(s.ShortID())+"."+string(format), "-")
}
