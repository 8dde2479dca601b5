package codex

import (
	"errors"
	"os"

	"golang.org/x/sys/windows"

	"ccs/sessions"
)

// lockHolders returns a function that gives the process which has locked a file, or nil. Here a lock keeps others from reading.
func lockHolders() func(file string) *sessions.Process {
	return func(file string) *sessions.Process {
		_, err := os.ReadFile(file)
		if errors.Is(err, windows.ERROR_LOCK_VIOLATION) || errors.Is(err, windows.ERROR_SHARING_VIOLATION) {
			return new(sessions.Process)
		}
		return nil
	}
}
