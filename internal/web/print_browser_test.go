//go:build browser

package web

import (
	"bytes"
	"fmt"
	"image/color"
	"image/png"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	. "ccs/internal/fixture"
)

var (
	pdftotext, _ = exec.LookPath("pdftotext")
	pdftoppm, _  = exec.LookPath("pdftoppm")
)

// With CCS_SCREENSHOTS set to a folder, this test also leaves its PDFs there.
func TestAnExportPrintsWholeInBlackOnWhite(t *testing.T) {
	if pdftotext == "" || pdftoppm == "" {
		t.Skip("poppler is not installed")
	}
	var words []string
	// numbered makes words that must all be printed.
	numbered := func(stem string, count int) []string {
		for i := range count {
			words = append(words, fmt.Sprintf("%s%dx", stem, i))
		}
		return words[len(words)-count:]
	}
	lines := func(stem string, count int) string { return strings.Join(numbered(stem, count), "\n") }
	b := browse(t)
	table := "|" + strings.Join(numbered("cell", 9), "|") + "|\n" + strings.Repeat("|-", 9) + "|"
	_, export := b.pageAndExport(b.Session(b.Dir("printed")).
		Prompt(lines("typed", 3)).
		Todos(0, numbered("task", 30)...).
		Edit("a.go", "", lines("old", 40), lines("new", 40)).
		Bash("echo "+strings.Join(numbered("argument", 40), " "), lines("output", 60)).
		Reply("```go\n" + lines("code", 80) + "\n```\n\n" + table))

	check := func(t *testing.T, name string, pdf []byte) {
		if dir := os.Getenv("CCS_SCREENSHOTS"); dir != "" {
			b.Write(filepath.Join(dir, name), string(pdf))
		}
		printed := strings.Join(strings.Fields(string(convertPDF(t, pdf, pdftotext, "-raw", "-", "-"))), "")
		Contains(t, printed, words...)
		darkest, corner := shadesOf(t, convertPDF(t, pdf, pdftoppm, "-png", "-singlefile", "-r", "120", "-"))
		Equal(t, darkest, 0)
		Equal(t, corner, 255)
	}
	t.Run("Chromium", func(t *testing.T) {
		b.useLook(look{colorScheme: "dark", width: 1280})
		b.do(chromedp.Navigate(export))
		printed, err := chromedp.Call(b.ctx, page.PrintToPDF, page.PrintToPDFParams{PrintBackground: new(true)})
		Must(t, err)
		check(t, "chromium.pdf", printed.Data)
	})
	t.Run("Firefox", func(t *testing.T) { check(t, "firefox.pdf", printInFirefox(t, export)) })
}

func convertPDF(t *testing.T, pdf []byte, program string, arguments ...string) []byte {
	command := exec.CommandContext(t.Context(), program, arguments...)
	command.Stdin = bytes.NewReader(pdf)
	output, err := command.Output()
	Must(t, err)
	return output
}

// shadesOf returns the grey of a page's darkest point, and that of a point just within its margins.
func shadesOf(t *testing.T, encoded []byte) (darkest, corner uint8) {
	picture, err := png.Decode(bytes.NewReader(encoded))
	Must(t, err)
	grey := func(x, y int) uint8 { return color.GrayModel.Convert(picture.At(x, y)).(color.Gray).Y }
	size := picture.Bounds().Size()
	darkest = 255
	for y := range size.Y {
		for x := range size.X {
			darkest = min(darkest, grey(x, y))
		}
	}
	return darkest, grey(size.X-60, 60)
}
