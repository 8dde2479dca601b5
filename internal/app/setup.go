package app

import (
	"context"
	"errors"

	"ccs/internal/config"
	"ccs/internal/setup"
	"ccs/mover"
)

// Setup installs or removes the plugin or the hooks, and turns auto-save on or off with them.
func (a *App) Setup(ctx context.Context, mode setup.Mode, how How) (steps []setup.Step, err error) {
	_, err = a.Settings()
	steps, planErr := setup.Plan(a.Home, mode)
	if err = errors.Join(err, planErr); err != nil || how.DryRun || mode == setup.Nothing && steps == nil {
		return steps, err
	}
	if err := a.engine(how).Prepare(); err != nil {
		return nil, err
	}
	return steps, a.locked(ctx, how, func(engine *mover.Engine) error {
		if err := setup.Apply(engine.FS, steps); err != nil {
			return err
		}
		edit, err := config.Set(a.Home, "auto_save", map[bool]string{true: "off", false: "on"}[mode == setup.Nothing])
		if err != nil {
			return err
		}
		return edit.Save(engine.FS)
	})
}

// Connection says how ccs is connected to Claude Code.
func (a *App) Connection() setup.Status {
	settings, _ := a.Settings() // Examine reports broken settings.
	return setup.Check(a.Home, bool(settings.AutoSave))
}
