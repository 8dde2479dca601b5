//go:build browser

package web

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	. "ccs/internal/fixture"
	"ccs/internal/launch"
	"ccs/internal/shell"
)

func TestAnotherSiteCanLinkButNotLook(t *testing.T) {
	b := browse(t)
	base := "http://" + b.host()
	target := base + sessionPath(b.long)
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `<!doctype html><a href="%[1]s">the session</a><iframe src="%[1]s"></iframe>
			<img src="%[2]s/assets/icon.svg"><script src="%[2]s/assets/site.js"></script>`, target, base)
	}))
	t.Cleanup(other.Close)

	// To a browser, another port is the same site, and another name is not.
	for _, address := range []string{other.URL, strings.Replace(other.URL, "127.0.0.1", "localhost", 1)} {
		b.do(chromedp.Navigate(address))
		b.until(`document.images[0].naturalWidth == 0 && typeof findAll == "undefined"`)
		for _, mode := range []string{"cors", "no-cors"} {
			b.run(fmt.Sprintf(`window.outcome = "", fetch(%q, {mode: %q, credentials: "include"})
				.then(() => outcome = "answered", () => outcome = "refused")`, target, mode))
			b.until(`outcome == "refused"`)
		}
		b.follow("the session").sees("Question 0.")
	}

	// The answer is the same whether or not the page exists, and is given before any work is done.
	for _, path := range []string{sessionPath(b.long), "/session/no/such", "/search?q=Question", "/last-change", "/proof"} {
		for _, destination := range []string{"iframe", "object", "image", "empty"} {
			status, text := b.request("GET", path, func(r *http.Request) {
				b.withCookie(r)
				r.Header.Set("Sec-Fetch-Site", "same-site")
				r.Header.Set("Sec-Fetch-Mode", "navigate")
				r.Header.Set("Sec-Fetch-Dest", destination)
			})
			Equal(t, status, http.StatusForbidden)
			Contains(t, text, "Other sites can only link", "frame-ancestors 'none'", "Cross-Origin-Opener-Policy:[same-origin]")
		}
	}
}

func TestTheSystemsOpenerGetsAnAddressThatAdmitsTheBrowser(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the stand-in is a shell script")
	}
	b := browse(t)
	t.Setenv("BROWSER", "")
	record := filepath.Join(b.Root, "opened")
	for _, opener := range []string{"xdg-open", "open"} {
		Must(t, os.WriteFile(filepath.Join(b.Dir("bin"), opener), []byte("#!/bin/sh\necho \"$@\" >"+shell.Quote(record)+"\n"), 0o700))
	}
	server, _, _ := b.serveAgain(0, 0)
	Must(t, launch.Browse(server.OneTimeURL()))
	var opened []byte
	for try := 0; len(opened) == 0 && try < 1000; try++ {
		time.Sleep(10 * time.Millisecond)
		opened, _ = os.ReadFile(record)
	}
	Lacks(t, string(opened), server.Token)
	b.do(chromedp.Navigate(strings.TrimSpace(string(opened)))).sees("storefront")
}
