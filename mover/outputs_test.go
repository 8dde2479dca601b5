package mover_test

import (
	"io"
	"syscall"
	"testing"

	. "ccs/internal/fixture"
	"ccs/mover"
)

func TestAnExportIsWholeOrAbsent(t *testing.T) {
	w := newWorld(t)
	w.Write("out/kept.md", "kept")
	w.engine.Home.Dir = t.TempDir() // The outputs are in the tree that the test watches, which must not be the data dir.
	publish := func(overwrite bool, names ...string) error {
		var outputs []mover.Output
		for _, name := range names {
			outputs = append(outputs, mover.Output{Path: w.Path(name), Write: func(out io.Writer) error {
				_, err := io.WriteString(out, "exported")
				return err
			}})
		}
		return w.engine.WriteOutputs(t.Context(), outputs, overwrite)
	}
	const overwrite, refuseExisting = true, false
	before := w.Tree()
	Fails(t, publish(refuseExisting, "out/a.md", "out/b.md", "out/kept.md"), "kept.md already exists")
	for n := 1; ; n++ {
		_, err := w.failOperation(n, syscall.ENOSPC, func() error { return publish(refuseExisting, "out/a.md", "out/b.md") })
		if err == nil {
			break
		}
		Equal(t, w.Tree().Diff(before), "")
	}
	Equal(t, w.Read("out/a.md")+w.Read("out/b.md"), "exportedexported")

	tr := &trial{world: w, t: t}
	images, _ := tr.cutsDuring(func() { Must(t, publish(overwrite, "out/kept.md")) }, fixedRandom(), seenImages{})
	for _, image := range images {
		tr.reset(image)
		content := w.Read("out/kept.md")
		Equal(t, content == "kept" || content == "exported", true)
	}
}
