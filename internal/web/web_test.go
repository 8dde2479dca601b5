package web

import (
	"bytes"
	"context"
	"encoding/base64"
	"fmt"
	"image"
	"image/png"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"ccs/demo"
	"ccs/internal/app"
	. "ccs/internal/fixture"
)

// site is a running server on the demo's sessions, a long one and a hostile one.
type site struct {
	*World
	*Server
	t             *testing.T
	hostile, long *demo.Transcript
}

// hostileText would run a script, or fetch the address elsewhere, wherever it was taken for markup.
func hostileText(elsewhere string) string {
	const format = `"'></title></textarea></pre></code><script>window.ran=1</script>` +
		`<img src=%[1]s onerror="window.ran=1"> ![x](%[1]s) ` +
		"[click](javascript:window.ran=1) [two](JaVa&#115;cript:window.ran=1) <javascript:window.ran=1>\n\n" +
		"<iframe src=%[1]s></iframe><style>*{background:url(%[1]s)}</style>\n\n" +
		"```\"><script>window.ran=1</script>\nzeppelin\n```"
	return fmt.Sprintf(format, elsewhere)
}

// addHostileSession writes a session that has hostileText in every kind of message, in its title and in its project's README.
func addHostileSession(w *World, elsewhere string) *demo.Transcript {
	dirName := `<img src=x onerror=ran=1>&?#"`
	if runtime.GOOS == "windows" {
		dirName = "&#'"
	}
	dir := w.Dir(dirName)
	bad := hostileText(elsewhere)
	w.Write(dir+"/README.md", bad)
	var picture bytes.Buffer
	Must(w.T, png.Encode(&picture, image.NewGray(image.Rect(0, 0, 40, 30))))

	session := demo.New(100, dir, time.Now().Add(-90*time.Hour))
	session.Prompt(bad).
		Think(bad).
		Bash(bad, bad).
		Edit(bad, bad, bad, "new "+bad).
		Todos(1, bad, "2 "+bad).
		Screenshot("Look", base64.StdEncoding.EncodeToString(picture.Bytes())).
		Persisted(w.Home, "make", "the whole log").
		Agent(bad, bad, func(agent *demo.Transcript) { agent.Reply("in the subagent") }).
		Reply(bad).
		Rename(bad[:80])
	return w.Add(session)
}

// addLongSession writes a session that takes several pages.
func addLongSession(w *World) *demo.Transcript {
	session := demo.New(101, w.Dir("code/api"), time.Now().Add(-900*time.Hour))
	for turn := range 200 {
		session.Prompt(fmt.Sprint("Question ", turn, ".")).Bash("make", fmt.Sprintf("needle%dx", turn)).Reply("Done.")
	}
	return w.Add(session)
}

// startSite serves until the test ends. elsewhere is the address that the hostile session tries to fetch.
func startSite(t *testing.T, elsewhere string) *site {
	const readme = "# The API\n\nServes **orders**. See [the docs](https://example.com).\n\n" +
		"| Port | Use |\n|--:|---|\n| 80 | web |\n\n```sh\nmake run\n```\n"
	s := &site{World: New(t), t: t}
	Must(t, demo.Generate(s.Home, demo.Options{Seed: 1, Now: time.Now(), Workspace: s.Dir("code"), Stories: true}))
	s.Write(s.Dir("code/api")+"/README.md", readme)
	s.hostile = addHostileSession(s.World, elsewhere)
	s.long = addLongSession(s.World)

	a := app.New(s.Home)
	var err error
	s.Server, err = Listen(a, 0)
	Must(t, err)
	ctx, stop := context.WithCancel(context.Background())
	stopped := make(chan error)
	go func() { stopped <- s.Serve(ctx, 0) }()
	t.Cleanup(func() {
		stop()
		Must(t, <-stopped)
		a.Close()
		Equal(t, s.Has(accessFile), false)
	})
	return s
}

func sessionPath(s *demo.Transcript) string { return "/session/" + s.Place().Folder + "/" + s.ID }

// request sends a request, which edit changes first. It returns the status, and the headers and body as one text.
func (s *site) request(method, path string, edit func(*http.Request)) (int, string) {
	request, err := http.NewRequestWithContext(s.t.Context(), method, "http://"+s.host()+path, nil)
	Must(s.t, err)
	edit(request)
	response, err := new(http.Transport).RoundTrip(request)
	Must(s.t, err)
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	return response.StatusCode, fmt.Sprint(response.Header, string(body))
}

