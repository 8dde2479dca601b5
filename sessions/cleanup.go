package sessions

import (
	"runtime"
	"time"

	"ccs/internal/disk"
)

// SettingsFile is the client's own settings, relative to the data dir.
const SettingsFile = "settings.json"

const defaultCleanupDays = 30

var managedSettings = map[string]string{
	"linux":   "/etc/claude-code/managed-settings.json",
	"darwin":  "/Library/Application Support/ClaudeCode/managed-settings.json",
	"windows": `C:\Program Files\ClaudeCode\managed-settings.json`,
}

// CleanupPeriod is how long the client keeps a transcript after its mtime. It is 0 where the setting
// is 0, which the client takes as an error, and then cleans up nothing.
func (h Home) CleanupPeriod() time.Duration {
	days := int64(defaultCleanupDays)
	for _, name := range []string{h.Path(SettingsFile), managedSettings[runtime.GOOS]} {
		data, _ := disk.ReadSmall(name, 16<<20)
		if set := value(skipPadding(string(data))).get("cleanupPeriodDays"); set != "" {
			days = min(set.count(), 100*365)
		}
	}
	return time.Duration(days) * 24 * time.Hour
}
