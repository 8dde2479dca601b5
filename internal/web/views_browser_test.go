//go:build browser

package web

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"ccs/internal/app"
	. "ccs/internal/fixture"
)

// With CCS_SCREENSHOTS set to a folder, this test also leaves a picture of each view there.
func TestEveryViewInEveryLook(t *testing.T) {
	const backgroundIsDark = `(parseInt(getComputedStyle(document.body).backgroundColor.slice("rgb(".length)) < 128)`
	b := browse(t)
	story, err := b.app.Find(t.Context(), app.Caller{}, "0")
	Must(t, err)
	base := "http://" + b.host()
	api := url.QueryEscape(b.Dir("code/api"))
	projectURL := base + "/project?dir=" + api
	storyURL := base + "/session/" + story.Folder + "/" + story.ID
	for _, view := range []struct {
		name, address string
		texts         []string
	}{
		{name: "projects", address: base + "/", texts: []string{"storefront", "6 sessions"}},
		{name: "project", address: projectURL, texts: []string{"Tasks done", "Tokens by day", "Serves orders.", story.Title}},
		{name: "sessions", address: base + "/sessions", texts: []string{"Add dark mode", "tokens"}},
		{name: "project-sessions", address: base + "/sessions?dir=" + api, texts: []string{"Sessions in api"}},
		{name: "session", address: storyURL, texts: []string{"Copy the resume command", "FILES MODIFIED"}},
		{name: "search", address: base + "/search?q=test", texts: []string{"Fix the flaky websocket"}},
		{name: "missing", address: base + "/nowhere", texts: []string{"no such page"}},
		{name: "export", address: b.exportPage(story.ID), texts: []string{story.Title, "FILES MODIFIED"}},
		{name: "hostile", address: base + sessionPath(b.hostile), texts: []string{"<script>window.ran=1</script>"}},
	} {
		for _, look := range Effort(looks[1:], looks) {
			b.useLook(look)
			b.do(chromedp.Navigate(view.address)).sees(view.texts...)
			b.until(`!document.querySelector("[data-pending]") && document.documentElement.scrollWidth <= innerWidth`)
			b.until(fmt.Sprintf("%s == %t", backgroundIsDark, look.colorScheme == "dark"))
			if dir := os.Getenv("CCS_SCREENSHOTS"); dir != "" {
				b.saveScreenshot(filepath.Join(dir, view.name+"-"+look.name+".png"))
			}
		}
	}
}

func TestHostileTextStaysText(t *testing.T) {
	b := browse(t)
	// The content policy is the second defence, so the first is tested without it.
	_, err := chromedp.Call(b.ctx, page.SetBypassCSP, page.SetBypassCSPParams{Enabled: true})
	Must(t, err)
	base := "http://" + b.host()
	for _, address := range []string{
		base + "/",
		base + "/sessions",
		base + "/project?dir=" + url.QueryEscape(b.hostile.Dir),
		base + sessionPath(b.hostile),
		base + "/search?q=onerror",
		base + "/search?q=" + url.QueryEscape(hostileText("x")),
		b.exportPage(b.hostile.ID),
	} {
		b.do(chromedp.Navigate(address))
		b.until(`!document.querySelector("[data-pending]")`)
		b.run(`document.querySelectorAll("details").forEach(d => d.open = true)`)
		b.sees("<")
		b.until(`!window.ran && !document.querySelector("main script, main iframe, main style, [onerror]")`)
		b.until(`[...document.links].every(a => a.origin == location.origin || a.protocol.startsWith("http"))`)
	}

	// The one real image still shows.
	for _, address := range []string{base + sessionPath(b.hostile), b.exportPage(b.hostile.ID)} {
		b.do(chromedp.Navigate(address))
		b.run(`document.images[0].scrollIntoView()`)
		b.until(`document.images.length == 1 && document.images[0].naturalWidth == 40`)
	}

	b.open("/").press("/onerror")
	b.until(`document.querySelector("#live mark") && !window.ran && !document.querySelector("#live img")`)
}

func TestByKeyboard(t *testing.T) {
	b := browse(t)
	b.until(`location.search == ""`)
	b.press("j" + kb.Enter).sees("Recent work")
	b.press("jj" + kb.Enter).sees("Copy the resume command")
	b.run(`navigator.clipboard.writeText = async text => window.copied = text`)
	b.press("c").sees("Copied").until(`copied.includes("claude --resume")`)

	b.press("/needle150x").until(`document.querySelector("#live mark").textContent == "needle150x" && !liveResults.ariaBusy`)
	b.press(strings.Repeat(kb.ArrowDown, 2))
	// The focus stays in the results when newer ones replace them.
	b.run(`window.refreshed ??= search().then(() => window.done = true)`)
	b.until(`window.done && document.activeElement.closest("#live")`)
	b.press(kb.Enter).until(`document.querySelector(":target").innerText.includes("needle150x")`)
	b.until(`document.querySelector("#live mark")`)

	b.press("n").sees("Question 199.")
	b.press("p").sees("Question 150.")
	b.follow("First").sees("Question 0.", "Cost")
	b.follow("Last").sees("Question 199.")

	b.open(sessionPath(b.hostile)).follow("Show all of it").sees("the whole log")
	b.open("/search?q=abnormal").follow("close 1006")
	b.seesMatch("close 1006 (abnormal closure)\n")
	b.open(sessionPath(b.hostile)).follow("Read the subagent").sees("in the subagent")
}
