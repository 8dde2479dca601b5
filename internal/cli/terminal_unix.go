//go:build unix

package cli

import (
	"fmt"

	"github.com/charmbracelet/x/term"
	"golang.org/x/sys/unix"
)

// terminalID tells this terminal from any other, and from a later one on the same device.
func terminalID() string {
	for fd := range 3 {
		var stat unix.Stat_t
		if term.IsTerminal(uintptr(fd)) && unix.Fstat(fd, &stat) == nil {
			leader, _ := unix.Getsid(0)
			return fmt.Sprint(stat.Rdev, " ", leader)
		}
	}
	return ""
}
