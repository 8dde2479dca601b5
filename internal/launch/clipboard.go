package launch

import (
	"os"
	"os/exec"
	"strings"

	"github.com/atotto/clipboard"
)

// Copy offers text to the clipboards that a terminal's own escape sequence may not reach.
// None of them can say whether the person at the keyboard got it, so it reports nothing.
func Copy(text string) {
	if os.Getenv("TMUX") != "" { // By default tmux ignores the sequence from a program.
		load := exec.Command("tmux", "load-buffer", "-w", "-")
		load.Stdin = strings.NewReader(text)
		_ = load.Run()
	}
	if os.Getenv("SSH_CONNECTION") == "" && os.Getenv("SSH_TTY") == "" {
		_ = clipboard.WriteAll(text)
	}
}
