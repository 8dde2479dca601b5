package launch

import (
	"os"
	"os/exec"
	"runtime"
)

// Browse opens an address in the user's browser, and does not wait for it.
func Browse(address string) error {
	args := map[string][]string{"darwin": {"open"}, "windows": {"rundll32", "url.dll,FileProtocolHandler"}}[runtime.GOOS]
	if browser := os.Getenv("BROWSER"); browser != "" {
		args = []string{browser}
	} else if args == nil {
		args = []string{"xdg-open"}
	}
	cmd := exec.Command(args[0], append(args[1:], address)...)
	cmd.SysProcAttr = detached() // Ctrl+C is for ccs, and not for the browser.
	if err := cmd.Start(); err != nil {
		return err
	}
	go cmd.Wait() //nolint:errcheck // Its status says nothing of the page.
	return nil
}
