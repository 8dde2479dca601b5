package disk

import (
	"os"
	"path/filepath"

	"golang.org/x/sync/errgroup"
)

const (
	// For more files than this, it is quicker to sync their whole device.
	maxSingleSyncs = 32
	parallelSyncs  = 8
)

func (OS) SyncFiles(names []string) error {
	if len(names) > maxSingleSyncs && syncDevices(foldersOf(names)) == nil {
		return nil
	}
	return syncEach(names, func(name string) error {
		f, err := os.OpenFile(name, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		return Finish(f, nil)
	})
}

func (o OS) SyncDirs(names []string) error {
	if len(names) > maxSingleSyncs && syncDevices(names) == nil {
		return nil
	}
	return syncEach(names, func(name string) error {
		if err := o.SyncDir(name); !IsMissing(err) {
			return err
		}
		return nil
	})
}

func syncEach(names []string, sync func(name string) error) error {
	var group errgroup.Group
	group.SetLimit(parallelSyncs)
	for _, name := range names {
		group.Go(func() error { return sync(name) })
	}
	return group.Wait()
}

// foldersOf lists the folders that hold some files, each once.
func foldersOf(names []string) (folders []string) {
	seen := map[string]bool{}
	for _, name := range names {
		folder := filepath.Dir(name)
		if !seen[folder] {
			seen[folder] = true
			folders = append(folders, folder)
		}
	}
	return folders
}
