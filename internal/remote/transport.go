package remote

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"ccs/internal/anypath"
	"ccs/internal/disk"
	"ccs/sessions/claude"
)

// root is ccs's own folder on a remote, so that it never lists or touches anything else there.
const root = "ccs-sync"

// transport moves files. Names have forward slashes.
type transport interface {
	list(ctx context.Context) (listing, error)
	// copy takes the names from one folder to another, and skips those that have gone. A folder is a local path, or one that at gave.
	copy(ctx context.Context, from, to string, names []string) error
	erase(ctx context.Context, names []string) error
	at(name string) string
	// isAbandoned reports whether a part file is from an upload that has ended.
	isAbandoned(name string) bool
	// trash lists, by their full paths, the files that cloud clients have kept of ccs's erased ones.
	trash() []string
}

// listing has a line of SIZE;NAME for each file, in any order.
type listing string

func (l listing) all(yield func(name string, size int64) bool) {
	for line := range strings.Lines(string(l)) {
		digits, name, _ := strings.Cut(strings.TrimRight(line, "\r\n"), ";")
		if size, _ := strconv.ParseInt(digits, 10, 64); !yield(name, size) {
			return
		}
	}
}

// Address is a remote in its one spelling: an absolute path, or what rclone takes.
type Address string

// ParseAddress takes anything with a colon before its first slash for rclone's, as rclone does.
func ParseAddress(typed string, home claude.Home) (Address, error) {
	name, _, hasColon := strings.Cut(typed, ":")
	if hasColon && !strings.ContainsAny(name, `/\`) && filepath.VolumeName(typed) == "" {
		if strings.HasSuffix(typed, ":/") {
			return Address(typed), nil
		}
		return Address(strings.TrimRight(typed, "/")), nil
	}
	path, err := anypath.Expand(typed)
	if _, inside := anypath.Within(disk.Resolve(home.Dir), disk.Resolve(path)); err == nil && inside {
		err = errors.New("the remote cannot be inside the data dir")
	}
	// Someone who looks for the remote on a second machine finds ccs's own folder, and means the one that it is in.
	if filepath.Base(path) == root && disk.IsDir(filepath.Join(path, headsDir)) && !disk.IsDir(filepath.Join(path, root)) {
		path = filepath.Dir(path)
	}
	return Address(path), err
}

func (a Address) transport(home claude.Home) transport {
	if filepath.IsAbs(string(a)) {
		host, _ := os.Hostname()
		return folder{path: filepath.Join(string(a), root), machineID: hashOf(host + home.Dir)}
	}
	if strings.HasSuffix(string(a), ":") || strings.HasSuffix(string(a), "/") {
		return newRclone(string(a) + root)
	}
	return newRclone(string(a) + "/" + root)
}
