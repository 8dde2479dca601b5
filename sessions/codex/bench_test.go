package codex_test

import (
	"testing"

	"ccs/demo"
	. "ccs/internal/fixture"
	"ccs/sessions"
	"ccs/sessions/codex"
)

func BenchmarkReading(b *testing.B) {
	dir := b.TempDir()
	Must(b, demo.GenerateCodex(dir, demo.Options{Seed: 1, Now: start, Workspace: "/code", Sessions: 1, Bytes: 20 << 20}))
	listed := codex.Agent.List(sessions.ListRequest{DataDir: dir, Memo: sessions.NoMemo{}}).Sessions[0]
	f, err := listed.Source.Open(listed.Folder)
	Must(b, err)
	defer f.Close()
	b.Run("facts", func(b *testing.B) {
		b.SetBytes(f.Size())
		for b.Loop() {
			_, err := codex.Agent.ReadFacts(new(sessions.Facts), f)
			Must(b, err)
		}
	})
	for name, options := range map[string]sessions.ReadOptions{
		"all":      {},
		"dialogue": {OnlyDialogue: true, OnlyText: true},
		"edits":    {OnlyEdits: true, AwaitsResult: func(string) bool { return false }},
	} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(f.Size())
			for b.Loop() {
				Must(b, codex.Agent.Messages(f, 0, f.Size(), options, func(sessions.Message) error { return nil }))
			}
		})
	}
}
