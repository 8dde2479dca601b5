package cli_test

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"ccs/demo"
	"ccs/internal/cli"
	"ccs/internal/disk"
	"ccs/internal/fixture"
	"ccs/internal/text"
	"ccs/sessions/claude"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){
		"ccs": func() { os.Exit(cli.Main()) },
		// The stub says how it was started.
		"claude": func() {
			dir, _ := os.Getwd()
			config, set := os.LookupEnv(claude.ConfigDirVariable)
			fmt.Printf("claude %q in %s with config %q %v\n", os.Args[1:], dir, config, set)
			if len(os.Args) == 1 {
				_, _ = io.Copy(os.Stdout, os.Stdin)
			}
		},
	})
}

// Each script starts in a scratch home whose data dir has the demo's sessions. $ID0 is the newest.
func scriptParams(t *testing.T) testscript.Params {
	return testscript.Params{
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			root := disk.Resolve(env.WorkDir)
			env.Setenv("HOME", root)
			env.Setenv("USERPROFILE", root)
			env.Setenv("TZ", "UTC")
			env.Setenv("PATH", filepath.SplitList(env.Getenv("PATH"))[0])
			w := fixture.In(t, root)
			w.Home.Dir = filepath.Join(root, ".claude")
			env.Values["world"] = w
			for i := range uint64(12) {
				env.Setenv(fmt.Sprint("ID", i), demo.New(13-i, "", time.Time{}).ID)
			}
			return demo.Generate(w.Home, demo.Options{Seed: 1, Now: time.Now(), Workspace: filepath.Join(root, "code"), Stories: true})
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": exits, "tree": tree, "running": running, "sweep": sweep, "holds": holds, "damage": damage, "waiting": waiting,
			"others": others, "theirs": theirs,
		},
	}
}

func TestScripts(t *testing.T) {
	params := scriptParams(t)
	params.Dir = "testdata"
	testscript.Run(t, params)
}

func worldOf(ts *testscript.TestScript) *fixture.World { return ts.Value("world").(*fixture.World) }

// exits STATUS PROGRAM ARGS... checks a failure's exit status.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	if err := ts.Exec(args[1], args[2:]...); err == nil || err.Error() != "exit status "+args[0] {
		ts.Fatalf("got %v, want exit status %s", err, args[0])
	}
}

// tree prints the data dir's names and content, to compare with cmp.
func tree(ts *testscript.TestScript, _ bool, _ []string) {
	files := worldOf(ts).Tree()
	fmt.Fprintln(ts.Stdout(), files.Diff(nil), text.Hash(files.Text()))
}

// running ID registers a session as running.
func running(ts *testscript.TestScript, _ bool, args []string) {
	ts.Setenv("ENTRY", worldOf(ts).Path(worldOf(ts).Register(args[0], strings.Join(args[1:], ""))))
}

// waiting ID NAME registers a client that has waited for a permission since a minute ago.
func waiting(ts *testscript.TestScript, _ bool, args []string) {
	const entry = `{"pid":%d,"sessionId":%q,"name":%q,"status":"waiting","waitingFor":"permission prompt","statusUpdatedAt":%d}`
	since := time.Now().Add(-time.Minute).UnixMilli()
	worldOf(ts).Write("sessions/1.json", fmt.Sprintf(entry, os.Getpid(), args[0], args[1], since))
}

// sweep ID deletes a session as the client's cleanup does.
func sweep(ts *testscript.TestScript, _ bool, args []string) {
	worldOf(ts).Sweep(args[0])
}

// holds TEXT checks whether any file in the data dir, the cache and the backups too, has the text.
func holds(ts *testscript.TestScript, negated bool, args []string) {
	found := ""
	ts.Check(filepath.WalkDir(worldOf(ts).Home.Dir, func(path string, _ fs.DirEntry, err error) error {
		if data, _ := os.ReadFile(path); strings.Contains(string(data), args[0]) {
			found = path
		}
		return err
	}))
	if (found == "") != negated {
		ts.Fatalf("%q is in %q", args[0], found)
	}
}

// damage ID spoils a session's packs in the archive.
func damage(ts *testscript.TestScript, _ bool, args []string) {
	packs, _ := filepath.Glob(worldOf(ts).Path("ccs/archive/packs/" + args[0] + "*"))
	for _, pack := range packs {
		worldOf(ts).Write(pack, "spoilt")
	}
}
