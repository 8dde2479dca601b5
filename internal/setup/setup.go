// Package setup connects ccs to Claude Code, as a plugin or as plain hooks, and says whether that works.
package setup

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"ccs/internal/disk"
	"ccs/plugin"
	"ccs/sessions/claude"
)

const (
	// PluginDir is a place where the client loads a plugin with no marketplace, and no entry in its settings.
	PluginDir = "skills/sessions"
	hooksFile = "hooks/hooks.json"
)

// Mode is what to install.
type Mode int

// The modes.
const (
	Plugin Mode = iota
	HooksOnly
	Nothing
)

// Step is one change to the data dir.
type Step struct {
	Does, Path string
	apply      func(disk.FS) error
}

// Plan lists the steps that bring the data dir to a mode. It is empty if that is how things are.
// For a client that is too old for the plugin, it puts the hooks in the settings instead.
func Plan(home claude.Home, mode Mode, client Client) (steps []Step, err error) {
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
	switch mode {
	case Plugin:
		if steps, err = planPlugin(home, run); err != nil || !settings.hasOurs() {
			return steps, err
		}
	case Nothing:
		steps, run = planRemoval(home), runner{}
	}
	hooks, err := settings.plan(run)
	return append(steps, hooks...), err
}

// Apply takes the steps. Call it under the lock. After an error it can be planned and run again.
func Apply(fsys disk.FS, steps []Step) error {
	for _, step := range steps {
		if err := step.apply(fsys); err != nil {
			return err
		}
	}
	return nil
}

// Program is this ccs, by its name on PATH if it has one, since that outlasts an upgrade.
func Program() (string, error) {
	self, err := os.Executable()
	if named, pathErr := exec.LookPath("ccs"); pathErr == nil && disk.Same(named, self) {
		return named, nil
	}
	return self, err
}

type file struct{ path, content string }

// pluginFiles starts with the one that marks the folder as ours.
func pluginFiles(home claude.Home, run runner) []file {
	files := []file{{home.Path(PluginDir, hooksFile), run.pluginHooks()}, {home.Path(PluginDir, ".gitignore"), "*\n"}}
	_ = fs.WalkDir(plugin.Files, ".", func(name string, _ fs.DirEntry, _ error) error {
		if content, err := plugin.Files.ReadFile(name); err == nil && name != hooksFile {
			files = append(files, file{home.Path(PluginDir, name), string(content)})
		}
		return nil
	})
	return files
}

func read(path string) string {
	data, _ := disk.ReadSmall(path, 16<<20)
	return string(data)
}

// pluginHook is one hook of the installed plugin.
func pluginHook(home claude.Home) gjson.Result {
	return gjson.Get(read(home.Path(PluginDir, hooksFile)), "hooks.Stop.0.hooks.0")
}

func hasPlugin(home claude.Home) bool {
	return strings.Contains(read(home.Path(PluginDir, hooksFile)), "exec ccs hook --plugin") || isDirect(pluginHook(home), pluginFlag)
}

func planPlugin(home claude.Home, run runner) ([]Step, error) {
	dir, files := home.Path(PluginDir), pluginFiles(home, run)
	if !hasPlugin(home) && slices.ContainsFunc(files, func(f file) bool { return disk.Exists(f.path) }) {
		return nil, fmt.Errorf("%s holds a skill or plugin that is not ccs's; rename that folder, or use --hooks-only", dir)
	}
	files = slices.DeleteFunc(files, func(f file) bool { return read(f.path) == f.content })
	if len(files) == 0 {
		return nil, nil
	}
	return []Step{{"install the plugin", dir, func(fsys disk.FS) error {
		for _, f := range files {
			if err := disk.MkdirAll(fsys, filepath.Dir(f.path)); err != nil {
				return err
			}
			if err := disk.WriteFile(fsys, f.path, []byte(f.content)); err != nil {
				return err
			}
		}
		return nil
	}}}, nil
}

// planRemoval leaves any file that the user added.
func planRemoval(home claude.Home) []Step {
	if !hasPlugin(home) {
		return nil
	}
	return []Step{{"remove the plugin", home.Path(PluginDir), func(fsys disk.FS) error {
		for _, f := range slices.Backward(pluginFiles(home, runner{})) {
			if err := disk.Discard(fsys, f.path); err != nil {
				return err
			}
			for dir := filepath.Dir(f.path); dir != home.Dir && fsys.Rmdir(dir) == nil; {
				dir = filepath.Dir(dir)
			}
		}
		return nil
	}}}
}
