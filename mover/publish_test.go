package mover_test

import (
	"io"
	"math/rand/v2"
	"syscall"
	"testing"

	. "ccs/internal/fixture"
	"ccs/mover"
)

func TestAnExportIsWholeOrAbsent(t *testing.T) {
	w := with(New(t))
	w.Write("out/kept.md", "kept")
	output := func(name string) mover.Output {
		return mover.Output{Path: w.Path(name), Write: func(w io.Writer) error { _, err := io.WriteString(w, "exported"); return err }}
	}
	outputs, before := []mover.Output{output("out/a.md"), output("out/b.md")}, w.Tree()
	Fails(t, w.engine.Publish(t.Context(), append(outputs, output("out/kept.md")), false), "kept.md already exists")
	for failing := 1; ; failing++ {
		ops := 0
		w.disk.Before = func(string, string) error { ops++; return map[bool]error{true: syscall.ENOSPC}[ops == failing] }
		if w.engine.Publish(t.Context(), outputs, false) == nil {
			break
		}
		Equal(t, w.Tree().Diff(before), "")
	}
	Equal(t, w.Read("out/a.md")+w.Read("out/b.md"), "exportedexported")

	tr := &trial{world: w, t: t}
	images, _ := tr.cutsDuring(func() { Must(t, w.engine.Publish(t.Context(), []mover.Output{output("out/kept.md")}, true)) }, rand.New(rand.NewPCG(1, 1)), map[[32]byte]bool{})
	for _, image := range images {
		tr.reset(image)
		Contains(t, "kept,exported,", w.Read("out/kept.md")+",")
	}
}