func (s *site) withCookie(r *http.Request) {
	r.AddCookie(&http.Cookie{Name: fmt.Sprint("ccs-", s.Port), Value: s.Token})
}

func TestTheListHasEmptyAndContinuedSessionsOnlyOnRequest(t *testing.T) {
	s := startSite(t, "x")
	old := s.Add(demo.New(201, "/code", time.Now()).Prompt("Plan the importer").Reply("A draft").ContinuedIn(s.long.ID))
	empty := s.Add(demo.New(202, "/code", time.Now()).BuiltInCommand("exit", "Bye"))
	_, usual := s.request("GET", "/sessions", s.withCookie)
	_, all := s.request("GET", "/sessions?all=1", s.withCookie)
	for _, hidden := range []*demo.Transcript{old, empty} {
		Lacks(t, usual, hidden.ID)
		Contains(t, all, hidden.ID)
	}
	Contains(t, usual, "Show 2 empty or continued sessions")
	_, page := s.request("GET", sessionPath(old), s.withCookie)
	Contains(t, page, "<dt>Went on as</dt><dd>"+s.long.ID)
}

func TestOnlyThisUsersBrowserGetsIn(t *testing.T) {
	s := startSite(t, "x")
	before := s.Tree().Without("/ccs")
	ticket := strings.TrimPrefix(s.OneTimeURL(), "http://"+s.host())
	stranger := func(*http.Request) {}
	otherHost := func(r *http.Request) {
		s.withCookie(r)
		r.Host = fmt.Sprint("rebound.example:", s.Port)
	}
	for _, test := range []struct {
		method, path string
		edit         func(*http.Request)
		status       int
	}{
		{method: "GET", path: "/", edit: stranger, status: 401},
		{method: "GET", path: "/search?q=a&token=wrong", edit: stranger, status: 401},
		{method: "GET", path: "/?token=" + s.Token, edit: stranger, status: 303},
		{method: "GET", path: ticket, edit: stranger, status: 303},
		{method: "GET", path: ticket, edit: stranger, status: 401}, // A ticket works only once.
		{method: "GET", path: "/", edit: s.withCookie, status: 200},
		{method: "POST", path: "/", edit: s.withCookie, status: 405},
		{method: "GET", path: "/", edit: otherHost, status: 403},
		{method: "GET", path: "/project?dir=" + url.QueryEscape(s.Root), edit: s.withCookie, status: 404},
		{method: "GET", path: "/assets/..%2fpages.go", edit: s.withCookie, status: 404},
		{method: "GET", path: sessionPath(s.hostile) + "?agent=../../../.claude.json", edit: s.withCookie, status: 404},
		{method: "GET", path: "/session/x/0", edit: s.withCookie, status: 404},
		{method: "GET", path: sessionPath(s.long) + "?at=99999999999999999999&page=-1", edit: s.withCookie, status: 200},
		{method: "GET", path: sessionPath(s.long) + "/image?at=3", edit: s.withCookie, status: 404},
	} {
		status, text := s.request(test.method, test.path, test.edit)
		Equal(t, fmt.Sprint(test.path, " ", status), fmt.Sprint(test.path, " ", test.status))
		Contains(t, text, "default-src 'none'")
	}
	Equal(t, s.Tree().Without("/ccs").Diff(before), "")

	found, running := Running(t.Context(), s.Home)
	Equal(t, running && found == s.Access, true)
	_, err := Listen(s.app, s.Port)
	Fails(t, err, "is in use", "--port")
}

func TestAReadmeThatIsALinkIsNotFollowed(t *testing.T) {
	s := startSite(t, "x")
	s.Write(s.Root+"/secret", "the secret")
	Must(t, os.Remove(filepath.Join(s.Dir("code/infra"), "README.md")))
	Symlink(t, s.Root+"/secret", filepath.Join(s.Dir("code/infra"), "README.md"))
	status, text := s.request("GET", "/project?dir="+url.QueryEscape(s.Dir("code/infra")), s.withCookie)
	Equal(t, status, 200)
	Lacks(t, text, "the secret")
}
