//go:build unix

package disk

import "golang.org/x/sys/unix"

const (
	onlyDirectory = unix.O_DIRECTORY
	// workingDir is AT_FDCWD, a negative number, as a uintptr.
	workingDir = ^uintptr(-unix.AT_FDCWD - 1)
)

// Stamp stamps a path below the directory, following symlinks.
func (d *Dir) Stamp(name string) Stamp {
	var stat unix.Stat_t
	err := unix.Fstatat(int(d.fd), name, &stat, 0)
	for err == unix.EINTR {
		err = unix.Fstatat(int(d.fd), name, &stat, 0)
	}
	if err != nil {
		return Stamp{}
	}
	stamp := Stamp{Size: stat.Size, ModTime: stat.Mtim.Nano(), Changed: stat.Ctim.Nano(), Inode: stat.Ino, Kind: Special}
	switch stat.Mode & unix.S_IFMT {
	case unix.S_IFREG:
		stamp.Kind = Regular
	case unix.S_IFDIR:
		stamp.Kind = Directory
	}
	return stamp
}
