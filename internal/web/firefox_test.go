//go:build browser

package web

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	. "ccs/internal/fixture"
)

var firefox, _ = exec.LookPath("firefox-esr")

// firefoxSettings keep Firefox off the network, ask for dark pages, and let it choose a free port for its driver.
const firefoxSettings = `
user_pref("network.dns.disabled", true);
user_pref("network.proxy.type", 0);
user_pref("network.trr.mode", 5);
user_pref("layout.css.prefers-color-scheme.content-override", 0);
user_pref("marionette.port", 0);
`

// printInFirefox returns a page as a PDF. It speaks Marionette, in which a message is its length, a colon and some JSON.
func printInFirefox(t *testing.T, address string) (pdf []byte) {
	connection := startFirefox(t)
	answers := bufio.NewReader(connection)
	read := func() []byte {
		var length int
		_, err := fmt.Fscanf(answers, "%d:", &length)
		Must(t, err)
		message := make([]byte, length)
		_, err = io.ReadFull(answers, message)
		Must(t, err)
		return message
	}
	call := func(name, parameters string, result any) {
		message := fmt.Sprintf(`[0,1,%q,%s]`, name, parameters)
		fmt.Fprintf(connection, "%d:%s", len(message), message)
		var failure struct{ Message string }
		Must(t, json.Unmarshal(read(), &[]any{nil, nil, &failure, result}))
		Equal(t, failure.Message, "")
	}
	read() // The greeting.
	call("WebDriver:NewSession", "{}", nil)
	call("WebDriver:Navigate", fmt.Sprintf(`{"url":%q}`, address), nil)
	var printed struct{ Value []byte }
	call("WebDriver:Print", `{"background":true,"shrinkToFit":false}`, &printed)
	return printed.Value
}

// startFirefox starts a headless Firefox with a home of its own, and connects to its driver.
func startFirefox(t *testing.T) net.Conn {
	if firefox == "" {
		t.Skip("firefox-esr is not installed")
	}
	home, err := os.MkdirTemp(tempDir, "firefox")
	Must(t, err)
	Must(t, os.WriteFile(filepath.Join(home, "user.js"), []byte(firefoxSettings), 0o600))
	command := exec.CommandContext(t.Context(), firefox, "--headless", "--marionette", "--no-remote", "--profile", home)
	command.Env = []string{"PATH=/usr/bin:/bin", "HOME=" + home, "TMPDIR=" + home}
	Must(t, command.Start())
	t.Cleanup(func() {
		_ = command.Wait() // The end of the test has killed it.
		_ = os.RemoveAll(home)
	})
	deadline := time.Now().Add(2 * time.Minute)
	for ; time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
		if port, _ := os.ReadFile(filepath.Join(home, "MarionetteActivePort")); len(port) > 0 {
			connection, err := net.Dial("tcp", "127.0.0.1:"+strings.TrimSpace(string(port)))
			Must(t, err)
			t.Cleanup(func() { _ = connection.Close() })
			Must(t, connection.SetDeadline(deadline))
			return connection
		}
	}
	t.Fatal("Firefox did not start")
	return nil
}
