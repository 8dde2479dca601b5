package remote

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"ccs/internal/disk"
	"ccs/sessions"
)

// root is ccs's own folder on a remote, so that it never lists or touches anything else there.
const root = "ccs-sync"

// transport moves files. Names have forward slashes.
type transport interface {
	list(ctx context.Context) (listing, error)
	// copy takes the names from one folder to another. A folder is a local path, or one that at gave.
	copy(ctx context.Context, from, to string, names []string) error
	erase(ctx context.Context, names []string) error
	at(folder string) string
}

// listing has a line of SIZE;NAME for each file, in any order.
type listing string

func (l listing) files(yield func(name string, size int64) bool) {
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
func ParseAddress(typed string, home sessions.Home) (Address, error) {
	name, _, hasColon := strings.Cut(typed, ":")
	if hasColon && !strings.ContainsAny(name, `/\`) && filepath.VolumeName(typed) == "" {
		if strings.HasSuffix(typed, ":/") {
			return Address(typed), nil
		}
		return Address(strings.TrimRight(typed, "/")), nil
	}
	path, err := sessions.ExpandPath(typed)
	if _, inside := sessions.Within(disk.Resolve(home.Dir), disk.Resolve(path)); err == nil && inside {
		err = errors.New("the remote cannot be inside the data dir")
	}
	return Address(path), err
}

func (a Address) transport() transport {
	if filepath.IsAbs(string(a)) {
		return folder(filepath.Join(string(a), root))
	}
	if strings.HasSuffix(string(a), ":") || strings.HasSuffix(string(a), "/") {
		return rclone(a + root)
	}
	return rclone(a + "/" + root)
}

// folder is a remote that is a path here.
type folder string

func (f folder) at(name string) string { return filepath.Join(string(f), filepath.FromSlash(name)) }

func (f folder) list(context.Context) (listing, error) {
	if parent := filepath.Dir(filepath.Dir(string(f))); !disk.IsDir(parent) {
		return "", fmt.Errorf("%s does not exist; is its disk mounted?", parent)
	}
	var lines []byte
	for _, prefix := range []string{"", headsDir + "/", packsDir + "/"} {
		dir, err := disk.OpenDir(f.at(prefix))
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return "", err
		}
		names, err := dir.Names()
		for _, name := range names {
			if stamp := dir.Stamp(name); stamp.Kind == disk.Regular {
				lines = fmt.Appendf(lines, "%d;%s%s\n", stamp.Size, prefix, name)
			}
		}
		if err = errors.Join(err, dir.Close()); err != nil {
			return "", err
		}
	}
	return listing(sessions.View(lines)), nil
}

// copy gives files their names only once they are durable.
func (f folder) copy(ctx context.Context, from, to string, names []string) error {
	if len(names) == 0 {
		return nil
	}
	fsys, staged, mark := disk.OS{}, make([]string, len(names)), "."+rand.Text()[:8]+"."
	if err := disk.MkdirAll(fsys, to); err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(4)
	for i, name := range names {
		staged[i] = filepath.Join(to, partPrefix+mark+name)
		group.Go(func() error { return errors.Join(ctx.Err(), copyFile(filepath.Join(from, name), staged[i])) })
	}
	err := group.Wait()
	if err == nil {
		err = fsys.SyncFiles(staged)
	}
	for i, name := range names {
		if err == nil {
			err = fsys.Rename(staged[i], filepath.Join(to, name))
		}
		if err != nil {
			_ = os.Remove(staged[i])
		}
	}
	return errors.Join(err, fsys.SyncDir(to))
}

func copyFile(from, to string) error {
	source, err := disk.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	target, err := disk.OS{}.Create(to, disk.FileMode)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source.File)
	return errors.Join(err, target.Close())
}

func (f folder) erase(_ context.Context, names []string) (err error) {
	for _, name := range names {
		err = errors.Join(err, disk.Discard(disk.OS{}, f.at(name)))
	}
	return err
}

// rclone is a remote of the user's own rclone.
type rclone string

func (r rclone) at(name string) string { return strings.TrimSuffix(string(r)+"/"+name, "/") }

const directoryNotFound = 3

func (r rclone) run(ctx context.Context, names []string, args ...string) ([]byte, error) {
	cmd := exec.CommandContext(ctx, "rclone", args...)
	var stderr bytes.Buffer
	cmd.Stdin, cmd.Stderr, cmd.WaitDelay = strings.NewReader(strings.Join(names, "\n")+"\n"), &stderr, time.Second
	output, err := cmd.Output()
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return nil, errors.New("rclone is not on PATH; install it, or name a folder (./ goes before one with a colon in it)")
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case err == nil, args[0] == "lsf" && len(output) == 0 && cmd.ProcessState.ExitCode() == directoryNotFound:
		return output, nil
	}
	lines := strings.Split(strings.TrimSpace(stderr.String()), "\n")
	return nil, fmt.Errorf("rclone %s: %s (%w)", args[0], lines[len(lines)-1], err)
}

func (r rclone) list(ctx context.Context) (listing, error) {
	output, err := r.run(ctx, nil, "lsf", "-R", "--files-only", "--format", "sp", "--", string(r))
	return listing(sessions.View(output)), err
}

func (r rclone) copy(ctx context.Context, from, to string, names []string) (err error) {
	if len(names) > 0 {
		_, err = r.run(ctx, names, "copy", "--files-from-raw", "-", "--no-traverse", "--ignore-times", "--transfers", "8", "--", from, to)
	}
	return err
}

func (r rclone) erase(ctx context.Context, names []string) (err error) {
	if len(names) > 0 {
		_, err = r.run(ctx, names, "delete", "--files-from-raw", "-", "--", string(r))
	}
	return err
}
