//go:build linux

package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

// sample is what one run took.
type sample struct {
	wall time.Duration
	// memory is the peak resident size in bytes.
	memory int64
}

type samples []sample

func (s samples) medianTime() time.Duration {
	sorted := slices.SortedFunc(slices.Values(s), func(a, b sample) int { return cmp.Compare(a.wall, b.wall) })
	return sorted[len(sorted)/2].wall
}

func (s samples) peakMemory() int64 {
	return slices.MaxFunc(s, func(a, b sample) int { return cmp.Compare(a.memory, b.memory) }).memory
}

// measurement does some work once each time it is called, and returns what that took.
type measurement func() sample

// withSetup returns a measurement that calls setup first, without timing it.
func (m measurement) withSetup(setup func()) measurement {
	return func() sample {
		setup()
		return m()
	}
}

// command prepares a program to run in an empty home, where it cannot reach this machine's own Claude Code.
func (b *bench) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir = filepath.Join(b.root, "home")
	cmd.Env = []string{"HOME=" + cmd.Dir, "PATH=" + os.Getenv("PATH"), "TERM=xterm-256color", "LANG=C.UTF-8"}
	return cmd
}

// ccsCommand prepares ccs to run on a data dir.
func (b *bench) ccsCommand(data string, args ...string) *exec.Cmd {
	return b.command(b.ccs, append([]string{"--claude-dir", data}, args...)...)
}

// runCCS runs ccs now.
func (b *bench) runCCS(data string, args ...string) sample {
	return timeCommand(b.ccsCommand(data, args...))
}

// measureCCS returns a measurement that runs ccs.
func (b *bench) measureCCS(data string, args ...string) measurement {
	return func() sample { return b.runCCS(data, args...) }
}

// measureProgram returns a measurement that runs any program.
func (b *bench) measureProgram(program string, args ...string) measurement {
	return func() sample { return timeCommand(b.command(program, args...)) }
}

// flushDisk waits for pending writes, so that they do not slow the next measurement.
func (b *bench) flushDisk() { timeCommand(b.command("sync")) }

// listedSession is the part of `ccs list --json` that the benchmarks need.
type listedSession struct {
	ID   string `json:"id"`
	Dir  string `json:"dir"`
	Path string `json:"path"`
}

func (b *bench) newestSession(data string) listedSession {
	output := must(b.ccsCommand(data, "list", "--json").Output())
	var listed []listedSession
	check(json.Unmarshal(output, &listed))
	return listed[0]
}

// timeCommand runs a command to its end, and panics if it fails.
func timeCommand(cmd *exec.Cmd) sample {
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	started := time.Now()
	err := cmd.Run()
	wall := time.Since(started)
	grepFoundNothing := filepath.Base(cmd.Path) == "rg" && cmd.ProcessState.ExitCode() == 1
	if err != nil && !grepFoundNothing {
		panic(fmt.Sprint(cmd.Args, ": ", err, "\n", stderr.String()))
	}
	return sample{wall: wall, memory: peakMemory(cmd)}
}

// peakMemory returns the most bytes that a finished command held.
func peakMemory(cmd *exec.Cmd) int64 {
	return cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss * 1024
}

// peakMemorySoFar is peakMemory for a command that still runs.
func peakMemorySoFar(cmd *exec.Cmd) int64 {
	status := must(os.ReadFile(fmt.Sprintf("/proc/%d/status", cmd.Process.Pid)))
	_, rest, _ := strings.Cut(string(status), "VmHWM:")
	var kibibytes int64
	must(fmt.Sscan(rest, &kibibytes))
	return kibibytes * 1024
}
