package mover_test

import (
	"strings"
	"testing"

	. "ccs/internal/fixture"
	"ccs/mover"
	"ccs/sessions/claude"
)

func TestASlimForkCutsOldImagesAndLongOutput(t *testing.T) {
	const forkID = "11111111-1111-4111-8111-111111111111"
	w := newWorld(t)
	s := w.Session(w.Dir("a")).Screenshot("first", "OLDIMAGE").Bash("short", "stays whole")
	s.ResultBlocks(`{"type":"text","text":"` + strings.Repeat("x", 9000) + `"}`)
	w.Add(s.Screenshot("last", "NEWIMAGE").Reply("done"))
	source := w.find(s.ID)[0]
	plan := w.mustRun(func(p *mover.Plan) error { return p.Fork(source, mover.Fork{ID: forkID, Slim: true}) })

	fork := w.Read(claude.Place{Folder: source.Folder, ID: forkID}.Transcript())
	Contains(t, fork, "An image was here", "NEWIMAGE", "stays whole", "[ccs cut 5000 bytes of this output here.]")
	Lacks(t, fork, "OLDIMAGE")
	Equal(t, plan.Slimming.Images, 1)
	Equal(t, plan.Slimming.Outputs, 1)
	Equal(t, w.Read(s.Place().Transcript()), string(s.Bytes()))
}
