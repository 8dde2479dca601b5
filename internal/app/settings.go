package app

import (
	"context"
	"errors"
	"fmt"

	"ccs/internal/config"
	"ccs/internal/disk"
	"ccs/mover"
)

type loadedSettings struct {
	stamp disk.Stamp
	config.Config
	err error
}

// Settings returns the settings as they are now or, with an error, the defaults.
func (a *App) Settings() (config.Config, error) {
	stamp, loaded := disk.StampOf(a.Home.Path(config.File)), a.settings.Load()
	if loaded == nil || loaded.stamp != stamp {
		loaded = &loadedSettings{stamp: stamp}
		loaded.Config, loaded.err = config.Load(a.Home)
		a.settings.Store(loaded)
	}
	return loaded.Config, loaded.err
}

// ErrBadSetting reports a key or a value that is not one.
var ErrBadSetting = errors.New("bad setting")

// WouldDropError reports a setting that was not made, because it would erase something.
type WouldDropError struct{ Dropping }

func (e *WouldDropError) Error() string { return "this would erase " + e.String() }

// Set changes a setting, and returns what retention drops by it. Unless agreed is set,
// it changes nothing where that is anything.
func (a *App) Set(ctx context.Context, key, value string, agreed bool, how How) (edit config.Edit, dropped Dropping, err error) {
	err = a.locked(ctx, how, func(engine *mover.Engine) error {
		before, _ := a.Settings() // The edit may be what mends them.
		if edit, err = config.Set(a.Home, key, value); err != nil {
			return fmt.Errorf("%w: %w", ErrBadSetting, err)
		}
		if edit.TranscriptRetention != before.TranscriptRetention || edit.SummaryRetention != before.SummaryRetention || edit.StorageCap != before.StorageCap {
			dropped, err = a.overdue(ctx, edit.Config)
		}
		if err != nil || how.DryRun {
			return err
		}
		if !agreed && !dropped.Empty() {
			return &WouldDropError{dropped}
		}
		if err := edit.Save(engine.FS); err != nil {
			return err
		}
		return a.drop(engine, dropped, edit.Config)
	})
	return edit, dropped, err
}
