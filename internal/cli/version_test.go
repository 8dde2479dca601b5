package cli

import (
	"encoding/json"
	"os"
	"regexp"
	"testing"

	"ccs/plugin"
)

// Claude Code updates an installed plugin only when its version changes.
func TestTheChangelogAndThePluginHaveTheProgramsVersion(t *testing.T) {
	changelog, err := os.ReadFile("../../CHANGELOG.md")
	if err != nil {
		t.Fatal(err)
	}
	newest := regexp.MustCompile(`(?m)^## (\d\S*)`).FindSubmatch(changelog)
	if string(newest[1]) != version {
		t.Errorf("the changelog's newest release is %s, and the program is %s", newest[1], version)
	}

	data, err := plugin.Files.ReadFile(".claude-plugin/plugin.json")
	if err != nil {
		t.Fatal(err)
	}
	var manifest struct{ Version string }
	if err := json.Unmarshal(data, &manifest); err != nil {
		t.Fatal(err)
	}
	if manifest.Version != version {
		t.Errorf("the plugin is %s, and the program is %s", manifest.Version, version)
	}
}
