package debuglog

import (
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"ccs/internal/fixture"
)

const (
	// actionVariable makes the test binary act as a program that uses the log.
	actionVariable = "DEBUGLOG_TEST_ACTION"
	privateWord    = "quokka"
)

func TestMain(m *testing.M) {
	action := os.Getenv(actionVariable)
	if action == "" {
		os.Exit(m.Run())
	}
	if _, err := Start(); err != nil {
		fmt.Fprintln(os.Stderr, err)
	}
	switch action {
	case "log an error":
		failure := &fs.PathError{Op: "open", Path: privateWord, Err: syscall.EACCES}
		slog.Debug("failed", "error", errors.Join(fmt.Errorf("%s: %w", privateWord, failure), errors.New(privateWord)))
	case "fill the log":
		for range 30 {
			slog.Debug(strings.Repeat("x", maxBytes/10))
		}
	case "panic":
		go panicWithText()
		select {}
	case "index past the end":
		fmt.Println(os.Args[len(action)])
	}
}

func panicWithText() { panic(privateWord + "\ngoroutine " + privateWord) }

// run performs an action in a child process whose home and directory is the world's root, and returns its output.
func run(w *fixture.World, setting, action string) string {
	self, err := os.Executable()
	fixture.Must(w.T, err)
	cmd := exec.Command(self)
	cmd.Dir = w.Root
	cmd.Env = append(os.Environ(), Variable+"="+setting, actionVariable+"="+action)
	output, _ := cmd.CombinedOutput() // Some actions crash.
	return string(output)
}

func TestNothingIsWrittenWhenTheLogIsOff(t *testing.T) {
	w := fixture.New(t)
	for _, setting := range []string{"", "0", "off"} {
		fixture.Equal(t, run(w, setting, "log an error"), "")
		fixture.Equal(t, w.Has(filepath.Join(w.Root, defaultName)), false)
	}
	fixture.Equal(t, w.Has(filepath.Join(w.Root, "off")), false)
}

func TestAnErrorIsLoggedWithoutItsMessage(t *testing.T) {
	w := fixture.New(t)
	run(w, "1", "log an error")
	logged := w.Read(filepath.Join(w.Root, defaultName))
	fixture.Contains(t, logged, "msg=failed", "open: "+syscall.EACCES.Error())
	fixture.Lacks(t, logged, privateWord)
}

func TestACrashIsLoggedWithItsStackAndWithoutItsValue(t *testing.T) {
	w := fixture.New(t)
	fixture.Contains(t, run(w, "my.log", "panic"), "panic: "+privateWord)
	run(w, "my.log", "index past the end")
	logged := w.Read(filepath.Join(w.Root, "my.log"))
	fixture.Contains(t, logged, "debuglog.panicWithText", "debuglog_test.go:", "index out of range")
	fixture.Lacks(t, logged, privateWord)
}

func TestTheLogIsPrivateAndBounded(t *testing.T) {
	w := fixture.New(t)
	run(w, "my.log", "fill the log")
	for _, name := range []string{"my.log", "my.log.old"} {
		info, err := os.Stat(filepath.Join(w.Root, name))
		fixture.Must(t, err)
		if info.Size() == 0 || info.Size() > maxBytes {
			t.Errorf("%s has %d bytes", name, info.Size())
		}
		if runtime.GOOS != "windows" {
			fixture.Equal(t, info.Mode().Perm(), 0o600)
		}
	}
}

func TestAFileOfTheUsersIsLeftAlone(t *testing.T) {
	for _, name := range []string{"notes", "notes.old"} {
		w := fixture.New(t)
		path := filepath.Join(w.Root, name)
		w.Write(path, "my notes")
		fixture.Contains(t, run(w, "notes", "fill the log"), "is not a debug log")
		fixture.Equal(t, w.Read(path), "my notes")
	}
}
