//go:build browser

package web

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"image"
	"image/png"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"ccs/demo"
	. "ccs/internal/fixture"
)

// pageAndExport adds a session, and returns the addresses of its page and of its export.
func (b *browser) pageAndExport(session *demo.Transcript) (page, export string) {
	b.Add(session)
	export = b.exportPage(session.ID)
	return "http://" + b.host() + sessionPath(session), export
}

func TestNoTextIsChangedOrDropped(t *testing.T) {
	const (
		prompt = "    fix __init__.py, where 2*3*4\n\tis <b>wrong</b>\n\n1. yes\n3. no\n7. `maybe`"
		reply  = "See [the code](src/a.go#L7 'the title'), [the site](https://example.org/b) and ![a chart](out/c.png).\n\n" +
			"| What | Why |\n|---|---|\n| `a || b` | either |\n| x | y | extra |\n\n2. two\n5. five\n\n[unused]: docs/d.md"
		pdf = `{"type":"document","source":{"type":"base64","media_type":"application/pdf","data":"AAAA"}}`
	)
	b := browse(t)
	session := b.Session(b.Dir("typed")).Prompt(prompt).ResultBlocks(pdf).User("["+pdf+"]", `,"isMeta":true`).Reply(reply)
	page, export := b.pageAndExport(session)
	for _, address := range []string{page, export} {
		b.do(chromedp.Navigate(address))
		b.until(fmt.Sprintf(`document.querySelector(".prompt .typed").innerText == %q`, prompt))
		b.until(`document.querySelector("#summary").innerText.includes("fix __init__.py, where 2*3*4")`)
		b.sees(`the code (src/a.go#L7 "the title")`, "the site (https://example.org/b)", "a chart (image: out/c.png)")
		b.sees("a || b\teither", "y | extra", "[unused]: docs/d.md", "Attached: document: (application/pdf)")
		b.until(`[...document.querySelectorAll(".reply li")].map(item => item.value) == "2,5"`)
		b.until(`document.querySelector(".toolCall").textContent.includes("(application/pdf)")`)
	}
}

func TestCodeIsColouredAndCopiedAlone(t *testing.T) {
	const code = "if ready {\n\treturn \"<go>\" // now\n}"
	b := browse(t)
	session := b.Session(b.Dir("coloured")).Prompt("Go").Reply("First\n```go\n"+code+"\n```\nthen").Bash("make -j2 &&\nls", "made")
	session.Edit("a.py", "", "x = 1", "return x")
	page, export := b.pageAndExport(session)
	for _, address := range []string{export, page} {
		b.do(chromedp.Navigate(address))
		b.until(`document.querySelector(".diff ins .keyword").textContent == "return"`)
		for _, look := range looks {
			b.useLook(look)
			b.until(`new Set([...document.querySelectorAll(".reply code, .reply .token")].map(e => getComputedStyle(e).color)).size == 4`)
		}
	}
	b.run(`navigator.clipboard.writeText = async text => window.copied = text`)
	b.do(chromedp.Click(".reply .copy")).until(fmt.Sprintf("copied == %q", code))
	b.run(`document.querySelector(".toolCall .copy").click()`).until(`copied == "make -j2 &&\nls"`)

	b.do(chromedp.Navigate(export), chromedp.Click(".reply code")).until(fmt.Sprintf("getSelection().toString().trim() == %q", code))
}

func TestAnImageEnlarges(t *testing.T) {
	const width = `document.images[0].width`
	var picture bytes.Buffer
	Must(t, png.Encode(&picture, image.NewGray(image.Rect(0, 0, 1200, 800))))
	b := browse(t)
	page, export := b.pageAndExport(b.Session(b.Dir("pictured")).Screenshot("Look", base64.StdEncoding.EncodeToString(picture.Bytes())))
	for _, address := range []string{page, export} {
		b.do(chromedp.Navigate(address)).run(`document.images[0].scrollIntoView()`)
		b.until(`document.images[0].naturalWidth && ` + width + " < 800")
		b.do(chromedp.Click(".picture img")).until(width + " == 1200")
		b.do(chromedp.Click(".picture img")).until(width + " < 800")
	}
	b.do(chromedp.Navigate(page), chromedp.Click(".picture img")).until(width + " == 1200")
	b.press(kb.Escape).until(width + " < 800")
}
