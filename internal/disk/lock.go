package disk

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"time"

	"github.com/gofrs/flock"
)

const (
	lockPollInterval = 15 * time.Millisecond
	maxHolderBytes   = 1024
)

// LockedError reports a lock that was still held when the wait ran out.
type LockedError struct{ Holder string }

func (e *LockedError) Error() string { return "the data dir is locked by " + e.Holder }

// Lock takes an OS file lock, and waits for it no longer than timeout. The system releases the lock if the process dies.
func Lock(ctx context.Context, name string, timeout time.Duration) (unlock func(), err error) {
	if StampOf(name).Kind == Special { // Opening a pipe would wait for ever.
		return nil, &fs.PathError{Op: "lock", Path: name, Err: ErrNotRegular}
	}
	lock := flock.New(name, flock.SetPermissions(FileMode))
	// Who holds the lock is written to a second file, because Windows does not let others read a locked one.
	holderFile := name + ".holder"
	held, err := poll(ctx, timeout, lock.TryLock)
	if err != nil {
		return nil, err
	}
	if !held {
		slog.Debug("gave up waiting for a lock", "timeout", timeout)
		holder, _ := ReadSmall(holderFile, maxHolderBytes)
		return nil, &LockedError{Holder: "another ccs process" + string(holder)}
	}
	holder := fmt.Sprintf(" (pid %d, since %s)", os.Getpid(), time.Now().Format(time.TimeOnly))
	_ = os.WriteFile(holderFile, []byte(holder), FileMode) // Only improves a message.
	return func() {
		_ = os.Remove(holderFile)
		_ = lock.Unlock()
	}, nil
}

// Claude Code takes over a lock directory that is 10 seconds old.
const (
	clientLockStale   = 10 * time.Second
	clientLockRefresh = 2 * time.Second
)

// LockAsClient takes the lock that Claude Code uses for a shared file: a
// directory beside it, whose mtime the holder keeps fresh.
func LockAsClient(ctx context.Context, name string) (unlock func(), err error) {
	dir := name + ".lock"
	held, err := poll(ctx, clientLockStale+clientLockRefresh, func() (bool, error) { return tryClientLock(dir) })
	if err != nil {
		return nil, err
	}
	if !held {
		return nil, &LockedError{Holder: "Claude Code, which holds " + dir}
	}
	stop := make(chan struct{})
	go refreshClientLock(dir, stop)
	return func() {
		close(stop)
		_ = os.Remove(dir) // A lock left behind goes stale.
	}, nil
}

// tryClientLock creates the lock directory, after removing a stale one.
func tryClientLock(dir string) (held bool, err error) {
	if info, err := os.Stat(dir); err == nil && time.Since(info.ModTime()) > clientLockStale {
		slog.Debug("taking over a stale lock of Claude Code's")
		_ = os.Remove(dir) // If this fails, so does the Mkdir.
	}
	err = os.Mkdir(dir, DirMode)
	if errors.Is(err, fs.ErrExist) {
		return false, nil
	}
	return err == nil, err
}

// refreshClientLock touches the lock directory until stop is closed, so that Claude Code does not take it for stale.
func refreshClientLock(dir string, stop <-chan struct{}) {
	ticks := time.Tick(clientLockRefresh)
	for {
		select {
		case now := <-ticks:
			_ = os.Chtimes(dir, now, now)
		case <-stop:
			return
		}
	}
}

// poll calls try until it succeeds or fails, or the time is up. It always calls it at least once.
func poll(ctx context.Context, timeout time.Duration, try func() (bool, error)) (bool, error) {
	deadline := time.Now().Add(timeout)
	for {
		succeeded, err := try()
		if succeeded || err != nil || !time.Now().Before(deadline) {
			return succeeded, err
		}
		select {
		case <-ctx.Done():
			return false, ctx.Err()
		case <-time.After(lockPollInterval):
		}
	}
}
