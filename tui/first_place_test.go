package tui

import (
	"path/filepath"
	"strings"
	"testing"

	"ccs/demo"
	"ccs/internal/app"
	. "ccs/internal/fixture"
)

func TestTheAppStartsInTheReaderAtASubagentsEdit(t *testing.T) {
	const code = "var ballast = weighBallast(gondola, sandbags)\nvar lift = measureLift(envelope, ballast)\n"
	w := New(t)
	dir := w.Dir("api")
	w.Add(w.Session(dir).Prompt("Trim the airship").Agent("Weigh it", "Weighed.", func(agent *demo.Transcript) {
		agent.Reply(strings.Repeat("A long thought.\n\n", 100)).Create("ship.go", code)
	}).Reply("Trimmed."))
	w.Write(filepath.Join(dir, "ship.go"), code)
	application := app.New(w.Home)
	found, err := application.Blame(t.Context(), app.Caller{Dir: dir}, app.BlameRequest{Target: "ship.go:2"})
	application.Close()
	Must(t, err)

	d := driveAt(t, w, new(found.Sessions[0].ReaderPlace()))
	d.seesAtCursor("ship.go").sees("measureLift")
	d.press("esc").sees("Trim the airship")
	Equal(t, len(d.model.layers), 1)
}
