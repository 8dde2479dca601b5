package config

import (
	"strings"
	"testing"
)

func TestValuesInTheFileAreReadAsIfTyped(t *testing.T) {
	for line, want := range map[string]string{
		`transcript_retention = 90`: "90d", `Summary_Retention = "1 year"`: "1y", `storage_cap = "2 gb"`: "2GB", `storage_cap = 0`: "none",
		`auto_save = true`: "on", `auto_save = "Yes"`: "on", `sync_remote = "none"`: "none", `resume_command = " claude -c "`: "claude -c",
	} {
		c, err := parse([]byte(line + "\r\nunknown = 1\r\n"))
		key, _, _ := strings.Cut(line, " ")
		s, _ := c.Setting(key)
		if err != nil || s.Value != want || c.SyncRemote != "" {
			t.Errorf("%s gives %q and %v, want %q", line, s.Value, err, want)
		}
	}
	for _, line := range []string{
		`storage_cap = 5`, `transcript_retention = 3`, `transcript_retention = -30`, `ai_timeout = 90`,
		`resume_command = ""`, `ai_model = "--x"`, `sync_remote = "-v"`,
	} {
		key, _, _ := strings.Cut(line, " ")
		if _, err := parse([]byte(line)); err == nil || !strings.Contains(err.Error(), key) {
			t.Errorf("%s gives %v, want an error that names it", line, err)
		}
	}
}
