package debuglog

import (
	"io"
	"log/slog"
	"os"
	"os/exec"
	"os/signal"
	"runtime/debug"
	"strings"
)

const (
	// recorderVariable tells a copy of ccs that it is the crash recorder.
	recorderVariable = "CCS_DEBUG_RECORDER"
	maxReportBytes   = 256 << 10
)

// startCrashRecorder has the Go runtime send its crash report to a child process, which ends when this one does.
// A deferred recover would miss a panic in another goroutine. And the report cannot go straight to the log,
// because it begins with the panic's value, which may quote a transcript.
func startCrashRecorder() error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	reader, writer, err := os.Pipe()
	if err != nil {
		return err
	}
	defer reader.Close()
	defer writer.Close() // The runtime keeps a duplicate.
	recorder := exec.Command(self)
	recorder.Env = append(os.Environ(), recorderVariable+"=1")
	recorder.Stdin = reader
	recorder.Stderr = os.Stderr // Whoever reads our output to its end thus also waits for the record.
	if err := recorder.Start(); err != nil {
		return err
	}
	return debug.SetCrashOutput(writer, debug.CrashOptions{})
}

// recordCrash waits until the parent process ends, and logs its stack if it crashed.
func recordCrash(handler slog.Handler) {
	signal.Ignore(os.Interrupt) // Ctrl+C is for the parent.
	parent := os.Getppid()
	report, _ := io.ReadAll(io.LimitReader(os.Stdin, maxReportBytes)) // Part of a report is still worth having.
	if len(report) == 0 {
		return
	}
	cause, stack := splitCrashReport(string(report))
	slog.New(handler).Error("crash", "pid", parent, "cause", cause, "stack", stack)
}

// splitCrashReport returns the stack in a crash report, and its first line if the Go runtime worded that itself.
func splitCrashReport(report string) (cause, stack string) {
	cause, _, _ = strings.Cut(report, "\n")
	if !strings.HasPrefix(cause, "panic: runtime error: ") && !strings.HasPrefix(cause, "fatal error: ") {
		cause = "(left out)"
	}
	// The runtime indents the further lines of a panic's value, so none of them can pass for the stack's first.
	if start := strings.Index(report, "\ngoroutine "); start >= 0 {
		stack = report[start+1:]
	}
	return cause, stack
}
