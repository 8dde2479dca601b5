//go:build linux

package main

import (
	"bytes"
	"io"
	"os"
	"os/exec"
	"time"

	"github.com/creack/pty"
)

// listIsDrawn is text that the terminal app shows once it has rows.
const listIsDrawn = " by age"

// terminalApp is ccs running on a terminal that answers no query.
type terminalApp struct {
	cmd      *exec.Cmd
	terminal *os.File
}

func (b *bench) openApp(data string) *terminalApp {
	cmd := b.ccsCommand(data)
	terminal := must(pty.StartWithSize(cmd, &pty.Winsize{Cols: 200, Rows: 50}))
	return &terminalApp{cmd: cmd, terminal: terminal}
}

// await reads until text has been drawn.
func (a *terminalApp) await(text string) {
	var drawn []byte
	buffer := make([]byte, 64<<10)
	for !bytes.Contains(drawn, []byte(text)) {
		n := must(a.terminal.Read(buffer))
		drawn = append(drawn, buffer[:n]...)
	}
}

// quit presses ctrl+c, and waits for the app to end.
func (a *terminalApp) quit() {
	must(a.terminal.WriteString("\x03"))
	_, _ = io.Copy(io.Discard, a.terminal) // Reading ends with an error when the app has gone.
	check(a.cmd.Wait())
	check(a.terminal.Close())
}

// measureFirstRows measures from the start of the app until it shows sessions.
func (b *bench) measureFirstRows(data string) measurement {
	return func() sample {
		started := time.Now()
		app := b.openApp(data)
		app.await(listIsDrawn)
		wall := time.Since(started)
		app.quit()
		return sample{wall: wall, memory: peakMemory(app.cmd)}
	}
}

// measureKey measures from a key press until some text is drawn.
func (b *bench) measureKey(data, key, text string) measurement {
	return func() sample {
		app := b.openApp(data)
		app.await(listIsDrawn)
		time.Sleep(200 * time.Millisecond) // The app's start should not count towards the key.
		started := time.Now()
		must(app.terminal.WriteString(key))
		app.await(text)
		wall := time.Since(started)
		app.quit()
		return sample{wall: wall, memory: peakMemory(app.cmd)}
	}
}
