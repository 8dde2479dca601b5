package disk

import (
	"os"
	"path/filepath"
	"syscall"
)

const workingDir = 0

func openDirectory(name string) (*os.File, error) { return os.Open(name) }

// Stamp stamps a path below the directory, following symlinks.
func (d *Dir) Stamp(name string) Stamp {
	if d.file != nil {
		name = filepath.Join(d.file.Name(), name)
	}
	info, err := os.Stat(name)
	if err != nil {
		return Stamp{}
	}
	stamp := Stamp{Size: info.Size(), ModTime: info.ModTime().UnixNano(), Kind: Special}
	if data, ok := info.Sys().(*syscall.Win32FileAttributeData); ok {
		// A file id would cost a handle per file; the creation time also tells a replaced file.
		stamp.Inode = uint64(data.CreationTime.Nanoseconds())
	}
	switch {
	case info.Mode().IsRegular():
		stamp.Kind = Regular
	case info.IsDir():
		stamp.Kind = Directory
	}
	return stamp
}
