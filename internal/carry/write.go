package carry

import (
	"errors"
	"path/filepath"

	"github.com/google/uuid"

	"ccs/internal/disk"
	"ccs/sessions"
)

// Write creates files in a data dir, durably, and replaces none. If it fails, it removes those that it has made.
func Write(fsys disk.FS, dataDir string, files []sessions.NewFile) error {
	var created []string
	for _, file := range files {
		path := filepath.Join(dataDir, filepath.FromSlash(file.Name))
		err := create(fsys, path, file.Content)
		if err == nil {
			created = append(created, path)
			err = fsys.SyncDir(filepath.Dir(path))
		}
		if err != nil {
			for _, path := range created {
				err = errors.Join(err, fsys.Remove(path))
			}
			return err
		}
	}
	return nil
}

// create writes under a name that no client takes for a session's, since one may delete a session that it cannot parse.
func create(fsys disk.FS, path, content string) error {
	if err := disk.MkdirAll(fsys, filepath.Dir(path)); err != nil {
		return err
	}
	staged := filepath.Join(filepath.Dir(path), ".ccs-"+uuid.NewString()+".tmp")
	w, err := fsys.Create(staged, disk.FileMode)
	if err != nil {
		return err
	}
	_, err = w.Write([]byte(content))
	err = disk.Finish(w, err)
	if err == nil {
		err = fsys.RenameNew(staged, path)
	}
	if err != nil {
		return errors.Join(err, disk.RemoveIfExists(fsys, staged))
	}
	return nil
}
