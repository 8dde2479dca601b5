package launch

import (
	"os"
	"os/exec"
	"strings"

	"github.com/atotto/clipboard"
)

// Copy puts text on tmux's clipboard and on the system's, which the terminal's own escape sequence may not reach.
// It returns no error, because neither can tell whether the text reached the person at the keyboard.
func Copy(text string) {
	if os.Getenv("TMUX") != "" { // By default tmux ignores the sequence from a program.
		load := exec.Command("tmux", "load-buffer", "-w", "-")
		load.Stdin = strings.NewReader(text)
		_ = load.Run()
	}
	overSSH := os.Getenv("SSH_CONNECTION") != "" || os.Getenv("SSH_TTY") != ""
	if !overSSH {
		_ = clipboard.WriteAll(text)
	}
}
