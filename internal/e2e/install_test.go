//go:build e2e

package e2e

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	. "ccs/internal/fixture"
)

// The manual's sh examples are for a clone, and use Go and the real client.
func TestTheManualsShellExamples(t *testing.T) {
	u := newUser(t)
	u.Full(u.Dir("app"), "The only one")
	settings, err := exec.Command("go", "env", "GOROOT", "GOCACHE", "GOMODCACHE").Output()
	Must(t, err)
	goEnv := strings.Split(string(settings), "\n")
	goRoot, buildCache, moduleCache := goEnv[0], goEnv[1], goEnv[2]
	u.env = append(u.env, "GOCACHE="+buildCache, "GOMODCACHE="+moduleCache, "GOPROXY=off", "GOFLAGS=-buildvcs=false")
	var output string
	for _, page := range Manual(t) {
		for _, example := range page.Examples() {
			for line := range strings.Lines(example.Text) {
				if example.Language == "sh" && !strings.HasPrefix(line, "go test") { // .ci/run runs that one.
					output += u.run(Repository(), "sh", "-c", `PATH="$PATH:$0/bin"; `+line, goRoot)
				}
			}
		}
	}
	Contains(t, output, "The only one")
	Contains(t, u.run(u.Root, filepath.Join(u.Root, "go", "bin", "ccs"), "doctor"), "Nothing is wrong", "auto-save is on")
}
