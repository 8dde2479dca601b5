//go:build browser

package web

import (
	"fmt"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"ccs/demo"
	"ccs/internal/app"
	. "ccs/internal/fixture"
	"ccs/sessions"
)

// fill types into a field of the page's form, in place of what it has.
func (b *browser) fill(name, typed string) *browser {
	b.t.Helper()
	field := fmt.Sprintf(`document.querySelector("main [name=%s]")`, name)
	return b.run(field + `.value = "", ` + field + ".focus()").press(typed)
}

// hasInView waits for all of an element to be inside the window.
func (b *browser) hasInView(element string) *browser {
	b.t.Helper()
	return b.until(`(r => r.height > 0 && r.top >= 0 && r.bottom <= innerHeight + 1)((` + element + `).getBoundingClientRect())`)
}

// listsOnly waits for the list to have exactly one session.
func (b *browser) listsOnly(s *demo.Transcript) {
	b.t.Helper()
	b.until(fmt.Sprintf(`[...document.querySelectorAll(".rows h3 a")].map(a => a.pathname).join() == %q`, sessionPath(s)))
}

func TestALongSessionHasTurnNumbersAnOutlineAndAJump(t *testing.T) {
	b := browse(t)
	start := time.Date(2020, 1, 1, 9, 0, 0, 0, time.Local)
	session := demo.New(300, b.Dir("code/api"), start)
	for turn := 1; turn <= 2100; turn++ {
		session.Now = start.Add(time.Duration(turn-1) * time.Hour)
		session.Prompt(fmt.Sprint("Prompt number ", turn)).Reply(fmt.Sprint("Reply number ", turn))
	}
	b.Add(session)
	turn := func(number int) string { return fmt.Sprintf(`document.querySelector(".prompt:has(#turn-%d)")`, number) }

	b.open(sessionPath(session)).sees("Turn 1", "Turns 1–60")
	b.fill("turn", "2,001"+kb.Enter).hasInView(turn(2001)).until(turn(2001) + `.innerText.includes("Prompt number 2001")`)
	b.follow("Outline").sees("2,100 turns", "Page 11 of 11").follow("Prompt number 2050").hasInView(turn(2050))
	// The letters n and j are keys of the page, but not while a field has the focus.
	b.fill("turn", "jan 3, 2020"+kb.Enter).hasInView(turn(40))
	b.follow("Last ⇥").sees("2,100 of 2,100").hasInView(`[...document.querySelectorAll(".message")].at(-1)`).sees("Reply number 2100")

	b.fill("turn", "2101"+kb.Enter).sees("there is no turn 2101: the session has 2100")
	b.fill("turn", "2019-12-31"+kb.Enter).sees("before the session began, on 2020-01-01 09:00")
	b.fill("turn", "today"+kb.Enter).sees("after the session was last active")
	b.fill("turn", "soon"+kb.Enter).sees(`"soon" is not a date`)

	b.do(chromedp.Navigate(b.exportPage(b.long.ID) + "#turn-150")).hasInView(turn(150))
	b.until(turn(150) + `.innerText.includes("Turn 150") && ` + turn(150) + `.innerText.includes("Question 149.")`)
}

func TestListsNarrowByWhatIsInTheirAddress(t *testing.T) {
	b := browse(t)
	add := func(seed uint64, day int, branch string) *demo.Transcript {
		session := demo.New(seed, b.Dir("narrow"), time.Date(2020, 3, day, 12, 0, 0, 0, time.Local))
		session.Branch = branch
		return b.Add(session.Prompt("Tidy the ledger").Reply("It is tidy."))
	}
	for seed := range uint64(sessionsPerPage + 1) {
		add(400+seed, 1, "ledger")
	}
	tagged := add(301, 2, "main")
	pinned := add(302, 3, "main")
	archived := add(303, 4, "main")
	running := add(304, 5, "main")
	waiting := add(305, 6, "main")
	unfinished := b.Add(demo.New(306, b.Dir("narrow"), time.Now()).Prompt("Tidy the ledger").Reply("Shall I drop the old rows?"))
	for id, change := range map[string]app.LabelChange{tagged.ID: {Add: []string{"audit"}}, pinned.ID: {Pin: new(true)}} {
		_, err := b.app.Label(t.Context(), app.Caller{}, []string{id}, change, app.ChangeOptions{})
		Must(t, err)
	}
	_, err := b.app.Save(t.Context(), app.Caller{}, []string{archived.ID}, "", app.ChangeOptions{})
	Must(t, err)
	b.Sweep(archived.ID)
	b.Register(running.ID, "")

	list := "/sessions?dir=" + b.Dir("narrow")
	// The unfiltered list has two pages too, so only the address shows that the form has been sent.
	b.open(list).fill("branch", " Ledger "+kb.Enter).until(`location.search.includes("Ledger")`)
	b.sees("Page 1 of 2", "2020-03-01 12:00")
	b.follow("Next").sees("Page 2 of 2").until(`document.querySelectorAll(".rows li").length == 1 && location.search.includes("Ledger")`)
	b.follow("Clear").until(`location.search.includes("dir=") && !location.search.includes("Ledger")`)
	b.fill("since", "Mar 3 2020").fill("until", "2020-03-03"+kb.Enter).listsOnly(pinned)
	b.fill("until", "2020-03-01"+kb.Enter).sees("Until 2020-03-01 is before Since Mar 3 2020")
	b.fill("since", "someday"+kb.Enter).sees(`Since: "someday" is not a date`)
	b.open(list).fill("tag", "Audit"+kb.Enter).listsOnly(tagged)
	b.open(list + "&branch=none").sees("No session passes this filter.")
	b.open(list + "&state=asleep").sees(`"asleep" is not a state`)
	b.open(list).fill("state", "pinned").run(`document.querySelector("main form").requestSubmit()`).listsOnly(pinned)
	b.open(list + "&state=archived").listsOnly(archived)
	b.open(list + "&state=running").listsOnly(running)
	b.open(list + "&state=unfinished").listsOnly(unfinished)
	b.RegisterWaiting(waiting.ID, "approve Bash", time.Now())
	b.open(list + "&state=waiting").listsOnly(waiting)
}

