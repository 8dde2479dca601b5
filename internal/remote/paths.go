package remote

import (
	"slices"

	"ccs/internal/disk"
	"ccs/sessions/claude"
)

const pathsFile = stateDir + "/paths.json"

type storedPaths struct {
	Version int            `json:"version"`
	Paths   claude.PathMap `json:"paths"`
}

// Paths is where other machines' directories are on this one.
func Paths(home claude.Home) (claude.PathMap, error) {
	var stored storedPaths
	if err := disk.ReadJSON(home.Path(pathsFile), Version, &stored); !disk.IsMissing(err) {
		return stored.Paths, err
	}
	return nil, nil
}

// Remember adds mappings, each in place of an earlier one for its directory. Call it under the lock.
func Remember(fsys disk.FS, home claude.Home, added ...claude.Mapping) error {
	paths, err := Paths(home)
	if err != nil {
		return err
	}
	for _, m := range added {
		paths = slices.DeleteFunc(paths, func(old claude.Mapping) bool { return old.From == m.From })
		paths = append(paths, m)
	}
	if err := disk.MkdirAll(fsys, home.Path(stateDir)); err != nil {
		return err
	}
	data, _ := disk.EncodeJSON(storedPaths{Version: Version, Paths: paths}) // It holds nothing that JSON cannot.
	return disk.WriteFile(fsys, home.Path(pathsFile), data)
}
