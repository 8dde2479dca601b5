//go:build linux

package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/creack/pty"
)

type sample struct {
	wall   time.Duration
	memory int64
}

type samples []sample

func (s samples) median() time.Duration {
	return slices.SortedFunc(slices.Values(s), func(a, b sample) int { return cmp.Compare(a.wall, b.wall) })[len(s)/2].wall
}

func (s samples) peak() int64 {
	return slices.MaxFunc(s, func(a, b sample) int { return cmp.Compare(a.memory, b.memory) }).memory
}

// work does something once, and says what it took.
type work func() sample

// after runs an untimed preparation first.
func (w work) after(prepare func()) work {
	return func() sample {
		prepare()
		return w()
	}
}

// prepare gives a command nothing of this machine's own Claude Code.
func (b *bench) prepare(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir = filepath.Join(b.root, "home")
	cmd.Env = []string{"HOME=" + cmd.Dir, "PATH=" + os.Getenv("PATH"), "TERM=xterm-256color", "LANG=C.UTF-8"}
	return cmd
}

func (b *bench) command(program string, args ...string) work {
	return func() sample { return timed(b.prepare(program, args...)) }
}

func (b *bench) run(data string, args ...string) work {
	return b.command(b.ccs, append([]string{"--claude-dir", data}, args...)...)
}

func timed(cmd *exec.Cmd) sample {
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	started := time.Now()
	err := cmd.Run()
	wall := time.Since(started)
	if foundNothing := filepath.Base(cmd.Path) == "rg" && cmd.ProcessState.ExitCode() == 1; err != nil && !foundNothing {
		panic(fmt.Sprint(cmd.Args, ": ", err, "\n", stderr.String()))
	}
	return sample{wall, peakMemory(cmd)}
}

func peakMemory(cmd *exec.Cmd) int64 {
	return cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss << 10
}

// screen is the terminal app on a terminal that answers no query.
type screen struct {
	cmd      *exec.Cmd
	terminal *os.File
}

func (b *bench) openApp(data string) *screen {
	cmd := b.prepare(b.ccs, "--claude-dir", data)
	return &screen{cmd, must(pty.StartWithSize(cmd, &pty.Winsize{Cols: 200, Rows: 50}))}
}

// await reads until text has been drawn.
func (s *screen) await(text string) {
	var drawn []byte
	for buffer := make([]byte, 64<<10); !bytes.Contains(drawn, []byte(text)); {
		drawn = append(drawn, buffer[:must(s.terminal.Read(buffer))]...)
	}
}

func (s *screen) quit() int64 {
	must(s.terminal.WriteString("\x03"))
	_, _ = io.Copy(io.Discard, s.terminal) // It ends with an error when the app has gone.
	check(errors.Join(s.cmd.Wait(), s.terminal.Close()))
	return peakMemory(s.cmd)
}

func (b *bench) firstRows(data string) work {
	return func() sample {
		started := time.Now()
		app := b.openApp(data)
		app.await(" by age")
		return sample{time.Since(started), app.quit()}
	}
}

// keyToText times from a key press until some text is drawn.
func (b *bench) keyToText(data, keys, text string) work {
	return func() sample {
		app := b.openApp(data)
		app.await(" by age")
		time.Sleep(200 * time.Millisecond)
		started := time.Now()
		must(app.terminal.WriteString(keys))
		app.await(text)
		return sample{time.Since(started), app.quit()}
	}
}