func TestAProjectsCardAndFigures(t *testing.T) {
	b := browse(t)
	original := b.Add(demo.New(310, b.Dir("chores"), time.Now()).Prompt("Do the chores").Todos(2, "Sweep", "Dust", "Mop").Reply("Two."))
	b.open("/").until(`[...document.querySelectorAll(".card-chart title")].some(t => t.textContent.endsWith(": 1 session"))`)
	b.until(`![...document.querySelectorAll("title")].some(t => t.textContent.endsWith(": 1 sessions"))`)

	_, err := b.app.Fork(t.Context(), app.Caller{}, app.ForkRequest{Ref: original.ID}, app.ChangeOptions{})
	Must(t, err)
	b.Add(demo.New(311, b.Dir("chores"), time.Now()).Prompt("Again").Todos(1, "Sweep").Reply("One."))
	b.open("/").do(chromedp.Click(chromedp.CSS(`.card-chart[href$="chores"] svg`)))
	b.sees("All 3 sessions").until(`document.querySelector("#done").innerText == "3"`)
}

func TestASummarysQuotationsAndTasksStandApart(t *testing.T) {
	b := browse(t)
	session := demo.New(320, b.Dir("chores"), time.Now()).Prompt("Rename __init__.py in the parser").Reply("I renamed it.").
		Prompt("Now clean the whole house")
	call := session.Call("TodoWrite", `{"todos":[{"content":"Sweep","status":"completed"},`+
		`{"content":"Dust","status":"in_progress"},{"content":"Mop","status":"pending"}]}`)
	b.Add(session.Result(call, "Todos updated", "{}", false).Reply("I have swept."))
	for _, address := range []string{"http://" + b.host() + sessionPath(session), b.exportPage(session.ID)} {
		b.do(chromedp.Navigate(address))
		b.until(`/Asked\n+Rename __init__.py in the parser\n+Last asked\n+Now clean the whole house\n+Last reply\n+I have swept/` +
			`.test(document.querySelector("#summary").innerText)`)
		b.until(`[...document.querySelectorAll(".tasks li")].map(li => li.innerText.trim()).join() == "in progress Dust,Mop,Sweep"`)
	}
	summary := sessions.Summary{Pending: []string{"Dust", "Mop"}, InProgress: []string{"Dust"}}
	Contains(t, summary.Markdown("## "), "- [ ] (in progress) Dust\n- [ ] Mop\n")
}

func TestHitsHaveTheirBadges(t *testing.T) {
	b := browse(t)
	b.RegisterWaiting(b.long.ID, "permission prompt", time.Now())
	b.open("/search?q=needle7x").until(`document.querySelector("main .hits .badge").innerText.includes("waiting")`)
}

func TestTheProjectOfAPromptsOnlySessionHasAPage(t *testing.T) {
	b := browse(t)
	lost := b.Add(demo.New(330, b.Dir("bygone"), time.Now().Add(-time.Hour)).Prompt("Count the lanterns").Reply("Nine."))
	b.Sweep(lost.ID)
	b.open(sessionPath(lost)).sees("prompts only").run(`document.querySelector("main .meta a").click()`)
	b.sees("Recent work", "Count the lanterns").follow("All 1 session").sees("Sessions in bygone").listsOnly(lost)
}

func TestThePagerShowsItsNumberOnAPhone(t *testing.T) {
	b := browse(t)
	b.do(chromedp.EmulateViewport(320, 700)).open(sessionPath(b.long)).follow("Next").sees("Previous", "of 200")
	b.hasInView(`document.querySelector(".pager .muted")`).until(`document.documentElement.scrollWidth <= innerWidth`)
}
