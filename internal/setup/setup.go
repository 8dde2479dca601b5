// Package setup connects ccs to Claude Code, as a plugin or as plain hooks, and says whether that works.
package setup

import (
	"log/slog"
	"os"
	"os/exec"

	"ccs/internal/disk"
	"ccs/sessions/claude"
)

const (
	// PluginDir is a place where the client loads a plugin with no marketplace, and no entry in its settings.
	PluginDir = "skills/sessions"
	hooksFile = "hooks/hooks.json"
)

// Mode is what to install.
type Mode int

const (
	// Plugin installs the plugin, which has the hooks and the /sessions command.
	Plugin Mode = iota
	// HooksOnly puts the hooks in the client's settings.
	HooksOnly
	// Nothing removes both.
	Nothing
)

// Step is one change to the data dir.
type Step struct {
	// Does says what the step does, and Path to which file or folder.
	Does, Path string
	apply      func(disk.FS) error
}

// Plan lists the steps that bring the data dir to a mode. It is empty if that is how things are.
// For a client that is too old for the plugin, it puts the hooks in the settings instead.
func Plan(home claude.Home, mode Mode, client Client) ([]Step, error) {
	settings, err := readSettings(home)
	if err != nil {
		return nil, err
	}
	program, err := Program()
	if err != nil {
		return nil, err
	}
	run := client.runner(program)
	if mode == Plugin && !client.LoadsPlugin() {
		mode = HooksOnly
	}
	var pluginSteps, hookSteps []Step
	switch mode {
	case Plugin:
		pluginSteps, err = planPlugin(home, run)
		if err == nil && settings.hasOurs() { // Hooks that an earlier setup put in the settings are kept up to date.
			hookSteps, err = settings.planAddHooks(run)
		}
	case HooksOnly:
		hookSteps, err = settings.planAddHooks(run)
	case Nothing:
		pluginSteps = planRemovePlugin(home)
		hookSteps, err = settings.planRemoveHooks()
	}
	return append(pluginSteps, hookSteps...), err
}

// Apply takes the steps. Call it under the lock. After an error it can be planned and run again.
func Apply(fsys disk.FS, steps []Step) error {
	for _, step := range steps {
		slog.Debug("setup", "step", step.Does)
		if err := step.apply(fsys); err != nil {
			return err
		}
	}
	return nil
}

// Program returns the path of this ccs. It prefers the one on PATH, if that leads here, because it stays valid after an upgrade.
func Program() (string, error) {
	self, err := os.Executable()
	if named, pathErr := exec.LookPath("ccs"); pathErr == nil && disk.Same(named, self) {
		return named, nil
	}
	return self, err
}

// readText returns a file's content, or "" if it cannot be read.
func readText(path string) string {
	data, _ := disk.ReadSmall(path, maxFileBytes)
	return string(data)
}
