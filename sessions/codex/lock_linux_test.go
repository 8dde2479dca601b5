package codex_test

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"

	. "ccs/internal/fixture"
)

func TestSessionRunsWhileItsLockIsHeld(t *testing.T) {
	r := newRollout().Prompt("one")
	dir := dataDirWith(t, r)
	name := "thread-writer-locks/" + r.ID + ".lock"
	write(t, dir, name, "")
	Equal(t, list(t, dir)[r.ID].Running == nil, true)

	lock, err := os.Open(filepath.Join(dir, name))
	Must(t, err)
	defer lock.Close()
	Must(t, syscall.Flock(int(lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB))
	Equal(t, list(t, dir)[r.ID].Running != nil, true)
}
