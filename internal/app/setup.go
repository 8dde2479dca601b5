package app

import (
	"context"
	"errors"

	"ccs/internal/anypath"
	"ccs/internal/archive"
	"ccs/internal/config"
	"ccs/internal/disk"
	"ccs/internal/remote"
	"ccs/internal/render"
	"ccs/internal/setup"
	"ccs/mover"
)

// SetupRequest says how ccs is to be connected to Claude Code.
type SetupRequest struct {
	Mode setup.Mode
	// MCP also registers the MCP server. Without it, one that is registered is kept up to date.
	// With the mode setup.Nothing, it removes only the server.
	MCP bool
}

// RemovesOnlyServer reports whether the plugin, the hooks and auto-save stay as they are.
func (r SetupRequest) RemovesOnlyServer() bool { return r.MCP && r.Mode == setup.Nothing }

// Setup installs or removes the plugin or the hooks, and the MCP server. It turns auto-save on or off with them.
func (a *App) Setup(ctx context.Context, request SetupRequest, options ChangeOptions) ([]setup.Step, error) {
	if request.RemovesOnlyServer() {
		return a.removeServer(ctx, options)
	}
	_, settingsErr := a.Settings()
	removing := request.Mode == setup.Nothing
	var client setup.Client
	if !removing {
		client = setup.FindClient(ctx, a.Home)
	}
	steps, planErr := setup.Plan(a.Home, request.Mode, client)
	serverSteps, serverErr := setup.PlanServer(ctx, a.Home, request.Mode, request.MCP)
	steps = append(steps, serverSteps...)
	if err := errors.Join(settingsErr, planErr, serverErr); err != nil {
		return steps, err
	}
	if options.DryRun || removing && steps == nil {
		return steps, nil
	}
	if err := a.engine(options).Prepare(); err != nil {
		return nil, err
	}
	autoSave := "on"
	if removing {
		autoSave = "off"
	}
	err := a.locked(ctx, options, func(engine *mover.Engine) error {
		if err := setup.Apply(engine.FS, steps); err != nil {
			return err
		}
		edit, err := config.Set(a.Home, "auto_save", autoSave)
		if err != nil {
			return err
		}
		return edit.Save(engine.FS)
	})
	return steps, err
}

func (a *App) removeServer(ctx context.Context, options ChangeOptions) ([]setup.Step, error) {
	const wanted = false
	steps, err := setup.PlanServer(ctx, a.Home, setup.Nothing, wanted)
	if err != nil || options.DryRun {
		return steps, err
	}
	// The step takes the client's lock, and touches none of ccs's own files.
	return steps, setup.Apply(a.engine(options).FS, steps)
}

// Connection says how ccs is connected to Claude Code, and what keeps sessions from being safe. It may start the client.
func (a *App) Connection(ctx context.Context) setup.Status {
	settings, _ := a.Settings() // Examine reports broken settings.
	status := setup.CheckWithClient(ctx, a.Home)
	status.AutoSave = bool(settings.AutoSave)
	if a.archiveIsOnlyInDataDir(string(settings.SyncRemote)) {
		status.Notes = append(status.Notes, "The archive's only copy is inside "+render.Path(a.Home.Dir)+
			", which a reinstall of Claude Code can remove. `ccs sync FOLDER` keeps a copy elsewhere.")
	}
	return status
}

func (a *App) archiveIsOnlyInDataDir(syncRemote string) bool {
	dir := a.Home.Path(archive.Dir)
	if !disk.IsDir(dir) {
		return false
	}
	// The user may have linked the archive to another place.
	if !anypath.Contains(disk.Resolve(a.Home.Dir), disk.Resolve(dir)) {
		return false
	}
	if syncRemote == "" {
		return true
	}
	address, err := remote.ParseAddress(syncRemote, a.Home)
	return err != nil || !remote.Known(a.Home, address)
}
