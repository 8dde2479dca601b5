package tui

import (
	"testing"

	. "ccs/internal/fixture"
)

func TestTheReaderShowsAPromptAsTypedAndCopiesOneBlock(t *testing.T) {
	w := New(t)
	w.Add(w.Session(w.Dir("app")).
		Prompt("Fix __init__.py\n    2*3*4").
		Bash("make check", "fine").
		Reply("Either\n```sh\nmake one\n```\nor\n```go\ntwo()\n```"))
	d := drive(t, w)
	d.press("v").sees("❯ Fix __init__.py", "      2*3*4")
	d.press("C").sees("no block of code")
	d.press("j", "j", "j", "j", "C").sees("Copied: make check")
	d.press("G").sees("100%")
	d.press("C").sees("Copy which block?", "make one")
	d.press("2").sees("Copied: two()")
}
