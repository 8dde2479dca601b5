package web

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"ccs/internal/app"
	"ccs/internal/export"
	. "ccs/internal/fixture"
)

// chromium is looked up before the tests start, since they set a PATH with nothing on it.
var chromium, _ = exec.LookPath("chromium")

// browser is a headless Chromium that has logged in to a site.
type browser struct {
	*site
	ctx context.Context
}

// browse starts a site and a browser. It fails the test if a page ever fetches from the other server,
// which the hostile text names.
func browse(t *testing.T) *browser {
	if chromium == "" {
		t.Skip("chromium is not installed")
	}
	elsewhere := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { t.Error("a page fetched", r.URL) }))
	t.Cleanup(elsewhere.Close)
	b := &browser{site: startSite(t, elsewhere.URL+"/leak")}
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(chromium),
		chromedp.NoSandbox,
		chromedp.Env("PATH=/usr/bin:/bin"),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
	)
	ctx, stop := chromedp.NewExecAllocator(context.Background(), options...)
	t.Cleanup(stop)
	b.ctx, stop = chromedp.NewContext(ctx)
	t.Cleanup(stop)
	b.do(chromedp.EmulateViewport(1280, 860), chromedp.Navigate(b.OneTimeURL()))
	return b
}

func (b *browser) do(steps ...chromedp.Action[chromedp.Void]) *browser {
	b.t.Helper()
	Must(b.t, chromedp.Do(b.ctx, steps...))
	return b
}

func (b *browser) open(path string) *browser {
	return b.do(chromedp.Navigate("http://" + b.host() + path))
}

func (b *browser) press(keys string) *browser { return b.do(chromedp.KeyEvent(keys)) }

// until waits for the page to be loaded, and for a JavaScript expression to be true.
func (b *browser) until(condition string) *browser {
	b.t.Helper()
	deadline := time.Now().Add(20 * time.Second)
	for {
		met, _ := chromedp.Run(b.ctx, chromedp.Evaluate[bool](`document.readyState == "complete" && Boolean(`+condition+`)`))
		if met {
			return b
		}
		if time.Now().After(deadline) {
			text, _ := chromedp.Run(b.ctx, chromedp.Evaluate[string]("location.href + document.body.innerText"))
			b.t.Fatalf("waited in vain for %s\n%.3000s", condition, text)
		}
		time.Sleep(20 * time.Millisecond)
	}
}

// run evaluates a JavaScript expression for its effect. It tries again for as long as that throws.
func (b *browser) run(expression string) *browser {
	b.t.Helper()
	return b.until("((" + expression + "), true)")
}

func (b *browser) sees(texts ...string) *browser {
	b.t.Helper()
	for _, text := range texts {
		b.until(fmt.Sprintf("document.body.innerText.includes(%q)", text))
	}
	return b
}

// follow clicks the first link that has the label in its text.
func (b *browser) follow(label string) *browser {
	b.t.Helper()
	return b.run(fmt.Sprintf(`[...document.links].find(a => a.textContent.includes(%q)).click()`, label))
}

// exportPage exports a session as a web page, and returns the file's URL.
func (b *browser) exportPage(id string) string {
	request := app.ExportRequest{Options: export.Options{Full: true}, Output: filepath.Join(b.t.TempDir(), "page.html")}
	_, err := b.app.Export(b.t.Context(), app.Caller{}, []string{id}, request, app.ChangeOptions{})
	Must(b.t, err)
	return "file://" + request.Output
}

// look is a way in which a page can be seen.
type look struct {
	name, colorScheme string
	width             int64
}

var looks = []look{
	{name: "light", colorScheme: "light", width: 1280},
	{name: "dark", colorScheme: "dark", width: 1280},
	{name: "phone", colorScheme: "light", width: 360},
}

func (b *browser) useLook(l look) {
	b.t.Helper()
	features := []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: l.colorScheme}}
	_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: features})
	Must(b.t, err)
	b.do(chromedp.EmulateViewport(l.width, 900))
}

// saveScreenshot writes a picture of the whole page, with its diffs unfolded.
func (b *browser) saveScreenshot(path string) {
	b.t.Helper()
	b.run(`document.querySelectorAll(".toolCall details:has(.diff)").forEach(d => d.open = true)`)
	picture, err := chromedp.Run(b.ctx, chromedp.FullScreenshot(100))
	Must(b.t, err)
	b.Write(path, string(picture))
}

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
		for _, look := range looks {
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
