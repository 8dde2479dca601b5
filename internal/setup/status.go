package setup

import (
	"context"
	"fmt"
	"os/exec"
	"slices"

	"github.com/tidwall/gjson"

	"ccs/sessions/claude"
)

// Status is how ccs is connected to Claude Code.
type Status struct {
	Plugin      bool `json:"plugin"`
	Marketplace bool `json:"marketplace"`
	Hooks       bool `json:"hooks"`
	AutoSave    bool `json:"autoSave"`

	// Blocked is set when something keeps every installed hook from running. Problems says what.
	Blocked bool `json:"blocked"`
	// ClientTooOld is set when the client cannot load the plugin.
	ClientTooOld bool `json:"clientTooOld"`
	// Notes are what the user should know, though nothing is broken.
	Notes []string `json:"notes,omitempty"`

	Problems []Problem `json:"-"`
}

// Problem is something that keeps the hooks from working.
type Problem struct{ What, Fix string }

// Connected reports whether the client has ccs's hooks in any form.
func (s Status) Connected() bool { return s.Plugin || s.Marketplace || s.Hooks }

// String says in one sentence whether sessions are saved by themselves.
func (s Status) String() string {
	installed := "The hooks are installed"
	if s.Plugin || s.Marketplace {
		installed = "The plugin is installed"
	}
	switch {
	case !s.Connected():
		return "Sessions are not saved by themselves; `ccs setup` sees to that."
	case s.Blocked:
		return installed + ", but no hook runs, so sessions are not saved by themselves."
	case !s.AutoSave:
		return installed + ", and auto-save is off; `ccs settings auto_save on` turns it on."
	}
	return installed + ", and auto-save is on."
}

// Installed says what is installed, and does not check that it works.
func Installed(home claude.Home) Status {
	settings, _ := readSettings(home) // Check reports settings that do not parse.
	return Status{Plugin: hasPlugin(home), Marketplace: settings.get(marketplaceEnabled).Bool(), Hooks: settings.hasOurs()}
}

// marketplaceEnabled is the gjson path of the setting that enables the plugin from ccs's marketplace.
const marketplaceEnabled = `enabledPlugins.sessions\@ccs`

// CheckWithClient is Check for the client on PATH, which it starts only if something is installed.
func CheckWithClient(ctx context.Context, home claude.Home) Status {
	if !Installed(home).Connected() {
		return Check(home, Client{})
	}
	return Check(home, FindClient(ctx, home))
}

// Check looks at the plugin, the client and its settings, and the log.
func Check(home claude.Home, client Client) Status {
	s := Installed(home)
	settings, err := readSettings(home)
	if err != nil {
		s.report(err.Error(), "Claude Code ignores the file until then")
	}
	if s.Connected() {
		s.checkHooksAllowed(home, settings)
		s.checkPlugin(home, settings, client)
	}
	stopHooks := settings.hooks("Stop")
	if i := slices.IndexFunc(stopHooks, isOurs); i >= 0 {
		s.checkRunner("the hooks run", runnerOf(stopHooks[i]), client, "ccs setup --hooks-only")
	}
	if failures := recentFailures(home); failures != nil {
		s.report(fmt.Sprintf("hook failures this week: %d, the last at %s", len(failures), failures[len(failures)-1]),
			"remove the cause, run `ccs import`, and delete "+home.Path(LogFile))
	}
	return s
}

func (s *Status) report(what, fix string) {
	s.Problems = append(s.Problems, Problem{What: what, Fix: fix})
}

// checkHooksAllowed reports a setting, managed or the user's own, that turns the hooks off.
func (s *Status) checkHooksAllowed(home claude.Home, settings settings) {
	const withoutHooks = "ask your administrator, or run `ccs import` daily from a scheduler, which needs no hook"
	disabled, disabledIn := home.ManagedSetting("disableAllHooks")
	managedOnly, managedOnlyIn := home.ManagedSetting("allowManagedHooksOnly")
	// The hooks of a plugin that the administrator enables count as managed.
	approved, _ := home.ManagedSetting(marketplaceEnabled)
	switch {
	case disabled.Bool():
		s.report("no hook runs, because "+disabledIn+" has disableAllHooks", withoutHooks)
	case managedOnly.Bool() && !approved.Bool():
		s.report("no hook of ccs runs, because "+managedOnlyIn+" has allowManagedHooksOnly", withoutHooks)
	case settings.get("disableAllHooks").Bool() && !disabled.Exists():
		s.report("no hook runs, because "+home.Path(claude.SettingsFile)+" has disableAllHooks", "take that setting out")
	default:
		return
	}
	s.Blocked = true
}

// checkPlugin reports a plugin that the client is too old for, or that is disabled, broken or out of date.
func (s *Status) checkPlugin(home claude.Home, settings settings, client Client) {
	onlyPlugin := s.Plugin && !s.Marketplace && !s.Hooks
	s.ClientTooOld = !client.LoadsPlugin() && !s.Marketplace
	if s.ClientTooOld {
		tooOld := fmt.Sprintf("Claude Code %s is too old for the plugin, which needs %s", client.Version, firstWithPluginDir)
		if onlyPlugin {
			s.Blocked = true
			s.report(tooOld, "update it, or run `ccs setup`, which puts the hooks in its settings")
		} else {
			s.Notes = append(s.Notes, tooOld+", so there is no /sessions. After an update, `ccs setup` adds it.")
		}
	}
	if !s.Plugin {
		return
	}
	if !s.Marketplace && settings.get(`enabledPlugins.sessions\@skills-dir`).Type == gjson.False {
		s.Blocked = s.Blocked || onlyPlugin
		s.report("the plugin is disabled", "claude plugin enable sessions@skills-dir")
	}
	run := runnerOf(pluginHook(home))
	s.checkRunner("the plugin runs", run, client, "ccs setup")
	if steps, _ := planPlugin(home, run); steps != nil {
		s.report("the plugin is from another release, or was changed", "ccs setup")
	}
}

// checkRunner reports a hook that cannot start ccs. The subject, such as "the hooks run", begins the message.
func (s *Status) checkRunner(subject string, run runner, client Client, fix string) {
	if !isExecutable(run.program) {
		s.report(subject+" "+run.program+", which is gone", fix)
	}
	if !run.direct && client.runner(run.program).direct {
		s.report(subject+" ccs through a shell, which fails without Git Bash", fix)
	}
}

func isExecutable(program string) bool {
	_, err := exec.LookPath(program)
	return err == nil
}
