package tui

import (
	"fmt"
	"testing"
	"time"

	"ccs/demo"
	. "ccs/internal/fixture"
)

func TestTheReaderGoesToATurnOrADate(t *testing.T) {
	w := New(t)
	start := time.Date(2020, 1, 1, 9, 0, 0, 0, time.Local)
	session := demo.New(1, w.Dir("code"), start)
	for turn := 1; turn <= 2100; turn++ {
		session.Now = start.Add(time.Duration(turn-1) * time.Hour)
		session.Prompt(fmt.Sprint("Prompt number ", turn, ".")).Reply(fmt.Sprint("Reply number ", turn, "."))
	}
	call := session.Call("TodoWrite", `{"todos":[{"content":"Sweep","status":"completed"},`+
		`{"content":"Dust","status":"in_progress"},{"content":"Mop","status":"pending"}]}`)
	w.Add(session.Result(call, "Todos updated", "{}", false).Reply("The end."))

	d := drive(t, w).sees("◐ Dust", "☐ Mop").press("v").sees("#1 ", "#2 ", "turn 1 of 2100")
	d.press(":", "2001").sees("Turn 2001", "Prompt number 2001.").press("enter").sees("turn 2001 of 2100", "#2001", "Reply number 2001.")
	d.press("i").sees("Outline of 2,100 turns").press("up", "enter").sees("turn 2000 of 2100")
	d.press(":", "jan 3 2020", "enter").sees("turn 40 of 2100", "Reply number 40.")
	d.press(":", "2101").sees("there is no turn 2101").press("esc")
	d.press("G").sees("turn 2100 of 2100", "The end.")
}
