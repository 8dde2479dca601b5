//go:build browser

package web

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"ccs/internal/app"
	"ccs/internal/export"
	. "ccs/internal/fixture"
)

// These are looked up before the tests start, since each sets an environment of its own.
var (
	chromium, _ = exec.LookPath("chromium")
	tempDir     = os.TempDir()
)

// stopChromium ends the Chromium that the tests share, if one was started.
var stopChromium = func() {}

func TestMain(m *testing.M) {
	m.Run()
	stopChromium()
}

// sharedChromium starts one Chromium for all tests, since that takes longer than most of them do.
// It has a home of its own, which outlives those of the tests.
var sharedChromium = sync.OnceValues(func() (context.Context, error) {
	home, err := os.MkdirTemp(tempDir, "chromium")
	if err != nil {
		return nil, err
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(chromium),
		chromedp.NoSandbox,
		chromedp.UserDataDir(filepath.Join(home, "profile")),
		chromedp.Env("PATH=/usr/bin:/bin", "HOME="+home, "TMPDIR="+home, "XDG_CONFIG_HOME="+home, "XDG_CACHE_HOME="+home),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"),
	)
	allocator, stopProcess := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, stop := chromedp.NewContext(allocator)
	stopChromium = func() {
		stop()
		stopProcess()
		_ = os.RemoveAll(home)
	}
	return ctx, chromedp.Do(ctx)
})

// newTab opens an empty tab, which is closed when the test ends.
func newTab(t *testing.T) context.Context {
	shared, err := sharedChromium()
	Must(t, err)
	tab, closeTab := chromedp.NewContext(shared)
	t.Cleanup(closeTab)
	return tab
}

// browser is a tab of a headless Chromium that has logged in to a site.
type browser struct {
	*site
	ctx context.Context
}

// browse starts a site, and opens it in a new tab. It fails the test if a page ever fetches from the other server,
// which the hostile text names.
func browse(t *testing.T) *browser {
	if chromium == "" {
		t.Skip("chromium is not installed")
	}
	elsewhere := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { t.Error("a page fetched", r.URL) }))
	t.Cleanup(elsewhere.Close)
	b := &browser{site: startSite(t, elsewhere.URL+"/leak")}
	b.ctx = newTab(t)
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
