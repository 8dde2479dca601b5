package hooks

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"time"

	"ccs/internal/app"
	"ccs/internal/disk"
	"ccs/internal/launch"
	"ccs/sessions"
)

// The client writes a turn's last lines after the hook has fired, so the worker watches the transcript a while longer.
const (
	watchEvery = 100 * time.Millisecond
	firstQuiet = 200 * time.Millisecond
	lastQuiet  = 1500 * time.Millisecond
)

// detach hands the event to a worker. The client kills a hook's children, but not those in a session of their own.
func (h *hook) detach() error {
	cmd, err := launch.Detached("hook", "--worker", "--claude-dir", h.app.Home.Dir)
	if err != nil {
		return err
	}
	payload, _ := json.Marshal(h.event)
	in, out, err := os.Pipe()
	if err != nil {
		return err
	}
	cmd.Stdin = in
	if err = errors.Join(cmd.Start(), in.Close()); err == nil {
		_, err = out.Write(payload)
	}
	return errors.Join(err, out.Close())
}

func (h *hook) work(ctx context.Context) error {
	if h.Command != "" {
		return h.titleOnceWritten(ctx)
	}
	tag := ""
	if h.Name == "PreCompact" {
		tag = sessions.TagPreCompact
	} else if h.Name == "SessionEnd" && h.Reason == "clear" {
		tag = sessions.TagPreClear
	}
	for range 10 {
		if !h.changesWithin(disk.StampOf(h.Transcript), firstQuiet) {
			break
		}
	}
	saved := disk.StampOf(h.Transcript)
	s, err := h.app.Checkpoint(ctx, h.Session, h.Transcript, h.Dir, tag)
	if err == nil && saved.Kind != disk.Missing && h.changesWithin(saved, lastQuiet) {
		time.Sleep(firstQuiet)
		s, err = h.app.Checkpoint(ctx, h.Session, h.Transcript, h.Dir, tag)
	}
	if s != nil && h.Name == "SessionEnd" {
		err = errors.Join(err, h.app.WrapUp(ctx, s), h.app.AutoSync(ctx))
	}
	return err
}

func (h *hook) changesWithin(from disk.Stamp, wait time.Duration) bool {
	for ; wait > 0 && disk.StampOf(h.Transcript) == from; wait -= watchEvery {
		time.Sleep(watchEvery)
	}
	return disk.StampOf(h.Transcript) != from
}

// titleOnceWritten is for a fresh session, which has no transcript until the client has stored the command's answer.
func (h *hook) titleOnceWritten(ctx context.Context) error {
	h.changesWithin(disk.Stamp{}, 10*time.Second)
	time.Sleep(firstQuiet)
	_, err := h.app.Rename(ctx, h.caller, app.Current, h.Arguments, app.ChangeOptions{Patience: time.Minute})
	return err
}
