package cli

import (
	"os"
	"strconv"

	"github.com/charmbracelet/x/term"
)

// terminalID tells consoles apart by the shell that runs in each.
func terminalID() string {
	if !term.IsTerminal(os.Stdin.Fd()) && !term.IsTerminal(os.Stdout.Fd()) {
		return ""
	}
	return strconv.Itoa(os.Getppid())
}
