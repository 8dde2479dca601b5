//go:build browser

package web

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"ccs/demo"
	"ccs/internal/app"
	. "ccs/internal/fixture"
)

// shell is another ccs on the site's data dir.
func (s *site) shell() *app.App {
	a := app.New(s.Home)
	s.t.Cleanup(func() { a.Close() })
	return a
}

// extend appends to a session's transcript whatever write adds, as a client does.
func (s *site) extend(session *demo.Transcript, write func()) {
	written := len(session.Bytes())
	write()
	s.Append(session.Place().Transcript(), string(session.Bytes()[written:]))
}

func (b *browser) offers(command string) *browser {
	b.t.Helper()
	return b.until(fmt.Sprintf(`document.querySelector(".resume [data-copy]").dataset.copy.endsWith(%q)`, command))
}

func TestAListFollowsARenameAndADelete(t *testing.T) {
	b := browse(t)
	kept := b.Add(demo.New(301, b.Dir("code/api"), time.Now()).Prompt("Peel the quinces").Reply("Peeled."))
	doomed := b.Add(demo.New(302, b.Dir("code/api"), time.Now()).Prompt("Stone the damsons").Reply("Stoned."))
	b.open("/sessions").sees("Stone the damsons")
	b.run(fmt.Sprintf(`document.querySelector('a[href*="%s"]').focus()`, kept.ID))
	shell := b.shell()
	_, err := shell.Rename(t.Context(), app.Caller{}, kept.ID, "Quince jelly", app.ChangeOptions{})
	Must(t, err)
	_, err = shell.Delete(t.Context(), app.Caller{}, []string{doomed.ID}, app.ChangeOptions{})
	Must(t, err)
	b.until(`document.activeElement.innerText == "Quince jelly" && !document.body.innerText.includes("damsons")`)
}

func TestASessionsPageFollowsAMoveAndADelete(t *testing.T) {
	b := browse(t)
	from := b.Dir("code/before")
	to := b.Dir("code/afterwards")
	session := b.Add(b.Session(from).Prompt("Peel the quinces").Bash("make", "a\nb\nc").Reply("Peeled."))
	b.open(sessionPath(session)).run(`(window.fold = document.querySelector(".conversation details")).open = true`)
	shell := b.shell()
	_, err := shell.Move(t.Context(), app.Caller{}, []string{session.ID}, to, app.ChangeOptions{})
	Must(t, err)
	b.until(`document.querySelector(".resume [data-copy]").dataset.copy.includes("afterwards") && fold.isConnected && fold.open`)

	// The old addresses lead on.
	for _, page := range []string{"/project?dir=", "/project?repo=", "/sessions?dir="} {
		b.open(page + url.QueryEscape(from)).sees("Peel the quinces").until(`location.search.endsWith("afterwards")`)
	}
	b.open(sessionPath(session)).sees("Peeled.", "afterwards")

	_, err = shell.Delete(t.Context(), app.Caller{}, []string{session.ID}, app.ChangeOptions{})
	Must(t, err)
	b.sees("It may have been deleted.")
}

func TestARunningSessionGrowsUnderTheReader(t *testing.T) {
	b := browse(t)
	b.Register(b.long.ID, "")
	b.open(sessionPath(b.long)).offers("ccs resume " + b.long.ID).follow("Last").sees("Question 199.")
	b.run(`(window.fold = document.querySelector(".conversation details")).open = true`)
	b.run(`window.prompt1 = document.querySelector(".conversation .prompt"), getSelection().selectAllChildren(prompt1)`)
	b.run(`scrollTo(0, 300), window.selected = String(getSelection()), window.before = prompt1.getBoundingClientRect().top`)
	b.extend(b.long, func() { b.long.Prompt("One more thing").Bash("make", "fine").Reply("And done.") })
	b.sees("And done.")
	b.until(`fold.isConnected && fold.open && selected && selected == getSelection() && before == prompt1.getBoundingClientRect().top`)
}

func TestAReaderAtTheEndFollowsOntoTheNextPage(t *testing.T) {
	b := browse(t)
	session := b.Session(b.Dir("code/api"))
	addTurns := func(from, to int) {
		for turn := from; turn < to; turn++ {
			session.Prompt(fmt.Sprint("Question ", turn)).Reply(fmt.Sprint("Answer ", turn))
		}
	}
	addTurns(0, 50)
	b.Register(b.Add(session).ID, "")
	b.open(sessionPath(session)).until(`!hasPending`).run(`scrollTo(0, 1e6)`)
	b.extend(session, func() { addTurns(50, 70) })
	b.sees("Answer 69").until(`isAtEndOfConversation()`)
}

func TestASessionWhoseDirectoryIsGoneSaysSo(t *testing.T) {
	b := browse(t)
	dir := b.Dir("code/gone")
	session := b.Add(b.Session(dir).Prompt("Peel the quinces").Reply("Peeled."))
	b.open(sessionPath(session)).offers("claude --resume " + session.ID)
	Must(t, os.Remove(dir))
	b.open(sessionPath(session)).sees("no longer exists. The resume command asks where to go on.").offers("ccs resume " + session.ID)
	b.until(`!document.querySelector(".resume").innerText.includes("cd ")`)
}

// serveAgain starts another server on the site's data dir. The channel is closed when that has stopped.
func (s *site) serveAgain(port int, idle time.Duration) (*Server, context.CancelFunc, <-chan struct{}) {
	server, err := Listen(s.app, port)
	Must(s.t, err)
	ctx, stop := context.WithCancel(s.t.Context())
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		if err := server.Serve(ctx, idle); err != nil {
			s.t.Error(err)
		}
	}()
	s.t.Cleanup(func() {
		stop()
		<-stopped
	})
	return server, stop, stopped
}

func TestAnOpenPageSaysThatItsServerStoppedOrWasRestarted(t *testing.T) {
	b := browse(t)
	first, stop, stopped := b.serveAgain(0, 0)
	b.do(chromedp.Navigate(first.URL())).sees("Projects")
	stop()
	<-stopped
	b.sees("ccs ui has stopped")
	b.serveAgain(first.Port, 0)
	b.sees("ccs ui was restarted", "Open the new address")
}

func TestOnlyTheUsersRequestsKeepAServerFromIdling(t *testing.T) {
	s := startSite(t, "x")
	server, _, stopped := s.serveAgain(0, 200*time.Millisecond)
	for {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, "http://"+server.host()+"/last-change", nil)
		Must(t, err)
		request.AddCookie(&http.Cookie{Name: server.cookieName(), Value: server.Token})
		request.Header.Set(backgroundHeader, "1")
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			break
		}
		Equal(t, response.StatusCode, http.StatusOK)
		Must(t, response.Body.Close())
		time.Sleep(10 * time.Millisecond)
	}
	<-stopped
}
