package debuglog

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
)

const (
	// When the log reaches maxBytes, it replaces the file whose name ends in oldSuffix, and a new log begins.
	maxBytes  = 1 << 20
	oldSuffix = ".old"
	fileMode  = 0o600
	// recordStart is how slog's text handler begins each record.
	recordStart = "time="
)

// logFile appends to the log. It opens the file for each write, because another ccs process may have begun a new one.
type logFile struct{ path string }

// prepare creates the log, and makes it private. It refuses a path at which logging would spoil a file of the user's.
func (l logFile) prepare() error {
	for _, path := range []string{l.path, l.path + oldSuffix} {
		if err := checkIsLogOrMissing(path); err != nil {
			return err
		}
	}
	if _, err := l.Write(nil); err != nil {
		return err
	}
	_ = os.Chmod(l.path, fileMode) // FAT and some network disks have no modes.
	return nil
}

func checkIsLogOrMissing(path string) error {
	info, err := os.Lstat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	if !info.Mode().IsRegular() {
		return fmt.Errorf("%s is not a regular file", path)
	}
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	start, err := io.ReadAll(io.LimitReader(f, int64(len(recordStart))))
	if !strings.HasPrefix(recordStart, string(start)) {
		return fmt.Errorf("%s exists, and is not a debug log", path)
	}
	return err
}

// Write appends one whole record.
func (l logFile) Write(record []byte) (int, error) {
	if info, err := os.Stat(l.path); err == nil && info.Size()+int64(len(record)) > maxBytes {
		if err := os.Rename(l.path, l.path+oldSuffix); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return 0, err
		}
	}
	f, err := os.OpenFile(l.path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, fileMode)
	if err != nil {
		return 0, err
	}
	written, err := f.Write(record)
	return written, errors.Join(err, f.Close())
}
