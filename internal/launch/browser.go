package launch

import (
	"os"
	"os/exec"
	"runtime"
)

// Browse opens an address in the user's browser, and does not wait for it.
func Browse(address string) error {
	cmd := browserCommand(address)
	cmd.SysProcAttr = detached() // Ctrl+C is for ccs, and not for the browser.
	if err := cmd.Start(); err != nil {
		return err
	}
	go cmd.Wait() //nolint:errcheck // Its status says nothing of the page.
	return nil
}

func browserCommand(address string) *exec.Cmd {
	if browser := os.Getenv("BROWSER"); browser != "" {
		return exec.Command(browser, address)
	}
	switch runtime.GOOS {
	case "darwin":
		return exec.Command("open", address)
	case "windows":
		return exec.Command("rundll32", "url.dll,FileProtocolHandler", address)
	}
	return exec.Command("xdg-open", address)
}
