package tui

import (
	"os"
	"path/filepath"
	"testing"

	"ccs/internal/disk"
	. "ccs/internal/fixture"
)

func TestContinuingInAnotherAgentAsksBeforeItWrites(t *testing.T) {
	t.Setenv("CODEX_HOME", "")
	d := drive(t, demoWorld(t))
	dataDir := filepath.Join(d.Root, ".codex")
	d.press("enter", "G", "enter", "1").sees("codex is not on PATH")
	for _, name := range []string{"codex", "codex.exe"} {
		Must(t, os.WriteFile(filepath.Join(d.Dir("bin"), name), nil, 0o700))
	}
	d.press("esc", "enter", "G", "enter", "1").sees("Continue in Codex?").sees("OpenAI")
	Equal(t, disk.Exists(dataDir), false)
	d.press("y").until("the launch", func() bool { return d.model.chosen != nil })
	Equal(t, d.model.chosen.Args[0], "codex")
	written, _ := filepath.Glob(filepath.Join(dataDir, "sessions/*/*/*/*"+d.model.chosen.Args[2]+".jsonl"))
	Equal(t, len(written), 1)
}
