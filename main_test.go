package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"ccs/internal/debuglog"
	"ccs/internal/fixture"
)

// asProgramVariable makes the test binary run as ccs.
const asProgramVariable = "CCS_TEST_AS_PROGRAM"

func TestMain(m *testing.M) {
	if os.Getenv(asProgramVariable) != "" {
		main()
	}
	os.Exit(m.Run())
}

func TestTheDebugLogHoldsNothingThatWasSaidOrTyped(t *testing.T) {
	// Every word of the session and of the arguments has this in it.
	const marker = "zqx"
	w := fixture.New(t)
	session := w.Add(w.Session(w.Dir("project")).
		Prompt("zqxprompt").Think("zqxthought").Bash("zqxcommand", "zqxoutput").Create("zqxfile.go", "zqxcontent").
		Raw("{zqxjunk\n").Reply("zqxreply").Rename("zqxtitle"))
	logPath := filepath.Join(w.Root, "debug.log")
	self, err := os.Executable()
	fixture.Must(t, err)
	hookInput := `{"hook_event_name":"UserPromptSubmit","session_id":"` + session.ID + `","prompt":"zqxhook"}`

	for _, command := range []struct {
		args, prints string
		fails        bool
	}{
		{args: "list", prints: "zqxtitle"},
		{args: "search zqxreply", prints: "zqxtitle"},
		{args: "search --ai zqxprompt", prints: "zqxtitle"},
		{args: "search --regex (zqxquery", prints: "zqxquery", fails: true},
		{args: "show zqxtitle", prints: "zqxprompt"},
		{args: "show zqxabsent", prints: "zqxabsent", fails: true},
		{args: "export zqxtitle"},
		{args: "summarize --no-ai"},
		{args: "tag zqxtitle zqxtag"},
		{args: "rename zqxtitle zqxrenamed"},
		{args: "import"},
		{args: "hook"},
		{args: "move zqxrenamed --to " + filepath.Base(w.Dir("elsewhere"))},
		{args: "delete zqxrenamed"},
		{args: "undo"},
		{args: "zqxunknown", prints: "zqxunknown", fails: true},
	} {
		cmd := exec.Command(self, strings.Fields(command.args)...)
		cmd.Dir = w.Root
		cmd.Env = append(w.Home.Environ(w.Root), asProgramVariable+"=1", debuglog.Variable+"="+logPath)
		cmd.Stdin = strings.NewReader(hookInput)
		output, err := cmd.CombinedOutput()
		if failed := err != nil; failed != command.fails {
			t.Fatalf("ccs %s ended with %v:\n%s", command.args, err, output)
		}
		fixture.Contains(t, string(output), command.prints)
	}

	logged := w.Read(logPath)
	fixture.Contains(t, logged, `command="ccs search"`, `command="ccs hook"`, "version=", "system="+runtime.GOOS, "status=2")
	fixture.Lacks(t, strings.ToLower(logged), marker)
}
