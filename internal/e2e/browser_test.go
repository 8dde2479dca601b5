//go:build e2e

package e2e

import (
	"html"
	"io"
	"net/http"
	"net/http/cookiejar"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	. "ccs/internal/fixture"
	"ccs/internal/mockapi"
	"ccs/internal/shell"
)

// pageReader reads the pages of a `ccs ui` that has admitted it.
type pageReader struct {
	*user
	client *http.Client
	base   string
}

// openPages runs `ccs ui` with a stand-in for the system's opener, and goes to the address which that is given.
func (u *user) openPages() *pageReader {
	record := filepath.Join(u.Root, "opened")
	for _, opener := range []string{"xdg-open", "open"} {
		Must(u.t, os.WriteFile(filepath.Join(u.Dir("bin"), opener), []byte("#!/bin/sh\necho \"$@\" >"+shell.Quote(record)+"\n"), 0o700))
	}
	started := decode[struct{ PID int }](u.t, u.ccs("ui", "--background", "--port", "0", "--idle", "2m", "--json"))
	server, err := os.FindProcess(started.PID)
	Must(u.t, err)
	u.t.Cleanup(func() { _ = server.Kill() })
	u.eventually("the opener", func() bool { return u.Has(record) && u.Read(record) != "" })

	jar, err := cookiejar.New(nil)
	Must(u.t, err)
	base, query, _ := strings.Cut(strings.TrimSpace(u.Read(record)), "/?")
	pages := &pageReader{user: u, client: &http.Client{Jar: jar}, base: base}
	pages.get("/?" + query)
	return pages
}

func (p *pageReader) get(path string) string {
	request, err := http.NewRequestWithContext(p.t.Context(), http.MethodGet, p.base+path, nil)
	Must(p.t, err)
	response, err := p.client.Do(request)
	Must(p.t, err)
	defer response.Body.Close()
	Equal(p.t, response.StatusCode, http.StatusOK)
	page, err := io.ReadAll(response.Body)
	Must(p.t, err)
	return string(page)
}

// resumeCommand is what the copy button on a session's page puts on the clipboard.
func (p *pageReader) resumeCommand(id string) string {
	path := regexp.MustCompile(`/session/[^/"]+/` + id).FindString(p.get("/sessions"))
	return html.UnescapeString(regexp.MustCompile(`data-copy="([^"]+)"`).FindStringSubmatch(p.get(path))[1])
}

func TestTheCopiedCommandResumes(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	plain := u.ask(u.Dir("it's an app"), "about quinces")
	homeless := u.ask(u.Dir("gone"), "about damsons")
	Must(t, os.RemoveAll(u.Dir("gone")))
	archived := u.ask(u.Dir("old"), "about medlars")
	u.ccs("save", archived)
	u.Sweep(archived)
	pages := u.openPages()

	for id, topic := range map[string]string{plain: "quinces", archived: "medlars"} {
		client := u.terminal(u.Root, pages.resumeCommand(id)).ready().say("more " + topic)
		Contains(t, u.awaitRequest("more "+topic), "about "+topic)
		// While it runs, its command does not open a second client unasked.
		u.terminal(u.Root, pages.resumeCommand(id)).await("already running")
		client.exit()
	}

	elsewhere := u.Dir("elsewhere")
	u.terminal(elsewhere, pages.resumeCommand(homeless)).await("to which directory?").enter(".").ready().say("more damsons").exit()
	Contains(t, u.awaitRequest("more damsons"), "about damsons")
	Contains(t, pages.resumeCommand(homeless), "cd "+elsewhere+" && claude --resume")
}

func TestTheCopiedCommandJoinsABackgroundSession(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	t.Cleanup(func() { _, _ = u.try(u.Root, "claude", "daemon", "stop", "--any") })
	u.api.On("make marmalade", mockapi.Say("It is setting."))
	u.run(u.Dir("app"), "claude", "--bg", "make marmalade")
	u.awaitRequest("make marmalade")
	u.eventually("the session", func() bool { return u.runningCount() == 1 })
	id := u.list()[0].ID
	u.terminal(u.Root, u.openPages().resumeCommand(id)).await("It is setting.")
	u.run(u.Root, "claude", "stop", id[:8])
}
