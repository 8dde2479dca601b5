package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"ccs/internal/disk"
	"ccs/internal/text"
)

// folder is a remote that is a path here.
type folder struct {
	path string
	// machineID tells this data dir's part files from those of other machines.
	machineID string
}

// No upload takes this long between two writes.
const abandonedAfter = 24 * time.Hour

func (f folder) at(name string) string { return filepath.Join(f.path, filepath.FromSlash(name)) }

func (f folder) list(context.Context) (listing, error) {
	if parent := filepath.Dir(filepath.Dir(f.path)); !disk.IsDir(parent) {
		return "", fmt.Errorf("%s does not exist; is its disk mounted?", parent)
	}
	lines, err := f.listBelow("", nil)
	return listing(text.View(lines)), err
}

// listBelow adds the files in and below a folder, whose name is empty or ends with a slash.
func (f folder) listBelow(prefix string, lines []byte) ([]byte, error) {
	dir, err := disk.OpenDir(f.at(prefix))
	if errors.Is(err, fs.ErrNotExist) {
		return lines, nil
	}
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	names, err := dir.Names()
	for i := 0; i < len(names) && err == nil; i++ {
		name := prefix + names[i]
		switch stamp := dir.Stamp(names[i]); {
		case strings.Contains(name, "\n"):
		case stamp.Kind == disk.Regular:
			lines = fmt.Appendf(lines, "%d;%s\n", stamp.Size, name)
		case stamp.Kind == disk.Directory && (prefix == "" || !disk.IsSymlink(f.at(name))):
			lines, err = f.listBelow(name+"/", lines)
		}
	}
	return lines, err
}

// copy gives files their names only once they are durable.
func (f folder) copy(ctx context.Context, from, to string, names []string) error {
	fsys := disk.OS{}
	dirs := map[string]bool{}
	parts := make([]string, len(names))
	for i, name := range names {
		dir := filepath.Dir(filepath.Join(to, name))
		if !dirs[dir] {
			dirs[dir] = true
			if err := disk.MkdirAll(fsys, dir); err != nil {
				return err
			}
		}
		parts[i] = filepath.Join(dir, partPrefix+f.machineID+"."+path.Base(name))
	}

	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(4)
	for i, name := range names {
		group.Go(func() error {
			source := filepath.Join(from, name)
			err := cmp.Or(ctx.Err(), disk.RemoveIfExists(fsys, parts[i]))
			if err == nil {
				err = disk.CopyFile(fsys, source, parts[i])
			}
			if disk.IsMissing(err) && !disk.Exists(source) {
				parts[i] = ""
				return nil
			}
			return err
		})
	}
	err := group.Wait()
	if err == nil {
		err = fsys.SyncFiles(slices.DeleteFunc(slices.Clone(parts), func(part string) bool { return part == "" }))
	}
	for i, part := range parts {
		if part != "" && err == nil {
			err = fsys.Rename(part, filepath.Join(to, names[i]))
		}
		if err != nil {
			_ = os.Remove(part)
		}
	}
	for dir := range dirs {
		err = errors.Join(err, fsys.SyncDir(dir))
	}
	return err
}

func (f folder) erase(_ context.Context, names []string) (err error) {
	for _, name := range names {
		err = errors.Join(err, disk.RemoveIfExists(disk.OS{}, f.at(name)))
	}
	return err
}

// isAbandoned is true of another machine's part file once it is old, and of this machine's at once,
// because the lock lets only one sync of a data dir run.
func (f folder) isAbandoned(name string) bool {
	file := path.Base(name)
	isOld := time.Since(disk.StampOf(f.at(name)).Modified()) > abandonedAfter
	if strings.HasPrefix(file, partPrefix+f.machineID+".") {
		return true
	}
	return strings.HasPrefix(file, partPrefix) && isOld
}

// Syncthing, Dropbox, Resilio and iCloud keep erased files in these, at the top of the folder that they share.
var trashFolders = []string{".stversions", ".dropbox.cache", ".sync/Archive", ".Trash"}

func (f folder) trash() (files []string) {
	for dir := filepath.Dir(f.path); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		for _, name := range trashFolders {
			_ = filepath.WalkDir(filepath.Join(dir, name), func(file string, entry fs.DirEntry, err error) error {
				if err == nil && entry.Type().IsRegular() && originalOf(entry.Name()) != "" {
					files = append(files, file)
				}
				return nil // A folder that cannot be read cannot be emptied either.
			})
		}
	}
	return files
}
