//go:build unix

package disk

import (
	"io/fs"
	"os"

	"golang.org/x/sys/unix"
)

// workingDir is AT_FDCWD, a negative number, as a uintptr.
const workingDir = ^uintptr(-unix.AT_FDCWD - 1)

// openDirectory spares the five system calls with which os.Open tries to have a file polled.
func openDirectory(name string) (*os.File, error) {
	const flags = unix.O_RDONLY | unix.O_DIRECTORY | unix.O_CLOEXEC
	fd, err := unix.Open(name, flags, 0)
	for err == unix.EINTR {
		fd, err = unix.Open(name, flags, 0)
	}
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: name, Err: err}
	}
	return os.NewFile(uintptr(fd), name), nil
}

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
