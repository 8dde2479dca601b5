// Package debuglog installs the default slog logger, which writes a file that a user can attach to a bug report.
//
// Code elsewhere calls slog.Debug. It must pass no transcript text, title, query or secret. It may pass an error or a
// recovered panic's error as it is, because the log leaves out the message, which can quote any of those.
package debuglog

import (
	"errors"
	"fmt"
	"io/fs"
	"log"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
)

const (
	// Variable turns the log on. Its value is the log's path, or 1 for defaultName in the user's home.
	Variable    = "CCS_DEBUG"
	defaultName = "ccs-debug.log"
)

// Start installs the default logger, and reports whether it writes anything. Call it first in main.
// With the log off, or after an error, the logger discards everything.
//
// In the child process that records a crash, Start does that job and exits.
func Start() (enabled bool, err error) {
	install(slog.DiscardHandler)
	path, err := pathFor(os.Getenv(Variable))
	if path == "" || err != nil {
		return false, err
	}
	file := logFile{path: path}
	if err := file.prepare(); err != nil {
		return false, err
	}
	handler := slog.NewTextHandler(file, &slog.HandlerOptions{Level: slog.LevelDebug, ReplaceAttr: hideErrorMessage})
	if os.Getenv(recorderVariable) != "" {
		recordCrash(handler)
		os.Exit(0)
	}
	// Hooks and other children may start in another directory, and must write to the same file.
	if err := os.Setenv(Variable, path); err != nil {
		return false, err
	}
	install(handler.WithAttrs([]slog.Attr{slog.Int("pid", os.Getpid())}))
	if err := startCrashRecorder(); err != nil {
		slog.Debug("a crash will not be recorded", "error", err)
	}
	return true, nil
}

// install sets slog's default handler. That also redirects the log package, which is undone here:
// libraries write there what the user should see, and what may not be fit to share.
func install(handler slog.Handler) {
	slog.SetDefault(slog.New(handler))
	log.SetOutput(os.Stderr)
	log.SetFlags(log.LstdFlags)
}

// pathFor returns the absolute path that a value of Variable stands for, or "" if it turns the log off.
func pathFor(value string) (string, error) {
	switch strings.ToLower(value) {
	case "", "0", "false", "no", "off":
		return "", nil
	case "1", "true", "yes", "on":
		home, err := os.UserHomeDir()
		return filepath.Join(home, defaultName), err
	}
	return filepath.Abs(value)
}

func hideErrorMessage(_ []string, attr slog.Attr) slog.Attr {
	if err, isError := attr.Value.Any().(error); isError {
		return slog.String(attr.Key, describe(err))
	}
	return attr
}

// describe lists what an error is made of, outermost first, as in "*fmt.wrapError: open: permission denied".
func describe(err error) string {
	if joined, isJoined := err.(interface{ Unwrap() []error }); isJoined {
		var parts []string
		for _, part := range joined.Unwrap() {
			parts = append(parts, describe(part))
		}
		return "(" + strings.Join(parts, "; ") + ")"
	}
	if cause := errors.Unwrap(err); cause != nil {
		return label(err) + ": " + describe(cause)
	}
	return label(err)
}

// label is an error's message if no text of the user's can be in it, and otherwise its type.
func label(err error) string {
	switch known := err.(type) { //nolint:errorlint // Each level is described by itself.
	case *fs.PathError:
		return known.Op
	case *os.LinkError:
		return known.Op
	case *exec.ExitError, runtime.Error:
		return err.Error()
	}
	// An error that is a number, such as an errno or an SQLite code, has a fixed message.
	if code := reflect.ValueOf(err); code.CanInt() || code.CanUint() {
		return err.Error()
	}
	return fmt.Sprintf("%T", err)
}
