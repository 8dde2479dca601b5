//go:build linux

package main

import (
	"bufio"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// site is a running `ccs ui`, with a client that has logged in to it.
type site struct {
	server  *exec.Cmd
	client  *http.Client
	baseURL string
}

func (b *bench) startSite(data string) site {
	server := b.ccsCommand(data, "ui", "--port", "0", "--no-open")
	output := must(server.StdoutPipe())
	check(server.Start())
	firstLine := must(bufio.NewReader(output).ReadString('\n'))
	baseURL, tokenQuery, _ := strings.Cut(strings.TrimSpace(firstLine), "/?")

	s := site{server: server, client: &http.Client{Jar: must(cookiejar.New(nil))}, baseURL: baseURL}
	s.fetch("/?" + tokenQuery) // This sets the cookie that the other pages need.
	return s
}

func (s site) stop() {
	check(s.server.Process.Signal(os.Interrupt))
	check(s.server.Wait())
}

// fetch reads a page to its last byte.
func (s site) fetch(path string) {
	response, err := s.client.Get(s.baseURL + path)
	check(err)
	defer response.Body.Close()
	must(io.Copy(io.Discard, response.Body))
	if response.StatusCode != http.StatusOK {
		panic(path + ": " + response.Status)
	}
}

func (s site) measurePage(path string) measurement {
	return func() sample {
		started := time.Now()
		s.fetch(path)
		wall := time.Since(started)
		return sample{wall: wall, memory: peakMemorySoFar(s.server)}
	}
}

// sessionPage returns the path of a session's page.
func sessionPage(s listedSession) string {
	folder := filepath.Base(filepath.Dir(s.Path))
	return "/session/" + folder + "/" + s.ID
}

// webRows compares each page with the command that gives the same information.
func (b *bench) webRows() {
	b.corpusPageRows()
	b.hugeSessionPageRows()
}

func (b *bench) corpusPageRows() {
	data := b.mainCorpus()
	b.runCCS(data, "index")
	newest := b.newestSession(data)
	s := b.startSite(data)
	defer s.stop()
	b.timeRow("Page: projects", s.measurePage("/"), b.ccsBaseline(data, "--json"), 2)
	b.timeRow("Page: sessions", s.measurePage("/sessions"), b.ccsBaseline(data, "list"), 2)
	b.timeRow("Page: a session", s.measurePage(sessionPage(newest)), b.ccsBaseline(data, "show", "0"), 2)
	b.timeRow("Page: search", s.measurePage("/search?q=error"), b.ccsBaseline(data, "search", "error"), 2)
	projectPage := "/project?dir=" + url.QueryEscape(newest.Dir)
	b.timeRow("Page: a project", s.measurePage(projectPage), b.ccsBaseline(data, "stats", "--project", newest.Dir), 2)
}

func (b *bench) hugeSessionPageRows() {
	data := b.oneGigabyte()
	b.runCCS(data, "show", "0")
	page := sessionPage(b.newestSession(data))
	s := b.startSite(data)
	defer s.stop()
	show := b.ccsBaseline(data, "show", "0")
	b.timeRow("Page: start of 1 GB", s.measurePage(page), show, 2)
	b.timeRow("Page: end of 1 GB", s.measurePage(page+"?before=9999999999"), show, 2)
}
