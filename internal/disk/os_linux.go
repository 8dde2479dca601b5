package disk

import "golang.org/x/sys/unix"

// renameExclusive renames in one step, and fails if the new name is taken.
func renameExclusive(from, to string) error {
	return unix.Renameat2(unix.AT_FDCWD, from, unix.AT_FDCWD, to, unix.RENAME_NOREPLACE)
}

// syncDevice syncs the whole file system that holds a file.
func syncDevice(name string) error {
	f, err := Open(name)
	if err != nil {
		return err
	}
	defer f.Close()
	return unix.Syncfs(int(f.Fd()))
}
