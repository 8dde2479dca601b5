package claude_test

import (
	"path/filepath"
	"testing"
	"time"

	"ccs/demo"
	"ccs/sessions"
	"ccs/sessions/claude"
)

func BenchmarkReadOn(b *testing.B) {
	home := claude.Home{Dir: b.TempDir()}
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
		if _, err := claude.UpdateFacts(new(sessions.Facts), f); err != nil {
			b.Fatal(err)
		}
	}
}
