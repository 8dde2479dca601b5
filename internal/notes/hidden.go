package notes

import (
	"ccs/internal/disk"
	"ccs/sessions/claude"
)

// HiddenFile lists the projects that the user has hidden. It is relative to the data dir.
const HiddenFile = claude.OwnDir + "/hidden.json"

const hiddenVersion = 1

type hiddenProjects struct {
	Version int      `json:"version"`
	Dirs    []string `json:"dirs"`
}

// LoadHidden returns the directories of the hidden projects.
func LoadHidden(home claude.Home) ([]string, error) {
	var stored hiddenProjects
	err := disk.ReadJSON(home.Path(HiddenFile), hiddenVersion, &stored)
	if disk.IsMissing(err) {
		return nil, nil
	}
	return stored.Dirs, err
}

// StoreHidden replaces the list of hidden projects. Call it under the lock.
func StoreHidden(fsys disk.FS, home claude.Home, dirs []string) error {
	if len(dirs) == 0 {
		return disk.RemoveIfExists(fsys, home.Path(HiddenFile))
	}
	data, _ := disk.EncodeJSON(hiddenProjects{Version: hiddenVersion, Dirs: dirs}) // It holds nothing that JSON cannot.
	return disk.WriteFile(fsys, home.Path(HiddenFile), data)
}
