package web

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"
)

const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

const notAdmitted = "Open the address that `ccs ui` printed. If it was restarted, it has a new one: run `ccs ui` to open that."

// guard lets a request through to next only if it reads, comes from this user's browser, and names this machine as its host.
func (s *Server) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		setSecurityHeaders(w.Header())
		// Another host name could be a site that has pointed its DNS at this machine.
		if r.Host != s.host() && r.Host != "localhost:"+strconv.Itoa(s.Port) {
			http.Error(w, "ccs only answers as "+s.host(), http.StatusForbidden)
			return
		}
		if r.Method != http.MethodGet && r.Method != http.MethodHead {
			http.Error(w, "ccs ui only reads.", http.StatusMethodNotAllowed)
			return
		}
		if isFromAnotherSite(r) && !opensInATab(r) {
			http.Error(w, "Other sites can only link to these pages.", http.StatusForbidden)
			return
		}
		if r.URL.Path == "/proof" {
			fmt.Fprint(w, s.proof(r.URL.Query().Get("of"), s.app.Home.Dir))
			return
		}

		loggedIn := s.hasCookie(r)
		if token := r.URL.Query().Get("token"); token != "" {
			accepted := loggedIn || equalSecrets(token, s.Token)
			if !accepted {
				accepted = s.redeemTicket(token)
			}
			if accepted {
				s.logIn(w, r)
				return
			}
		}
		if !loggedIn {
			http.Error(w, notAdmitted, http.StatusUnauthorized)
			return
		}
		if r.Header.Get(backgroundHeader) == "" {
			s.noteActivity()
		}
		next.ServeHTTP(w, r)
	})
}

// isFromAnotherSite goes by a header that browsers set, and that no page can. Another port of this machine is another site too.
func isFromAnotherSite(r *http.Request) bool {
	site := r.Header.Get("Sec-Fetch-Site")
	return site == "cross-site" || site == "same-site"
}

// opensInATab tells a followed link from a frame, a fetch or a prefetch. The opener policy hides the tab from the site that opened it.
func opensInATab(r *http.Request) bool {
	return r.Header.Get("Sec-Fetch-Mode") == "navigate" && r.Header.Get("Sec-Fetch-Dest") == "document" && r.Header.Get("Sec-Purpose") == ""
}

func setSecurityHeaders(header http.Header) {
	header.Set("Content-Security-Policy", contentPolicy)
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Referrer-Policy", "no-referrer")
	header.Set("Cross-Origin-Resource-Policy", "same-origin")
	header.Set("Cross-Origin-Opener-Policy", "same-origin")
	header.Set("Cache-Control", "no-store")
}

// cookieName includes the port, since a browser shares its cookies between all ports of a host.
func (s *Server) cookieName() string { return "ccs-" + strconv.Itoa(s.Port) }

func (s *Server) hasCookie(r *http.Request) bool {
	cookie, err := r.Cookie(s.cookieName())
	return err == nil && equalSecrets(cookie.Value, s.Token)
}

// redeemTicket reports whether a ticket from OneTimeURL is genuine, recent and unused. It then counts as used.
func (s *Server) redeemTicket(ticket string) bool {
	issued, signature, _ := strings.Cut(ticket, ".")
	if !equalSecrets(signature, s.ticketSignature(issued)) {
		return false
	}
	nanoseconds, _ := strconv.ParseInt(issued, 10, 64)
	if time.Since(time.Unix(0, nanoseconds)) > ticketLifetime {
		return false
	}
	_, usedBefore := s.usedTickets.LoadOrStore(issued, true)
	return !usedBefore
}

// logIn sets the cookie, and redirects to the same page without the token, so that the token stays out of bookmarks.
// The cookie is lax, so that it comes along when a link on another site is followed.
func (s *Server) logIn(w http.ResponseWriter, r *http.Request) {
	http.SetCookie(w, &http.Cookie{Name: s.cookieName(), Value: s.Token, Path: "/", HttpOnly: true, SameSite: http.SameSiteLaxMode})
	query := r.URL.Query()
	query.Del("token")
	address := "http://" + r.Host + r.URL.EscapedPath()
	if len(query) > 0 {
		address += "?" + query.Encode()
	}
	http.Redirect(w, r, address, http.StatusSeeOther)
}
