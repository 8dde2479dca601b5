//go:build linux

package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// site is `ccs ui`, and a browser that has been let in.
type site struct {
	client *http.Client
	base   string
	pid    int
	// session and dir are the newest session's page and directory.
	session, dir string
}

func (b *bench) serve(data string) (s site, stop func()) {
	newest := gjson.ParseBytes(must(b.prepare(b.ccs, "--claude-dir", data, "list", "--json").Output())).Get("0")
	cmd := b.prepare(b.ccs, "--claude-dir", data, "ui", "--port", "0", "--no-open")
	output := must(cmd.StdoutPipe())
	check(cmd.Start())
	address := strings.TrimSpace(must(bufio.NewReader(output).ReadString('\n')))
	base, token, _ := strings.Cut(address, "/?")
	s = site{&http.Client{Jar: must(cookiejar.New(nil))}, base, cmd.Process.Pid, "/session/" + filepath.Base(filepath.Dir(newest.Get("path").Str)) + "/" + newest.Get("id").Str, newest.Get("dir").Str}
	s.page("/?" + token)()
	return s, func() { check(errors.Join(cmd.Process.Signal(os.Interrupt), cmd.Wait())) }
}

// page times a request until its last byte.
func (s site) page(path string) work {
	return func() sample {
		started := time.Now()
		response := must(s.client.Get(s.base + path)) //nolint:bodyclose // It is closed on the next line but one.
		must(io.Copy(io.Discard, response.Body))
		if check(response.Body.Close()); response.StatusCode != http.StatusOK {
			panic(path + ": " + response.Status)
		}
		wall := time.Since(started)
		var peak int64
		must(fmt.Sscan(regexp.MustCompile(`VmHWM:(.*)`).FindStringSubmatch(string(must(os.ReadFile(fmt.Sprintf("/proc/%d/status", s.pid)))))[1], &peak))
		return sample{wall, peak << 10}
	}
}

func (b *bench) web() {
	data := b.corpus(b.sessions)
	b.run(data, "index")()
	s, stop := b.serve(data)
	for _, page := range [][]string{
		{"projects", "/", "--json"}, {"sessions", "/sessions", "list"}, {"a session", s.session, "show", "0"},
		{"search", "/search?q=error", "search", "error"}, {"a project", "/project?dir=" + url.QueryEscape(s.dir), "stats", "--project", s.dir},
	} {
		b.row("Page: "+page[0], s.page(page[1]), baseline{page[2], b.run(data, page[2:]...)}, 2)
	}
	stop()

	data = b.oneGigabyte()
	b.run(data, "show", "0")()
	s, stop = b.serve(data)
	defer stop()
	for _, page := range [][2]string{{"start", ""}, {"end", "?before=9999999999"}} {
		b.row("Page: "+page[0]+" of 1 GB", s.page(s.session+page[1]), baseline{"show", b.run(data, "show", "0")}, 2)
	}
}

func (b *bench) syncing() {
	data, folder := b.corpus(b.sessions), filepath.Join(b.root, "remote")
	defer without(data, "ccs/archive", "ccs/sync", "ccs/config.toml")()
	defer without(folder, "")()
	listing := baseline{"rclone lsf -R", b.command("rclone", "lsf", "-R", folder)}
	for _, remote := range [][2]string{{"a folder", folder}, {"rclone", ":local:" + folder}} {
		b.run(data, "sync", remote[1], "--yes")()
		time.Sleep(3 * time.Second) // Until the folder has settled, its files are checked one by one.
		b.row("`ccs sync` with nothing to do, "+remote[0], b.run(data, "sync", remote[1]), listing, 2)
	}
}
