package cli_test

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/rogpeppe/go-internal/testscript"

	"ccs/internal/fixture"
)

// others DIR adds the sessions $CODEX and $GEMINI, which ran in DIR and hold $SECRET. $ROLLOUT is the file of the first.
func others(ts *testscript.TestScript, _ bool, args []string) {
	home := ts.Getenv("HOME")
	added := worldOf(ts).AddOtherAgents(home, filepath.Join(home, args[0]))
	ts.Setenv("CODEX", added.Codex.ID)
	ts.Setenv("GEMINI", added.Gemini.ID)
	ts.Setenv("ROLLOUT", filepath.Join(home, ".codex", added.Codex.Path()))
	ts.Setenv("SECRET", fixture.SharedSecret)
}

// theirs prints the name, mode, time and content of all that is in the other agents' data dirs, to compare with cmp.
func theirs(ts *testscript.TestScript, _ bool, _ []string) {
	for _, dataDir := range []string{".codex", ".gemini"} {
		ts.Check(filepath.Walk(filepath.Join(ts.Getenv("HOME"), dataDir), func(path string, info fs.FileInfo, err error) error {
			if err != nil {
				return err
			}
			content, _ := os.ReadFile(path) // A folder has none.
			fmt.Fprintf(ts.Stdout(), "%s %v %v %x\n", path, info.Mode(), info.ModTime(), sha256.Sum256(content))
			return nil
		}))
	}
}
