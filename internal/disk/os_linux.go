package disk

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// renameExclusive renames in one step, and fails if the new name is taken.
func renameExclusive(from, to string) error {
	return unix.Renameat2(unix.AT_FDCWD, from, unix.AT_FDCWD, to, unix.RENAME_NOREPLACE)
}

// syncDevices syncs, as a whole, each file system that holds one of the directories. It skips those that are gone.
func syncDevices(dirs []string) error {
	synced := map[uint64]bool{}
	for _, dir := range dirs {
		var stat unix.Stat_t
		err := unix.Stat(dir, &stat)
		if err == nil && !synced[stat.Dev] {
			err = syncDevice(dir)
			synced[stat.Dev] = err == nil
		}
		if err != nil && !IsMissing(err) {
			return err
		}
	}
	return nil
}

func syncDevice(dir string) error {
	f, err := os.Open(dir)
	if err != nil {
		return err
	}
	defer f.Close()
	var system unix.Statfs_t
	if err := unix.Fstatfs(int(f.Fd()), &system); err != nil {
		return err
	}
	if system.Type == unix.FUSE_SUPER_MAGIC || system.Type == unix.V9FS_MAGIC {
		return errors.ErrUnsupported // These pass only the sync of a single file on to the disk behind them.
	}
	return unix.Syncfs(int(f.Fd()))
}
