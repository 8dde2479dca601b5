package setup

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"ccs/internal/disk"
	"ccs/plugin"
	"ccs/sessions/claude"
)

// pluginFile is a file of the plugin, as it should be on disk.
type pluginFile struct{ path, content string }

// pluginFiles lists the plugin's files. The hooks file marks the folder as ours, so it is first: written first, and removed last.
func pluginFiles(home claude.Home, run runner) []pluginFile {
	files := []pluginFile{
		{path: home.Path(PluginDir, hooksFile), content: run.pluginHooks()},
		{path: home.Path(PluginDir, ".gitignore"), content: "*\n"},
	}
	_ = fs.WalkDir(plugin.Files, ".", func(name string, _ fs.DirEntry, _ error) error {
		content, err := plugin.Files.ReadFile(name) // It fails only for a folder.
		if err == nil && name != hooksFile {
			files = append(files, pluginFile{path: home.Path(PluginDir, name), content: run.withProgram(name, string(content))})
		}
		return nil
	})
	return files
}

// pluginHook is one hook of the installed plugin.
func pluginHook(home claude.Home) gjson.Result {
	return gjson.Get(readText(home.Path(PluginDir, hooksFile)), "hooks.Stop.0.hooks.0")
}

// hasPlugin reports whether PluginDir holds ccs's plugin, and not someone else's.
func hasPlugin(home claude.Home) bool {
	return strings.Contains(readText(home.Path(PluginDir, hooksFile)), "exec ccs hook --plugin") || isDirect(pluginHook(home), pluginFlag)
}

// planPlugin returns the step that writes the plugin's missing and outdated files, if there are any.
func planPlugin(home claude.Home, run runner) ([]Step, error) {
	dir := home.Path(PluginDir)
	files := pluginFiles(home, run)
	if !hasPlugin(home) && slices.ContainsFunc(files, func(f pluginFile) bool { return disk.Exists(f.path) }) {
		return nil, fmt.Errorf("%s holds a skill or plugin that is not ccs's; rename that folder, or use --hooks-only", dir)
	}
	outdated := slices.DeleteFunc(files, func(f pluginFile) bool { return readText(f.path) == f.content })
	if len(outdated) == 0 {
		return nil, nil
	}
	apply := func(fsys disk.FS) error {
		for _, f := range outdated {
			if err := disk.MkdirAll(fsys, filepath.Dir(f.path)); err != nil {
				return err
			}
			if err := disk.WriteFile(fsys, f.path, []byte(f.content)); err != nil {
				return err
			}
		}
		return nil
	}
	return []Step{{Does: "install the plugin", Path: dir, apply: apply}}, nil
}

// planRemovePlugin returns the step that removes the plugin, if it is installed. Files that the user added stay.
func planRemovePlugin(home claude.Home) []Step {
	if !hasPlugin(home) {
		return nil
	}
	apply := func(fsys disk.FS) error {
		for _, f := range slices.Backward(pluginFiles(home, runner{})) {
			if err := disk.RemoveIfExists(fsys, f.path); err != nil {
				return err
			}
			removeEmptyParents(fsys, f.path, home.Dir)
		}
		return nil
	}
	return []Step{{Does: "remove the plugin", Path: home.Path(PluginDir), apply: apply}}
}

// removeEmptyParents removes the folders between path and root, up to the first that is not empty.
func removeEmptyParents(fsys disk.FS, path, root string) {
	for dir := filepath.Dir(path); dir != root; dir = filepath.Dir(dir) {
		if err := fsys.Rmdir(dir); err != nil {
			return
		}
	}
}
