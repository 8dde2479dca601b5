//go:build browser

package web

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	. "ccs/internal/fixture"
)

// readPages follows a link from page to page, and returns the text of the conversation on all of them.
func (b *browser) readPages(label string) (shown string) {
	link := fmt.Sprintf(`[...document.querySelectorAll(".pager a[href]")].find(a => a.textContent.includes(%q))?.href ?? ""`, label)
	for {
		page, err := chromedp.Run(b.ctx, chromedp.Evaluate[[]string](`[document.querySelector(".conversation").textContent, `+link+`]`))
		Must(b.t, err)
		shown += page[0]
		if page[1] == "" {
			return shown
		}
		b.do(chromedp.Navigate(page[1]))
	}
}

func TestEveryPromptAndEveryCallReachesThePages(t *testing.T) {
	b := browse(t)
	s := b.AddTangled(1)
	s.Check(t, b.open(sessionPath(s.Transcript)).readPages("Next"), true)
	s.Check(t, b.readPages("Previous"), true)
}

func TestAHitInAResultStandsWithItsCall(t *testing.T) {
	b := browse(t)
	s := b.Session("/code").Prompt("Build")
	id := s.Call("Bash", `{"command":"make slowly"}`)
	for range 30 {
		s.Bash("true", "fine")
	}
	b.Add(s.Result(id, "aardvark is missing", "{}", true))
	b.open("/search?q=aardvark").run(`document.querySelector('a[href*="#match"]').click()`)
	b.until(`document.querySelector("#match").closest("details").querySelector("summary").textContent == "Bash failed make slowly"`)
}

func TestCallsShowTheirInputsAndARewindIsMarkedOnAnyPage(t *testing.T) {
	b := browse(t)
	s := b.Session("/code").Prompt("Start").Reply("Ready")
	fork := s.LastUUID()
	kept := strings.Repeat("a line that stays\n", 2000)
	s.Prompt("First try").Edit("big.txt", "", kept+"before", kept+"after").Todos(0, "Sow").
		Bash(strings.Repeat("true && ", 400)+"echo finished", "")
	s.Call("mcp__db__get", `{"limit":25,"where":{"open":true}}`)
	for range messagesPerPage {
		s.Bash("true", "fine")
	}
	b.Add(s.RewindTo(fork).Prompt("Second try").Reply("Done"))

	b.open(sessionPath(s)).sees("[ ] Sow", "limit: 25 · where.open: true")
	b.run(`document.querySelectorAll(".conversation details").forEach(d => d.open = true)`).sees("-before", "+after", "echo finished")
	Equal(t, strings.Count(b.readPages("Next"), "rewound here"), 1)
}
