package codex

import (
	"os"
	"path/filepath"
	"strings"

	"ccs/sessions"
)

// runningSessions finds the sessions whose lock a client holds. It never takes a lock, not even for a moment,
// since a client that met it would refuse to resume.
func runningSessions(lockFolder string) map[string]*sessions.Process {
	locks, _ := os.ReadDir(lockFolder) // Older clients have no such folder.
	if len(locks) == 0 {
		return nil
	}
	holderOf := lockHolders()
	running := map[string]*sessions.Process{}
	for _, lock := range locks {
		if id, isLock := strings.CutSuffix(lock.Name(), ".lock"); isLock && lock.Type().IsRegular() {
			running[id] = holderOf(filepath.Join(lockFolder, lock.Name()))
		}
	}
	return running
}
