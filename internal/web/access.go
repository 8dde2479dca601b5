package web

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"os"
	"strconv"
	"strings"
	"sync"
	"time"

	"ccs/internal/disk"
	"ccs/sessions/claude"
)

const (
	// accessFile lets another ccs of the same user find this run.
	accessFile    = claude.OwnDir + "/ui.json"
	accessVersion = 1
	ticketLife    = time.Minute
)

// Access is what it takes to reach a run.
type Access struct {
	Version int    `json:"version"`
	Port    int    `json:"port"`
	Token   string `json:"token"`
	PID     int    `json:"pid"`
}

func newAccess(port int) Access { return Access{accessVersion, port, rand.Text(), os.Getpid()} }

func (a Access) host() string { return "127.0.0.1:" + strconv.Itoa(a.Port) }

// URL opens the pages for as long as the run lasts.
func (a Access) URL() string { return "http://" + a.host() + "/?token=" + a.Token }

// OneTimeURL is for a browser's command line, which other users can read.
func (a Access) OneTimeURL() string {
	issued := strconv.FormatInt(time.Now().UnixNano(), 10)
	return "http://" + a.host() + "/?token=" + issued + "." + a.sign("ticket "+issued)
}

func (a Access) sign(text string) string {
	mac := hmac.New(sha256.New, []byte(a.Token))
	mac.Write([]byte(text))
	return fmt.Sprintf("%x", mac.Sum(nil))
}

func same(a, b string) bool { return hmac.Equal([]byte(a), []byte(b)) }

// tickets is the one-time tokens that were used.
type tickets struct{ used sync.Map }

func (t *tickets) redeem(a Access, ticket string) bool {
	issued, signature, _ := strings.Cut(ticket, ".")
	at, _ := strconv.ParseInt(issued, 10, 64)
	if !same(signature, a.sign("ticket "+issued)) || time.Since(time.Unix(0, at)) > ticketLife {
		return false
	}
	_, again := t.used.LoadOrStore(issued, true)
	return !again
}

// announce does nothing in a data dir that cannot be written.
func (a Access) announce(home claude.Home) (withdraw func()) {
	data, _ := disk.EncodeJSON(a)
	if !disk.IsDir(home.Dir) || disk.OwnedByOther(home.Dir) || disk.MkdirIgnored(disk.OS{}, home.Path(claude.OwnDir)) != nil ||
		disk.WriteFile(disk.OS{}, home.Path(accessFile), data) != nil {
		return func() {}
	}
	return func() {
		if now, _ := disk.ReadSmall(home.Path(accessFile), 4096); string(now) == string(data) {
			_ = os.Remove(home.Path(accessFile))
		}
	}
}

// Running finds a run on this data dir. It has that prove itself, since the port may now be another program's.
func Running(ctx context.Context, home claude.Home) (a Access, ok bool) {
	if disk.ReadJSON(home.Path(accessFile), accessVersion, &a) != nil {
		return a, false
	}
	challenge := rand.Text()
	request, _ := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+a.host()+"/proof?of="+challenge, nil)
	client := http.Client{Timeout: time.Second, Transport: &http.Transport{DisableKeepAlives: true}, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	if err != nil {
		return a, false
	}
	defer response.Body.Close()
	proof, _ := io.ReadAll(io.LimitReader(response.Body, 256))
	return a, same(string(proof), a.sign("proof "+challenge+home.Dir))
}

// guard lets through only this user's browser, on a page that it reached by this machine's own name.
func (s *Server) guard(next http.Handler) http.Handler {
	cookieName := "ccs-" + strconv.Itoa(s.Port)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for name, value := range map[string]string{
			"Content-Security-Policy": contentPolicy, "X-Content-Type-Options": "nosniff", "Referrer-Policy": "no-referrer",
			"Cross-Origin-Resource-Policy": "same-origin", "Cross-Origin-Opener-Policy": "same-origin", "Cache-Control": "no-store",
		} {
			w.Header().Set(name, value)
		}
		query := r.URL.Query()
		cookie, err := r.Cookie(cookieName)
		admitted := err == nil && same(cookie.Value, s.Token)
		switch token := query.Get("token"); {
		case r.Host != s.host() && r.Host != "localhost:"+strconv.Itoa(s.Port):
			http.Error(w, "ccs only answers as "+s.host(), http.StatusForbidden)
		case r.Method != http.MethodGet && r.Method != http.MethodHead:
			http.Error(w, "ccs ui only reads.", http.StatusMethodNotAllowed)
		case r.URL.Path == "/proof":
			fmt.Fprint(w, s.sign("proof "+query.Get("of")+s.app.Home.Dir))
		case token != "" && (admitted || same(token, s.Token) || s.tickets.redeem(s.Access, token)):
			http.SetCookie(w, &http.Cookie{Name: cookieName, Value: s.Token, Path: "/", HttpOnly: true, SameSite: http.SameSiteStrictMode})
			// The token leaves the address bar, and so the bookmarks.
			query.Del("token")
			http.Redirect(w, r, strings.TrimSuffix("http://"+r.Host+r.URL.EscapedPath()+"?"+query.Encode(), "?"), http.StatusSeeOther)
		case !admitted:
			http.Error(w, "Open the address that `ccs ui` printed. Each run has its own.", http.StatusUnauthorized)
		default:
			select {
			case s.used <- struct{}{}:
			default:
			}
			next.ServeHTTP(w, r)
		}
	})
}
