package app

import (
	"errors"
	"path/filepath"

	"ccs/internal/disk"
	"ccs/sessions/claude"
)

const (
	viewFile    = claude.OwnDir + "/view.json"
	viewVersion = 1
)

// View is how the user last had the app's list. The zero value is the default.
type View struct {
	// Sort is the name of an Order.
	Sort string `json:"sort"`
	// Show names which sessions are listed.
	Show string `json:"show"`
}

type storedView struct {
	Version int `json:"version"`
	View
}

// LastView returns the remembered view, or the default if none can be read.
func (a *App) LastView() View {
	var stored storedView
	if err := disk.ReadJSON(a.Home.Path(viewFile), viewVersion, &stored); err != nil {
		return View{}
	}
	return stored.View
}

// RememberView stores a view for the next start. It creates no data dir, writes in nobody else's, and leaves a newer format alone.
func (a *App) RememberView(view View) error {
	if !disk.IsDir(a.Home.Dir) || disk.OwnedByOther(a.Home.Dir) {
		return nil
	}
	name := a.Home.Path(viewFile)
	err := disk.ReadJSON(name, viewVersion, &storedView{})
	if err != nil && !disk.IsMissing(err) && !errors.Is(err, disk.ErrDamaged) {
		return err
	}
	data, err := disk.EncodeJSON(storedView{Version: viewVersion, View: view})
	if err != nil {
		return err
	}
	if err := disk.MkdirAll(disk.OS{}, filepath.Dir(name)); err != nil {
		return err
	}
	return disk.WriteFile(disk.OS{}, name, data)
}
