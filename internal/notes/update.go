package notes

import (
	"errors"

	"ccs/internal/disk"
	"ccs/sessions/claude"
)

// Update edits a session's notes durably, and writes nothing if they stay the same. Call it under the lock.
func Update(fsys disk.FS, home claude.Home, id string, edit func(*Notes)) error {
	batch := Batch{Home: home}
	if err := batch.Update(id, edit); err != nil {
		return err
	}
	return batch.Write(fsys)
}

// Batch collects edits to the notes of many sessions, since syncing each file alone would take most of the time. Use it under the lock.
type Batch struct {
	Home   claude.Home
	edited []editedNotes
}

type editedNotes struct{ id, encoded string }

// Update edits a session's notes in memory. A batch takes each session once.
func (b *Batch) Update(id string, edit func(*Notes)) error {
	n, err := Load(b.Home, id)
	if err != nil {
		return err
	}
	before := n.Encode()
	edit(&n)
	if after := n.Encode(); after != before {
		b.edited = append(b.edited, editedNotes{id: id, encoded: after})
	}
	return nil
}

// Write makes the edits durable. After a failure, each file has its old content or its new.
func (b *Batch) Write(fsys disk.FS) error {
	if len(b.edited) == 0 {
		return nil
	}
	if err := disk.MkdirAll(fsys, b.Home.Path(Dir)); err != nil {
		return err
	}
	err := b.replaceFiles(fsys)
	if err != nil {
		for _, edited := range b.edited {
			_ = fsys.Remove(b.stagedPath(edited.id)) // One that stays goes with the next edit or a purge.
		}
	}
	return err
}

func (b *Batch) replaceFiles(fsys disk.FS) error {
	empty := Notes{}.Encode()
	var staged []string
	for _, edited := range b.edited {
		if edited.encoded == empty {
			continue
		}
		if err := b.stage(fsys, edited); err != nil {
			return err
		}
		staged = append(staged, b.stagedPath(edited.id))
	}
	if err := fsys.SyncFiles(staged); err != nil {
		return err
	}
	for _, edited := range b.edited {
		path := b.Home.Path(File(edited.id))
		var err error
		if edited.encoded == empty {
			err = disk.RemoveIfExists(fsys, path)
		} else {
			err = fsys.Rename(b.stagedPath(edited.id), path)
		}
		if err != nil {
			return err
		}
	}
	return fsys.SyncDir(b.Home.Path(Dir))
}

func (b *Batch) stagedPath(id string) string { return b.Home.Path(Dir, "."+id+".json.new") }

func (b *Batch) stage(fsys disk.FS, edited editedNotes) error {
	path := b.stagedPath(edited.id)
	if err := disk.RemoveIfExists(fsys, path); err != nil {
		return err
	}
	w, err := fsys.Create(path, disk.FileMode)
	if err != nil {
		return err
	}
	_, err = w.Write([]byte(edited.encoded))
	return errors.Join(err, w.Close())
}
