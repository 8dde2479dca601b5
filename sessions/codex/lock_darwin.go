package codex

import (
	"golang.org/x/sys/unix"

	"ccs/internal/disk"
	"ccs/sessions"
)

// lockHolders returns a function that gives the process which has locked a file, or nil.
// On this system, asking about one kind of lock tells of the other kind too, though not of its holder.
func lockHolders() func(file string) *sessions.Process {
	return func(file string) *sessions.Process {
		f, err := disk.Open(file)
		if err != nil {
			return nil
		}
		defer f.Close()
		lock := unix.Flock_t{Type: unix.F_WRLCK}
		if err := unix.FcntlFlock(f.Fd(), unix.F_GETLK, &lock); err != nil {
			return &sessions.Process{Unsure: err.Error()}
		}
		if lock.Type == unix.F_UNLCK {
			return nil
		}
		return &sessions.Process{PID: max(int(lock.Pid), 0)}
	}
}
