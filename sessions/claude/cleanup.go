package claude

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"ccs/internal/rawjson"
	"ccs/sessions"

	"github.com/tidwall/gjson"
)

const (
	// SettingsFile is the client's own settings, relative to the data dir.
	SettingsFile = "settings.json"
	// CleanupStampFile is written by each cleanup. While it is fresh, no client starts another.
	CleanupStampFile = ".last-cleanup"

	cleanupSetting        = "cleanupPeriodDays"
	desktopCleanupSetting = "desktopSessionCleanupPeriodDays"
	defaultCleanupPeriod  = 30 * 24 * time.Hour
)

// Cleanup says how long after its mtime the client deletes a transcript. A period of 0 means never.
type Cleanup struct {
	Period time.Duration
	// DesktopPeriod is for the sessions of the desktop app.
	DesktopPeriod time.Duration
}

// Cleanup works out the client's rules. A client sweeps every project by the settings of the one that it runs in,
// so the shortest period of all the given directories counts.
func (h Home) Cleanup(projectDirs []string) Cleanup {
	if managed, _ := h.ManagedSetting(cleanupSetting); managed.Exists() {
		return Cleanup{Period: periodOf(managed), DesktopPeriod: periodOf(managed)}
	}
	user := settingsText(h.Path(SettingsFile))
	usual := periodAfter(defaultCleanupPeriod, user)
	cleanup := Cleanup{Period: usual}
	for _, dir := range projectDirs {
		period := periodAfter(usual, settingsText(filepath.Join(dir, ".claude", "settings.json")))
		period = periodAfter(period, settingsText(filepath.Join(dir, ".claude", "settings.local.json")))
		if period > 0 {
			cleanup.Period = min(cleanup.Period, period)
		}
	}
	managedDesktop, _ := h.ManagedSetting(desktopCleanupSetting)
	desktop := cmp.Or(periodOf(managedDesktop), periodOf(gjson.Get(user, desktopCleanupSetting)))
	if desktop > 0 && cleanup.Period > 0 {
		cleanup.DesktopPeriod = max(desktop, cleanup.Period)
	}
	return cleanup
}

// periodAfter gives the period once a settings file is applied on top of the files that it outranks, which gave period.
// If any of the files is invalid, the client skips its cleanup, and the period is 0.
func periodAfter(period time.Duration, settings string) time.Duration {
	if period == 0 || settings == "" {
		return period
	}
	if !gjson.Valid(settings) {
		return 0
	}
	if days := gjson.Get(settings, cleanupSetting); days.Exists() {
		return periodOf(days)
	}
	return period
}

// periodOf reads a setting that is a number of days. It is 0 for anything but a positive number.
func periodOf(days gjson.Result) time.Duration {
	const mostDays = 100 * 365 // Much more would overflow.
	if days.Type != gjson.Number || days.Num < 1 {
		return 0
	}
	return time.Duration(min(days.Num, mostDays)) * 24 * time.Hour
}

var desktopEntrypoints = []string{"claude-desktop", "claude-desktop-3p", "local-agent"}

// IsDesktopTranscript reports whether the desktop app began a session, or was the last to continue it.
func IsDesktopTranscript(f sessions.File) bool {
	const tailSize = 64 << 10
	var first, last string
	_ = sessions.Lines(f, 0, f.Size(), func(line sessions.Line) error {
		first = entrypointOf(line)
		if first != "" {
			return sessions.ErrStop
		}
		return nil
	})
	if slices.Contains(desktopEntrypoints, first) {
		return true
	}
	// The tail may begin within a line, which then has no entrypoint.
	_ = sessions.Lines(f, max(0, f.Size()-tailSize), f.Size(), func(line sessions.Line) error {
		last = cmp.Or(entrypointOf(line), last)
		return nil
	})
	return slices.Contains(desktopEntrypoints, last)
}

// SweptByOwnAge reports whether the client's cleanup goes by this file's mtime.
// For the others it goes by their folder's.
func SweptByOwnAge(name string) bool {
	top, _, _ := strings.Cut(name, "/")
	switch top {
	case ProjectsDir:
		// The path is projects/FOLDER/FILE, or projects/FOLDER/ID/CHILD and perhaps more.
		parts := strings.Split(name, "/")
		if len(parts) <= 3 {
			return len(parts) == 3
		}
		child := parts[3]
		return child == ToolResultsDir || child == "mcp-tasks" || child == "precompact.json"
	case PlansDir, todosDir, "debug", PastesDir, usageDir:
		return true
	}
	return false
}

// entrypointOf names the kind of client that wrote a line, if the line says.
func entrypointOf(line sessions.Line) string {
	return rawjson.Value(skipPadding(line.Text)).Get("entrypoint").TextCopy()
}
