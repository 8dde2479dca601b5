package setup

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/kballard/go-shellquote"
	"github.com/tidwall/gjson"

	"ccs/internal/disk"
	"ccs/sessions"
)

const (
	// LogFile has the hooks' failures, one to a line.
	LogFile    = sessions.OwnDir + "/hooks.log"
	longestLog = 256 << 10
	recent     = 7 * 24 * time.Hour
)

// Status is how ccs is connected to Claude Code.
type Status struct {
	Plugin      bool `json:"plugin"`
	Marketplace bool `json:"marketplace"`
	Hooks       bool `json:"hooks"`
	AutoSave    bool `json:"autoSave"`

	Problems []Problem `json:"-"`
}

// Problem is something that keeps the hooks from working.
type Problem struct{ What, Fix string }

// Connected reports whether the client has ccs's hooks in any form.
func (s Status) Connected() bool { return s.Plugin || s.Marketplace || s.Hooks }

func (s Status) String() string {
	if !s.Connected() {
		return "Sessions are not saved by themselves; `ccs setup` sees to that."
	}
	text := map[bool]string{true: "The plugin is installed", false: "The hooks are installed"}[s.Plugin || s.Marketplace]
	if !s.AutoSave {
		return text + ", and auto-save is off; `ccs settings auto_save on` turns it on."
	}
	return text + ", and auto-save is on."
}

// Check looks at the plugin, the client's settings and the log.
func Check(home sessions.Home, autoSave bool) Status {
	settings, err := readSettings(home)
	s := Status{Plugin: hasPlugin(home), Marketplace: settings.get(`enabledPlugins.sessions\@ccs`).Bool(), Hooks: settings.hasOurs(), AutoSave: autoSave}
	add := func(when bool, what, fix string) {
		if when {
			s.Problems = append(s.Problems, Problem{what, fix})
		}
	}
	path := home.Path(sessions.SettingsFile)
	add(err != nil, fmt.Sprint(err), "Claude Code ignores the file until then")
	add(s.Connected() && settings.get("disableAllHooks").Bool(), "no hook runs, because "+path+" has disableAllHooks", "take that setting out")
	add(s.Plugin && !s.Marketplace && settings.get(`enabledPlugins.sessions\@skills-dir`).Type == gjson.False, "the plugin is disabled", "claude plugin enable sessions@skills-dir")
	if s.Plugin {
		program := programOf(gjson.Get(read(home.Path(PluginDir, hooksFile)), "hooks.Stop.0.hooks.0.command").Str)
		steps, _ := planPlugin(home, program)
		add(!runs(program), "the plugin runs "+program+", which is gone", "ccs setup")
		add(steps != nil, "the plugin is from another release, or was changed", "ccs setup")
	}
	if i := slices.IndexFunc(settings.commands("Stop"), isOurs); i >= 0 {
		program := programOf(settings.commands("Stop")[i])
		add(!runs(program), "the hooks run "+program+", which is gone", "ccs setup --hooks-only")
	}
	failures := recentFailures(home)
	add(failures != nil, fmt.Sprintf("hook failures this week: %d, the last at %s", len(failures), strings.Join(failures[max(0, len(failures)-1):], "")),
		"remove the cause, run `ccs import`, and delete "+home.Path(LogFile))
	return s
}

// programOf reads the path out of a command that starts with "[ -x PATH ]".
func programOf(command string) string {
	words, _ := shellquote.Split(command)
	if len(words) < 3 {
		return ""
	}
	return words[2]
}

func runs(program string) bool {
	_, err := exec.LookPath(program)
	return err == nil
}

// LogFailure notes a hook's failure, if it can. It never creates a data dir.
func LogFailure(home sessions.Home, event string, failure error) {
	if !disk.IsDir(home.Dir) || disk.OwnedByOther(home.Dir) || disk.MkdirIgnored(disk.OS{}, home.Path(sessions.OwnDir)) != nil {
		return
	}
	mode := os.O_APPEND
	if stamp := disk.StampOf(home.Path(LogFile)); stamp.Kind != disk.Missing && stamp.Kind != disk.Regular {
		return
	} else if stamp.Size > longestLog {
		mode |= os.O_TRUNC
	}
	if log, err := os.OpenFile(home.Path(LogFile), os.O_WRONLY|os.O_CREATE|mode, disk.FileMode); err == nil {
		fmt.Fprintln(log, time.Now().Format(time.RFC3339), sessions.OneLine(event+": "+failure.Error(), 600))
		_ = log.Close()
	}
}

func recentFailures(home sessions.Home) (lines []string) {
	for line := range strings.Lines(read(home.Path(LogFile))) {
		stamp, _, _ := strings.Cut(line, " ")
		if at, err := time.Parse(time.RFC3339, stamp); err == nil && time.Since(at) < recent {
			lines = append(lines, strings.TrimSpace(line))
		}
	}
	return lines
}
