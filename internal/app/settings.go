package app

import (
	"context"
	"strings"

	"ccs/internal/config"
	"ccs/internal/disk"
	"ccs/mover"
	"ccs/sessions/agents"
)

// loadedSettings is the settings file as it was last read.
type loadedSettings struct {
	stamp    disk.Stamp
	settings config.Config
	err      error
}

// Settings returns the settings as they are now or, with an error, the defaults.
func (a *App) Settings() (config.Config, error) {
	stamp := disk.StampOf(a.Home.Path(config.File))
	loaded := a.settings.Load()
	if loaded == nil || loaded.stamp != stamp {
		loaded = &loadedSettings{stamp: stamp}
		loaded.settings, loaded.err = config.Load(a.Home)
		a.settings.Store(loaded)
	}
	return loaded.settings, loaded.err
}

// WouldDropError reports a setting that was not changed, because retention would then erase something.
type WouldDropError struct{ Dropped Dropped }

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

// Set changes a setting, and applies retention if the setting is about that.
func (a *App) Set(ctx context.Context, request SettingRequest, options ChangeOptions) (SettingResult, error) {
	var result SettingResult
	shown := a.Agents()
	if strings.EqualFold(request.Key, agentsSetting) {
		shown = agents.Every()
	}
	err := a.lockedFor(ctx, shown, options, func(engine *mover.Engine) error {
		before, _ := a.Settings() // The edit may be what mends them.
		edit, err := config.Set(a.Home, request.Key, request.Value)
		if err != nil {
			return badRequest("bad setting: %w", err)
		}
		result.Edit = edit
		if !sameRetention(before, edit.Config) {
			result.Dropped, err = a.pastRetention(ctx, edit.Config)
		}
		if err != nil || options.DryRun {
			return err
		}
		if !request.AllowErasing && !result.Dropped.Empty() {
			return &WouldDropError{Dropped: result.Dropped}
		}
		if err := edit.Save(engine.FS); err != nil {
			return err
		}
		return a.drop(engine, result.Dropped, edit.Config)
	})
	return result, err
}

func sameRetention(x, y config.Config) bool {
	return x.TranscriptRetention == y.TranscriptRetention && x.SummaryRetention == y.SummaryRetention && x.StorageCap == y.StorageCap
}
