package hooks

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"os"
	"os/exec"
	"strings"
	"time"

	"ccs/internal/app"
	"ccs/internal/disk"
	"ccs/internal/launch"
	"ccs/sessions"
	"ccs/sessions/claude"
)

// The client writes a turn's last lines after the hook has fired, so the worker watches the transcript a while longer.
const (
	watchEvery = 100 * time.Millisecond
	// Before the first save, the worker waits up to mostWaits times for the transcript to stay unchanged for shortQuiet.
	shortQuiet = 200 * time.Millisecond
	mostWaits  = 10
	// If the transcript changes within longQuiet of that save, the worker saves it again.
	longQuiet = 1500 * time.Millisecond
	// A fresh session's transcript is waited for this long.
	transcriptPatience = 10 * time.Second
)

// detach hands the event to a worker, and does not wait for it.
func (h *hook) detach() error {
	_, err := h.startWorker(nil)
	return err
}

// startWorker starts a process that handles the event, with its output in a file if one is given.
// The client kills a hook's children, but not those in a process session of their own.
func (h *hook) startWorker(output *os.File) (*exec.Cmd, error) {
	worker, err := launch.Detached("hook", "--worker", "--claude-dir", h.app.Home.Dir)
	if err != nil {
		return nil, err
	}
	payload, err := json.Marshal(h.event)
	if err != nil {
		return nil, err
	}
	reader, writer, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer writer.Close()
	worker.Stdin = reader
	if output != nil {
		worker.Stdout = output
	}
	err = worker.Start()
	_ = reader.Close() // The worker has its own copy.
	if err != nil {
		return nil, err
	}
	slog.Debug("started a worker", "event", h.Name, "pid", worker.Process.Pid)
	_, err = writer.Write(payload)
	return worker, err
}

// runInWorker has a worker carry out a batch, and returns what that reports within batchPatience.
// A batch is not started here first, since stopping it would waste model calls that have been paid for.
func (h *hook) runInWorker(name string) (string, error) {
	// A pipe would end the worker when this process exits.
	report, err := os.CreateTemp("", "ccs-")
	if err != nil {
		return "", err
	}
	_ = os.Remove(report.Name())
	defer func() {
		_ = report.Close()
		_ = os.Remove(report.Name()) // Windows lets a file go only once it is closed.
	}()
	worker, err := h.startWorker(report)
	if err != nil {
		return "", err
	}
	done := make(chan struct{})
	go func() {
		_ = worker.Wait() // A failure is in the report.
		close(done)
	}()
	ending := ""
	select {
	case <-done:
	case <-time.After(batchPatience):
		ending = "\n" + goesOn
	}
	output, err := io.ReadAll(io.NewSectionReader(report, 0, longestAnswer))
	return strings.Trim(fitAnswer(string(output), name)+ending, "\n"), err
}

// work is what a worker does with an event.
func (h *hook) work(ctx context.Context, out io.Writer) error {
	name, isCommand := h.commandName()
	switch {
	case !isCommand:
		openErr := h.noteOpenOrClosed(ctx)
		if h.Name == "SessionStart" && h.Source != "resume" {
			return openErr // There is nothing new to save.
		}
		return errors.Join(openErr, h.checkpoint(ctx))
	case name == "title":
		return h.setTitleOnceWritten(ctx)
	}
	h.runTo(ctx, out, name, h.argsFor(name))
	return nil
}

// noteOpenOrClosed keeps the list of open sessions, from which `ccs reopen` works.
func (h *hook) noteOpenOrClosed(ctx context.Context) error {
	switch {
	case claude.IsScripted():
		return nil
	case h.Name != "SessionEnd":
		return h.app.NoteOpen(ctx, h.Session, h.Name == "SessionStart")
	case h.Reason == "other": // A signal ended the client. Every other reason is something that the user typed.
		return h.app.NoteSignalled(ctx, h.Session)
	}
	return h.app.NoteClosed(ctx, h.Session)
}

// checkpoint saves the session once its transcript is quiet. At the session's end it also summarises and syncs.
func (h *hook) checkpoint(ctx context.Context) error {
	for range mostWaits {
		if !h.changesWithin(disk.StampOf(h.Transcript), shortQuiet) {
			break
		}
	}
	saved := disk.StampOf(h.Transcript)
	s, err := h.app.Checkpoint(ctx, h.caller, h.Transcript, h.saveTag())
	if err == nil && saved.Kind != disk.Missing && h.changesWithin(saved, longQuiet) {
		time.Sleep(shortQuiet)
		s, err = h.app.Checkpoint(ctx, h.caller, h.Transcript, h.saveTag())
	}
	if s == nil || h.Name != "SessionEnd" {
		return err
	}
	summaryErr := h.app.AutoSummarize(ctx, s)
	syncErr := h.app.AutoSync(ctx)
	return errors.Join(err, summaryErr, syncErr)
}

// saveTag is the tag for a save at this event, if it has one.
func (e event) saveTag() string {
	switch {
	case e.Name == "PreCompact":
		return sessions.TagPreCompact
	case e.Name == "SessionEnd" && e.Reason == "clear":
		return sessions.TagPreClear
	}
	return ""
}

// changesWithin waits until the transcript differs from a stamp, and reports whether that happened in time.
func (h *hook) changesWithin(from disk.Stamp, wait time.Duration) bool {
	for ; wait > 0 && disk.StampOf(h.Transcript) == from; wait -= watchEvery {
		time.Sleep(watchEvery)
	}
	return disk.StampOf(h.Transcript) != from
}

// setTitleOnceWritten is for a fresh session, which has no transcript until the client has stored the command's answer.
func (h *hook) setTitleOnceWritten(ctx context.Context) error {
	h.changesWithin(disk.Stamp{}, transcriptPatience)
	time.Sleep(shortQuiet)
	_, err := h.app.Rename(ctx, h.caller, app.Current, h.typedTitle(), app.ChangeOptions{LockTimeout: patience})
	return err
}
