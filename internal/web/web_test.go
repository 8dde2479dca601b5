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

// attack would run a script, or fetch from elsewhere, wherever it was taken for markup.
func attack(elsewhere string) string {
	return fmt.Sprintf(`"'></title></textarea></pre></code><script>window.ran=1</script><img src=%[1]s onerror="window.ran=1"> ![x](%[1]s) `+
		"[click](javascript:window.ran=1) [two](JaVa&#115;cript:window.ran=1) <javascript:window.ran=1>\n\n<iframe src=%[1]s></iframe><style>*{background:url(%[1]s)}</style>\n\n"+
		"```\"><script>window.ran=1</script>\nzeppelin\n```", elsewhere)
}

func serve(t *testing.T, elsewhere string) *site {
	s := &site{World: New(t), t: t}
	Must(t, demo.Generate(s.Home, demo.Options{Seed: 1, Now: time.Now(), Workspace: s.Dir("code"), Stories: true}))
	s.Write(s.Dir("code/api")+"/README.md", "# The API\n\nServes **orders**. See [the docs](https://example.com).\n\n| Port | Use |\n|--:|---|\n| 80 | web |\n\n```sh\nmake run\n```\n")
	bad, dir := attack(elsewhere), s.Dir(map[bool]string{false: `<img src=x onerror=ran=1>&?#"`, true: "&#'"}[runtime.GOOS == "windows"])
	s.Write(dir+"/README.md", bad)
	var picture bytes.Buffer
	Must(t, png.Encode(&picture, image.NewGray(image.Rect(0, 0, 40, 30))))
	s.hostile = demo.New(100, dir, time.Now().Add(-90*time.Hour))
	s.Add(s.hostile.Prompt(bad).Think(bad).Bash(bad, bad).Edit(bad, bad, bad, "new "+bad).Todos(1, bad, "2 "+bad).
		Screenshot("Look", base64.StdEncoding.EncodeToString(picture.Bytes())).Persisted(s.Home, "make", "the whole log").
		Agent(bad, bad, func(agent *demo.Transcript) { agent.Reply("in the subagent") }).Reply(bad).Rename(bad[:80]))
	s.long = demo.New(101, s.Dir("code/api"), time.Now().Add(-900*time.Hour))
	for turn := range 200 {
		s.long.Prompt(fmt.Sprint("Question ", turn, ".")).Bash("make", fmt.Sprintf("needle%dx", turn)).Reply("Done.")
	}
	s.Add(s.long)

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

func pageOf(s *demo.Transcript) string { return "/session/" + s.Place().Folder + "/" + s.ID }

// ask returns the status, and the headers and body as text.
func (s *site) ask(method, path string, edit func(*http.Request)) (int, string) {
	request, err := http.NewRequestWithContext(s.t.Context(), method, "http://"+s.host()+path, nil)
	Must(s.t, err)
	edit(request)
	response, err := new(http.Transport).RoundTrip(request)
	Must(s.t, err)
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	return response.StatusCode, fmt.Sprint(response.Header, string(body))
}

func (s *site) admitted(r *http.Request) {
	r.AddCookie(&http.Cookie{Name: fmt.Sprint("ccs-", s.Port), Value: s.Token})
}

func TestOnlyThisUsersBrowserGetsIn(t *testing.T) {
	s, stranger := serve(t, "x"), func(*http.Request) {}
	before, ticket := s.Tree().Without("/ccs"), strings.TrimPrefix(s.OneTimeURL(), "http://"+s.host())
	for _, test := range []struct {
		method, path string
		edit         func(*http.Request)
		status       int
	}{
		{"GET", "/", stranger, 401}, {"GET", "/search?q=a&token=wrong", stranger, 401}, {"GET", "/?token=" + s.Token, stranger, 303},
		{"GET", ticket, stranger, 303}, {"GET", ticket, stranger, 401},
		{"GET", "/", s.admitted, 200}, {"POST", "/", s.admitted, 405},
		{"GET", "/", func(r *http.Request) { s.admitted(r); r.Host = fmt.Sprint("rebound.example:", s.Port) }, 403},
		{"GET", "/project?dir=" + url.QueryEscape(s.Root), s.admitted, 404}, {"GET", "/assets/..%2ftemplates%2fsite.html", s.admitted, 404},
		{"GET", pageOf(s.hostile) + "?agent=../../../.claude.json", s.admitted, 404}, {"GET", "/session/x/0", s.admitted, 404},
		{"GET", pageOf(s.long) + "?at=99999999999999999999&page=-1", s.admitted, 200}, {"GET", pageOf(s.long) + "/image?at=3", s.admitted, 404},
	} {
		status, text := s.ask(test.method, test.path, test.edit)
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
	s := serve(t, "x")
	s.Write(s.Root+"/secret", "the secret")
	Must(t, os.Remove(filepath.Join(s.Dir("code/infra"), "README.md")))
	Symlink(t, s.Root+"/secret", filepath.Join(s.Dir("code/infra"), "README.md"))
	status, text := s.ask("GET", "/project?dir="+url.QueryEscape(s.Dir("code/infra")), s.admitted)
	Equal(t, status, 200)
	Lacks(t, text, "the secret")
}
