package export_test

import (
	"os"
	"strings"
	"testing"

	"ccs/internal/app"
	"ccs/internal/export"
	. "ccs/internal/fixture"
)

var password = "Zq8x" + "_<b>&" + "Wm4k"

func TestAValueIsMaskedBeforeItIsKnownAsASecret(t *testing.T) {
	const severalSections = 3 << 20
	for _, test := range []struct {
		format  export.Format
		padding int
	}{{export.Markdown, 1}, {export.JSON, 1}, {export.HTML, 1}, {export.JSON, severalSections}} {
		w := New(t)
		s := w.Add(w.Session("/code").
			Prompt("Try "+password+" on postgres").
			Edit("a.go", "", "old line", "dial("+password+")").
			Reply(strings.Repeat("-", test.padding)).
			Bash("DB_PASS='"+password+"' POSTGRES_PASSWORD=postgres make", "done").
			Title("Trying " + password))
		a := app.New(w.Home)
		request := app.ExportRequest{Output: t.TempDir(), Options: export.Options{Format: test.format, Full: true}}
		result, err := a.Export(t.Context(), app.Caller{}, []string{s.ID}, request, app.ChangeOptions{})
		Must(t, err)
		a.Close()
		written, err := os.ReadFile(result.Paths[0])
		Must(t, err)
		Lacks(t, string(written), "Zq8x", "Wm4k")
		Contains(t, string(written), "on postgres", "dial([REDACTED])")
		Contains(t, result.Paths[0], "trying-redacted-")
	}
}
