package mover

import (
	"bufio"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"ccs/internal/disk"
)

// Output is a file to write at a path that the user named.
type Output struct {
	Path  string
	Write func(io.Writer) error
}

// ExistsError reports a file that was not overwritten.
type ExistsError struct{ Path string }

func (e *ExistsError) Error() string { return e.Path + " already exists" }

// CheckOutputs makes the checks that Publish starts with.
func CheckOutputs(outputs []Output, overwrite bool) error {
	for _, o := range outputs {
		if !overwrite && disk.Exists(o.Path) {
			return &ExistsError{o.Path}
		}
		if dir := filepath.Dir(o.Path); disk.Exists(dir) && !disk.IsDir(dir) {
			return fmt.Errorf("%s is not a directory", dir)
		}
	}
	return nil
}

// Publish writes every file beside its target before it gives any its name. After a failure to
// write, there is no new file, and nothing was overwritten.
func (e *Engine) Publish(ctx context.Context, outputs []Output, overwrite bool) (err error) {
	if len(outputs) == 1 && disk.StampOf(outputs[0].Path).Kind == disk.Special {
		return writeToDevice(outputs[0])
	}
	if err := CheckOutputs(outputs, overwrite); err != nil {
		return err
	}
	var leftovers []string
	defer func() {
		for _, name := range leftovers {
			err = errors.Join(err, disk.Discard(e.FS, name))
		}
	}()
	for i, o := range outputs {
		if err := disk.MkdirAll(e.FS, filepath.Dir(o.Path)); err != nil {
			return err
		}
		leftovers = append(leftovers, filepath.Join(filepath.Dir(disk.LinkTarget(o.Path)), ".ccs-"+rand.Text()))
		if err := errors.Join(e.writeOutput(leftovers[i], o), ctx.Err()); err != nil {
			return err
		}
		if e.Progress != nil {
			e.Progress(int64(i+1), int64(len(outputs)))
		}
	}
	var changed dirSet
	for i, o := range outputs {
		target := disk.LinkTarget(o.Path)
		changed.add(target)
		if err = e.FS.RenameNew(leftovers[i], target); err == nil {
			leftovers[i] = target
		} else if overwrite && errors.Is(err, fs.ErrExist) {
			err = e.FS.Rename(leftovers[i], target)
		}
		if err != nil {
			return err
		}
	}
	if err = changed.sync(e); err == nil {
		leftovers = nil
	}
	return err
}

func (e *Engine) writeOutput(name string, o Output) error {
	w, err := e.FS.Create(name, disk.FileMode)
	if err != nil {
		return err
	}
	return disk.Finish(w, buffered(w, o))
}

// writeToDevice is for a name such as /dev/stdout, or a pipe, which must not be replaced.
func writeToDevice(o Output) error {
	w, err := os.OpenFile(o.Path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	return errors.Join(buffered(w, o), w.Close())
}

func buffered(w io.Writer, o Output) error {
	buffer := bufio.NewWriterSize(w, 256<<10)
	if err := o.Write(buffer); err != nil {
		return err
	}
	return buffer.Flush()
}
