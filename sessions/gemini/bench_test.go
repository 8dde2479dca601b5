package gemini_test

import (
	"os"
	"path/filepath"
	"testing"

	"ccs/demo"
	. "ccs/internal/fixture"
	"ccs/sessions"
	. "ccs/sessions/gemini"
)

func BenchmarkReading(b *testing.B) {
	dir := b.TempDir()
	Must(b, demo.GenerateGemini(dir, demo.Options{Now: start, Workspace: "/code", Sessions: 1, Bytes: 8 << 20}))
	listed := Agent.List(sessions.ListRequest{DataDir: dir}).Sessions[0]
	content, err := os.ReadFile(filepath.Join(dir, listed.Folder))
	Must(b, err)
	file := sessions.InMemory(string(content))
	b.Run("facts", func(b *testing.B) {
		b.SetBytes(file.Size())
		for b.Loop() {
			_, err := Agent.ReadFacts(new(sessions.Facts), file)
			Must(b, err)
		}
	})
	b.Run("messages", func(b *testing.B) {
		b.SetBytes(file.Size())
		for b.Loop() {
			Must(b, Agent.Messages(file, 0, file.Size(), sessions.ReadOptions{OnlyText: true}, func(sessions.Message) error { return nil }))
		}
	})
}
