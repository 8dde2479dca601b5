package export_test

import (
	"encoding/json"
	"html"
	"strings"
	"testing"

	"ccs/internal/app"
	"ccs/internal/export"
	. "ccs/internal/fixture"
	"ccs/internal/redact"
)

func TestATextOfMegabytesIsWrittenWholeAndMasked(t *testing.T) {
	line := "<b> & \"````\" " + strings.Repeat("é", 500)
	body := strings.Repeat(line+"\n", redact.PieceBytes/len(line)+100)
	long := "Start\r\n" + body + "with " + secret + " at the end"
	want := "Start\n" + body + "with [REDACTED] at the end"
	w := New(t)
	s := w.Add(w.Session("/code").Prompt("Go").Reply(long).Bash(long, long).Reply("Done").Title("Long"))
	a := app.New(w.Home)
	defer a.Close()
	written := func(options export.Options) string {
		var out strings.Builder
		request := app.ExportRequest{Options: options, Stream: &out}
		_, err := a.Export(t.Context(), app.Caller{}, []string{s.ID}, request, app.ChangeOptions{})
		Must(t, err)
		Equal(t, strings.Contains(out.String(), "Zq8x"), false)
		return out.String()
	}
	Equal(t, strings.Count(written(export.Options{Format: export.Markdown}), "`````\n"+want+"\n`````"), 2)
	Equal(t, strings.Count(written(export.Options{Format: export.HTML, Full: true}), html.EscapeString(want)), 3)

	var decoded struct {
		Messages []struct {
			Text  string
			Input struct{ Command string }
		}
	}
	Must(t, json.Unmarshal([]byte(written(export.Options{Format: export.JSON, Full: true})), &decoded))
	for _, got := range []string{decoded.Messages[1].Text, decoded.Messages[2].Input.Command, decoded.Messages[3].Text} {
		Equal(t, got == want, true)
	}
}
