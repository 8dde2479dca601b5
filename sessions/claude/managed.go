package claude

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"ccs/internal/disk"
)

const largestSettings = 16 << 20

func systemManagedDir() string {
	switch runtime.GOOS {
	case "darwin":
		return "/Library/Application Support/ClaudeCode"
	case "windows":
		return `C:\Program Files\ClaudeCode`
	}
	return "/etc/claude-code"
}

// ManagedSetting looks a gjson path up in the administrator's settings, which outrank all others.
// It also returns the file that has the last word, or nothing if no file sets it.
func (h Home) ManagedSetting(path string) (setting gjson.Result, file string) {
	dir := cmp.Or(h.ManagedDir, systemManagedDir())
	files := []string{filepath.Join(dir, "managed-settings.json")}
	dropIns, _ := os.ReadDir(filepath.Join(dir, "managed-settings.d"))
	for _, entry := range dropIns {
		if strings.HasSuffix(entry.Name(), ".json") && !strings.HasPrefix(entry.Name(), ".") {
			files = append(files, filepath.Join(dir, "managed-settings.d", entry.Name()))
		}
	}
	for _, name := range slices.Backward(files) {
		if found := gjson.Get(settingsText(name), path); found.Exists() {
			return found, name
		}
	}
	return gjson.Result{}, ""
}

// settingsText reads a settings file. It is empty for one that is missing or blank.
func settingsText(name string) string {
	data, _ := disk.ReadSmall(name, largestSettings)
	return strings.TrimSpace(strings.TrimPrefix(string(data), "\ufeff"))
}
