package setup

import (
	"path/filepath"
	"strings"

	"github.com/kballard/go-shellquote"
	"github.com/tidwall/gjson"

	"ccs/internal/rawjson"
	"ccs/internal/shell"
	"ccs/plugin"
)

const (
	// settingsCommandEnd is how every shell command that setup puts in the settings ends.
	settingsCommandEnd = "exec ccs hook; exit 0"
	// pluginFlag is the argument of a direct hook in the plugin.
	pluginFlag = "--plugin"
	// settingsFlag is the argument of a direct hook in the settings. By it, setup tells its own hooks from the user's.
	settingsFlag = "--plugin=false"
)

// runner is how a hook runs ccs. The zero value stands for no hook.
type runner struct {
	program string
	// direct is set where the client starts the program itself, with no shell.
	direct bool
}

// runnerOf reads a hook that setup wrote. Its shell command starts with "[ -x PATH ]".
func runnerOf(hook gjson.Result) runner {
	command := hook.Get("command").Str
	if hook.Get("args").IsArray() {
		return runner{program: command, direct: true}
	}
	words, _ := shellquote.Split(command)
	if len(words) < 3 {
		return runner{}
	}
	return runner{program: words[2]}
}

// pluginHooks returns the content of the plugin's hooks file.
func (r runner) pluginHooks() string { return r.hooks(pluginFlag) }

// settingsHooks returns the same hooks in the form that goes in the settings.
func (r runner) settingsHooks() string {
	return strings.ReplaceAll(r.hooks(settingsFlag), " hook --plugin;", " hook;")
}

// hooks returns the embedded hooks file, with its command changed to run r.program. A direct hook gets directFlag as an argument.
// A shell command tries the program first, and falls back on the embedded command, which searches for ccs.
func (r runner) hooks(directFlag string) string {
	data, _ := plugin.Files.ReadFile(hooksFile)
	text := string(data)
	embedded := gjson.Get(text, "hooks.Stop.0.hooks.0.command") // Every event has the same command.
	if r.direct {
		return strings.ReplaceAll(text, embedded.Raw, rawjson.Quote(r.program)+`, "args": ["hook", "`+directFlag+`"]`)
	}
	quoted := shell.Quote(filepath.ToSlash(r.program))
	command := "[ -x " + quoted + " ] && exec " + quoted + " hook --plugin; " + embedded.Str
	return strings.ReplaceAll(text, embedded.Raw, rawjson.Quote(command))
}

// withProgram returns the content of one of the plugin's files. The hooks module gets r.program in place of a search for ccs.
func (r runner) withProgram(name, content string) string {
	if name != "hooks/answers.js" {
		return content
	}
	return strings.Replace(content, `const program = "ccs"`, "const program = "+rawjson.Quote(r.program), 1)
}

// isDirect reports whether a hook is a direct one of ours with the given flag.
func isDirect(hook gjson.Result, flag string) bool {
	return hook.Get("args.0").Str == "hook" && hook.Get("args.1").Str == flag
}

// isOurs reports whether setup put a hook in the settings.
func isOurs(hook gjson.Result) bool {
	return strings.HasSuffix(hook.Get("command").Str, settingsCommandEnd) || isDirect(hook, settingsFlag)
}
