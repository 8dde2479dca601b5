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

	"ccs/internal/anypath"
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

// CheckOutputs makes the checks that WriteOutputs starts with.
func (e *Engine) CheckOutputs(outputs []Output, overwrite bool) error {
	for _, output := range outputs {
		if err := e.CheckWritable(output.Path); err != nil {
			return err
		}
		if e.isInDataDir(output.Path) && disk.Exists(output.Path) {
			return fmt.Errorf("%s is a file of the data dir, which an export never overwrites; name another path", output.Path)
		}
		if !overwrite && disk.Exists(output.Path) {
			return &ExistsError{Path: output.Path}
		}
		if dir := filepath.Dir(output.Path); disk.Exists(dir) && !disk.IsDir(dir) {
			return fmt.Errorf("%s is not a directory", dir)
		}
	}
	return nil
}

// isInDataDir goes by a path both as it is typed and as it resolves, since a link can lead into the data dir or out of it.
func (e *Engine) isInDataDir(path string) bool {
	return anypath.Contains(e.Home.Dir, path) || anypath.Contains(disk.Resolve(e.Home.Dir), disk.Resolve(path))
}

// WriteOutputs writes every file under a hidden name beside its target, and only then gives them their names.
// After a failure to write, there is no new file, and nothing was overwritten.
func (e *Engine) WriteOutputs(ctx context.Context, outputs []Output, overwrite bool) (err error) {
	if len(outputs) == 1 && disk.StampOf(outputs[0].Path).Kind == disk.Special {
		return writeToDevice(outputs[0])
	}
	if err := e.CheckOutputs(outputs, overwrite); err != nil {
		return err
	}
	// created has, for each output, the path to remove if a later step fails.
	var created []string
	defer func() {
		if err == nil {
			return
		}
		for _, path := range created {
			discardErr := disk.RemoveIfExists(e.FS, path)
			err = errors.Join(err, discardErr)
		}
	}()
	for i, output := range outputs {
		if err := disk.MkdirAll(e.FS, filepath.Dir(output.Path)); err != nil {
			return err
		}
		staged := filepath.Join(filepath.Dir(disk.LinkTarget(output.Path)), ".ccs-"+rand.Text())
		created = append(created, staged)
		writeErr := e.writeOutput(staged, output)
		if err := errors.Join(writeErr, ctx.Err()); err != nil {
			return err
		}
		if e.Progress != nil {
			e.Progress(int64(i+1), int64(len(outputs)))
		}
	}
	var changed dirSet
	for i, output := range outputs {
		staged := created[i]
		target := disk.LinkTarget(output.Path)
		changed.add(target)
		err := e.FS.RenameNew(staged, target)
		if err == nil {
			created[i] = target
		} else if overwrite && errors.Is(err, fs.ErrExist) {
			// The target stays out of created: its old content is gone, so removing it would leave nothing.
			err = e.FS.Rename(staged, target)
		}
		if err != nil {
			return err
		}
	}
	return changed.sync(e)
}

// writeOutput writes an output to a new file at path, and syncs it.
func (e *Engine) writeOutput(path string, output Output) error {
	w, err := e.FS.Create(path, disk.FileMode)
	if err != nil {
		return err
	}
	err = writeBuffered(w, output)
	return disk.Finish(w, err)
}

// writeToDevice writes straight to a path such as /dev/stdout or a pipe, which must not be replaced.
func writeToDevice(output Output) error {
	w, err := os.OpenFile(output.Path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	writeErr := writeBuffered(w, output)
	closeErr := w.Close()
	return errors.Join(writeErr, closeErr)
}

func writeBuffered(w io.Writer, output Output) error {
	buffer := bufio.NewWriterSize(w, writeBufferSize)
	if err := output.Write(buffer); err != nil {
		return err
	}
	return buffer.Flush()
}
