package launch

import (
	"os"
	"os/exec"
	"strings"
)

// copyToSystem gives text to the first clipboard program that is installed. The clipboard library would do the same,
// but on Linux it searches the PATH for those programs at every start of ccs.
func copyToSystem(text string) {
	commands := [][]string{
		{"xclip", "-in", "-selection", "clipboard"},
		{"xsel", "--input", "--clipboard"},
		{"termux-clipboard-set"},
		{"clip.exe"},
	}
	if os.Getenv("WAYLAND_DISPLAY") != "" {
		commands = append([][]string{{"wl-copy"}}, commands...)
	}
	for _, command := range commands {
		if path, err := exec.LookPath(command[0]); err == nil {
			program := exec.Command(path, command[1:]...)
			program.Stdin = strings.NewReader(text)
			_ = program.Run()
			return
		}
	}
}
