package sessions_test

import (
	"path/filepath"
	"testing"
	"time"

	"ccs/demo"
	"ccs/sessions"
)

func BenchmarkReadOn(b *testing.B) {
	home := sessions.Home{Dir: b.TempDir()}
	if err := demo.Generate(home, demo.Options{Now: time.Now(), Workspace: "/code", Sessions: 1, Bytes: 50e6}); err != nil {
		b.Fatal(err)
	}
	names, _ := filepath.Glob(home.Path("projects/*/????????-*.jsonl"))
	name, _ := filepath.Rel(home.Dir, names[0])
	f, err := home.Open(name)
	if err != nil {
		b.Fatal(err)
	}
	defer f.Close()
	b.SetBytes(f.Size())
	for b.Loop() {
		if _, err := new(sessions.Facts).ReadOn(f); err != nil {
			b.Fatal(err)
		}
	}
}
