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

// The tests' own PATH has nothing on it.
var chromium, _ = exec.LookPath("chromium")

type browser struct {
	*site
	ctx context.Context
}

// browse fails the test if a page ever reaches for the other server that the hostile text names.
func browse(t *testing.T) *browser {
	if chromium == "" {
		t.Skip("chromium is not installed")
	}
	elsewhere := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { t.Error("a page fetched", r.URL) }))
	t.Cleanup(elsewhere.Close)
	b := &browser{site: serve(t, elsewhere.URL+"/leak")}
	ctx, stop := chromedp.NewExecAllocator(context.Background(), append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(chromium), chromedp.NoSandbox, chromedp.Env("PATH=/usr/bin:/bin"), chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))...)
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

func (b *browser) until(condition string) *browser {
	b.t.Helper()
	for deadline := time.Now().Add(20 * time.Second); ; time.Sleep(20 * time.Millisecond) {
		if met, _ := chromedp.Run(b.ctx, chromedp.Evaluate[bool](`document.readyState == "complete" && Boolean(`+condition+`)`)); met {
			return b
		}
		if time.Now().After(deadline) {
			text, _ := chromedp.Run(b.ctx, chromedp.Evaluate[string]("location.href + document.body.innerText"))
			b.t.Fatalf("waited in vain for %s\n%.3000s", condition, text)
		}
	}
}

func (b *browser) sees(texts ...string) *browser {
	b.t.Helper()
	for _, text := range texts {
		b.until(fmt.Sprintf("document.body.innerText.includes(%q)", text))
	}
	return b
}

func (b *browser) follow(label string) *browser {
	b.t.Helper()
	return b.until(fmt.Sprintf(`[...document.links].find(a => a.textContent.includes(%q)).click() ?? true`, label))
}

func (b *browser) exported(id string) string {
	request := app.ExportRequest{Options: export.Options{Full: true}, Output: filepath.Join(b.t.TempDir(), "page.html")}
	_, err := b.app.Export(b.t.Context(), app.Caller{}, []string{id}, request, app.ChangeOptions{})
	Must(b.t, err)
	return "file://" + request.Output
}

// With CCS_SCREENSHOTS set to a folder, this also leaves a picture of each.
func TestEveryViewInEveryLook(t *testing.T) {
	b := browse(t)
	story, err := b.app.Find(t.Context(), app.Caller{}, "0")
	Must(t, err)
	base, api := "http://"+b.host(), url.QueryEscape(b.Dir("code/api"))
	for _, view := range [][]string{
		{"projects", base + "/", "storefront", "6 sessions"},
		{"project", base + "/project?dir=" + api, "Tasks done", "Tokens by day", "Serves orders.", story.Title},
		{"sessions", base + "/sessions", "Add dark mode", "tokens"},
		{"project-sessions", base + "/sessions?dir=" + api, "Sessions in api"},
		{"session", base + "/session/" + story.Folder + "/" + story.ID, "Copy the resume command", "FILES MODIFIED"},
		{"search", base + "/search?q=test", "Fix the flaky websocket"},
		{"missing", base + "/nowhere", "no such page"},
		{"export", b.exported(story.ID), story.Title, "FILES MODIFIED"},
		{"hostile", base + pageOf(b.hostile), "<script>window.ran=1</script>"},
	} {
		for look, width := range map[string]int64{"light": 1280, "dark": 1280, "phone": 360} {
			scheme := map[bool]string{true: "dark", false: "light"}[look == "dark"]
			_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}})
			Must(t, err)
			b.do(chromedp.EmulateViewport(width, 900), chromedp.Navigate(view[1])).sees(view[2:]...)
			b.until(`!document.querySelector("[data-pending]") && document.documentElement.scrollWidth <= innerWidth`)
			b.until(fmt.Sprintf(`(parseInt(getComputedStyle(document.body).backgroundColor.slice(4)) < 128) == %t`, look == "dark"))
			if dir := os.Getenv("CCS_SCREENSHOTS"); dir != "" {
				b.until(`document.querySelectorAll(".toolCall details:has(.diff)").forEach(d => d.open = true) ?? true`)
				picture, err := chromedp.Run(b.ctx, chromedp.FullScreenshot(100))
				Must(t, err)
				b.Write(filepath.Join(dir, view[0]+"-"+look+".png"), string(picture))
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
		base + "/", base + "/sessions", base + "/project?dir=" + url.QueryEscape(b.hostile.Dir), base + pageOf(b.hostile),
		base + "/search?q=onerror", base + "/search?q=" + url.QueryEscape(attack("x")), b.exported(b.hostile.ID),
	} {
		b.do(chromedp.Navigate(address)).until(`document.querySelectorAll("details").forEach(d => d.open = true) ?? !document.querySelector("[data-pending]")`)
		b.sees("<").until(`!window.ran && !document.querySelector("main script, main iframe, main style, [onerror]")`)
		b.until(`[...document.links].every(a => a.origin == location.origin || a.protocol.startsWith("http"))`)
	}
	for _, address := range []string{base + pageOf(b.hostile), b.exported(b.hostile.ID)} {
		b.do(chromedp.Navigate(address)).until(`document.images.length == 1 && (document.images[0].scrollIntoView() ?? document.images[0].naturalWidth == 40)`)
	}
	b.open("/").press("/onerror").until(`document.querySelector("#live mark") && !window.ran && !document.querySelector("#live img")`)
}

func TestByKeyboard(t *testing.T) {
	b := browse(t)
	b.until(`location.search == ""`).press("j" + kb.Enter).sees("Recent work").press("jj" + kb.Enter).sees("Copy the resume command")
	b.until(`navigator.clipboard.writeText = async text => window.copied = text`).press("c").sees("Copied").until(`copied.includes("claude --resume")`)

	b.press("/needle150x").until(`document.querySelector("#live mark").textContent == "needle150x" && !live.ariaBusy`).press(strings.Repeat(kb.ArrowDown, 2))
	b.until(`window.refreshed ??= search().then(() => window.done = true)`).until(`window.done && document.activeElement.closest("#live")`).press(kb.Enter)
	b.until(`document.querySelector(":target").innerText.includes("needle150x")`).until(`document.querySelector("#live mark")`)
	b.press("n").sees("Question 199.").press("p").sees("Question 150.").follow("First").sees("Question 0.", "Cost").follow("Last").sees("Question 199.")

	b.open(pageOf(b.hostile)).follow("Show all of it").sees("the whole log")
	b.open("/search?q=abnormal").follow("close 1006").until(`location.search.startsWith("?whole=")`).sees("close 1006 (abnormal closure)\n")
	b.open(pageOf(b.hostile)).follow("Read the subagent").sees("in the subagent")
}
