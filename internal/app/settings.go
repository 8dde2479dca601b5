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
type WouldDropError struct{ Dropped }

func (e *WouldDropError) Error() string { return "this would erase saved sessions" }

// SettingRequest changes one setting.
type SettingRequest struct {
	Key, Value string
	// AllowErasing lets the change go ahead even if retention then drops saved sessions.
	AllowErasing bool
}

// SettingResult is a changed setting, and what retention drops because of it.
type SettingResult struct {
	Edit    config.Edit
	Dropped Dropped
}

// Set changes a setting.
func (a *App) Set(ctx context.Context, request SettingRequest, options ChangeOptions) (_ SettingResult, err error) {
	key, value, agreed := request.Key, request.Value, request.AllowErasing
	var edit config.Edit
	var dropped Dropped
	err = a.locked(ctx, options, func(engine *mover.Engine) error {
		before, _ := a.Settings() // The edit may be what mends them.
		if edit, err = config.Set(a.Home, key, value); err != nil {
			return fmt.Errorf("%w: %w", ErrBadSetting, err)
		}
		if edit.TranscriptRetention != before.TranscriptRetention || edit.SummaryRetention != before.SummaryRetention || edit.StorageCap != before.StorageCap {
			dropped, err = a.overdue(ctx, edit.Config)
		}
		if err != nil || options.DryRun {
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
	return SettingResult{Edit: edit, Dropped: dropped}, err
}
