package disk

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"github.com/gofrs/flock"
)

const lockPoll = 15 * time.Millisecond

// LockedError reports a lock that was still held when the wait ran out.
type LockedError struct{ Holder string }

func (e *LockedError) Error() string { return "the data dir is locked by " + e.Holder }

// Lock takes an OS file lock, which ends with the process, waiting up to patience for it.
func Lock(ctx context.Context, name string, patience time.Duration) (unlock func(), err error) {
	if StampOf(name).Kind == Special { // Opening a pipe would wait for ever.
		return nil, &fs.PathError{Op: "lock", Path: name, Err: ErrNotRegular}
	}
	lock := flock.New(name, flock.SetPermissions(FileMode))
	holderFile := name + ".holder" // Windows does not let others read a locked file.
	held, err := poll(ctx, patience, lock.TryLock)
	if err != nil {
		return nil, err
	}
	if !held {
		holder, _ := ReadSmall(holderFile, 1024)
		return nil, &LockedError{"another ccs process" + string(holder)}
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
	held, err := poll(ctx, clientLockStale+clientLockRefresh, func() (bool, error) {
		if info, err := os.Stat(dir); err == nil && time.Since(info.ModTime()) > clientLockStale {
			_ = os.Remove(dir) // If this fails, so does the Mkdir.
		}
		err := os.Mkdir(dir, DirMode)
		if errors.Is(err, fs.ErrExist) {
			return false, nil
		}
		return err == nil, err
	})
	if err != nil {
		return nil, err
	}
	if !held {
		return nil, &LockedError{"Claude Code, which holds " + dir}
	}
	stop := make(chan struct{})
	go func() {
		for tick := time.Tick(clientLockRefresh); ; {
			select {
			case now := <-tick:
				_ = os.Chtimes(dir, now, now)
			case <-stop:
				return
			}
		}
	}()
	return func() {
		close(stop)
		_ = os.Remove(dir) // A lock left behind goes stale.
	}, nil
}

func poll(ctx context.Context, patience time.Duration, try func() (bool, error)) (bool, error) {
	for deadline := time.Now().Add(patience); ; {
		if ok, err := try(); ok || err != nil || !time.Now().Before(deadline) {
			return ok, err
		}
		select {
		case <-ctx.Done():
			return false, ctx.Err()
		case <-time.After(lockPoll):
		}
	}
}
