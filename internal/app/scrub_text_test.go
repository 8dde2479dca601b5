package app_test

import (
	"testing"

	"ccs/internal/app"
	. "ccs/internal/fixture"
)

func TestTextToScrubIsTakenAsPeoplePipeIt(t *testing.T) {
	w := New(t)
	w.Add(w.Session(w.Dir("a")).Prompt("Use the first half\nand the second, please"))
	a := app.New(w.Home)
	defer a.Close()
	for _, typed := range []string{"first half\nand the second\n", "\ufefffirst half\r\nand the second\r\n\r\n", " first half "} {
		result, err := a.Scrub(t.Context(), app.ScrubRequest{Text: typed}, app.ChangeOptions{DryRun: true})
		Must(t, err)
		Equal(t, len(result.Sessions), 1)
	}
	for typed, cause := range map[string]string{"\r\n": "no text", "half": "shorter", "f\x00i\x00r\x00s\x00": "UTF-16", "scrubbed": "marker"} {
		_, err := a.Scrub(t.Context(), app.ScrubRequest{Text: typed}, app.ChangeOptions{DryRun: true})
		Fails(t, err, cause)
	}
}
