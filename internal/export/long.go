package export

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"html"
	"io"
	"strings"

	"ccs/internal/redact"
	"ccs/internal/render"
	"ccs/internal/text"
	"ccs/sessions"
)

// A text of megabytes is cleaned and written a piece at a time, since each step would otherwise copy all of it.
// In Markdown and HTML its message shows only the start, and all of it follows as plain text.

func isLong(content string) bool { return len(content) > redact.PieceBytes }

// longText is a text as it is in the transcript.
type longText struct {
	// label says what it is, and key is as for cleanValue.
	label, key string
	content    string
}

// cleanStart is cleanValue for a text of which only the start is shown.
func (x *exporter) cleanStart(key, content string) string {
	for piece := range redact.Pieces(content) {
		return x.cleanValue(key, piece)
	}
	return ""
}

// writePieces cleans a text, and writes it with a format's escapes.
func (x *exporter) writePieces(long longText, escape func(string) string) error {
	for piece := range redact.Pieces(long.content) {
		if _, err := io.WriteString(x.w, escape(x.cleanValue(long.key, piece))); err != nil {
			return err
		}
	}
	return nil
}

// longTexts lists what a message shows only the start of, or leaves out for its length.
func (x *exporter) longTexts(m message) (texts []longText) {
	switch {
	case m.long != "":
		texts = append(texts, longText{label: "The whole text", content: m.long})
	case m.hasLongInput && x.Full:
		m.Call.Input.Fields(func(field sessions.InputField) {
			texts = append(texts, longText{label: render.Line(field.Name), key: field.Key, content: field.Value})
		})
	case m.hasLongInput && m.Call.Action == sessions.RunsCommand:
		texts = append(texts, longText{label: "The whole command", content: m.Call.Argument})
	}
	if m.result != nil && m.result.long != "" {
		texts = append(texts, longText{label: "The whole output", content: m.result.long})
	}
	return texts
}

func (d *markdownDocument) writeLong(long longText) {
	longestRun := 0
	for piece := range redact.Pieces(long.content) {
		longestRun = max(longestRun, longestBacktickRun(text.Printable(piece)))
	}
	fence := strings.Repeat("`", max(3, 2*longestRun+1)) // Two pieces can share a run.
	d.block(literal(long.label), ":")
	d.block(fence)
	if d.err == nil {
		d.err = d.writePieces(long, func(piece string) string { return piece })
	}
	d.write("\n", fence, "\n")
}

func (d *htmlDocument) writeLong(long longText) error {
	opening := `<details class="message"><summary>` + html.EscapeString(long.label) + `</summary><pre tabindex="0">`
	if _, err := io.WriteString(d.w, opening); err != nil {
		return err
	}
	if err := d.writePieces(long, html.EscapeString); err != nil {
		return err
	}
	_, err := io.WriteString(d.w, "</pre></details>\n")
	return err
}

// gaps stands in for the long texts of a JSON value while it is encoded.
type gaps struct {
	mark  string
	texts []longText
}

// leave returns what stands for a text. Texts must be left in the order in which they are encoded.
func (g *gaps) leave(key, content string) string {
	if g.mark == "" {
		g.mark = rand.Text()
	}
	g.texts = append(g.texts, longText{key: key, content: content})
	return g.mark
}

// encodeWithGaps is encode, and writes each long text in its place.
func (d *jsonDocument) encodeWithGaps(before string, value any, left gaps) error {
	if left.texts == nil {
		return d.encode(before, value)
	}
	rest := before + encodeJSON(value)
	for _, long := range left.texts {
		var start string
		start, rest, _ = strings.Cut(rest, left.mark)
		if _, err := io.WriteString(d.w, start); err != nil {
			return err
		}
		if err := d.writePieces(long, escapeForJSON); err != nil {
			return err
		}
	}
	_, err := io.WriteString(d.w, rest)
	return err
}

func encodeJSON(value any) string {
	var encoded bytes.Buffer
	_ = newEncoder(&encoded).Encode(value) // It is a text or a message, and a buffer cannot fail.
	return text.View(encoded.Bytes())
}

func escapeForJSON(piece string) string {
	return strings.TrimSuffix(encodeJSON(piece)[1:], "\"\n")
}

func newEncoder(w io.Writer) *json.Encoder {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder
}
