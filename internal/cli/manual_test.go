package cli_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"ccs/internal/cli"
	"ccs/internal/config"
	. "ccs/internal/fixture"
	"ccs/sessions/claude"
)

// Each page is a script, in a home of its own. The real-client suite runs the sh examples.
func TestTheManualsExamples(t *testing.T) {
	for _, program := range []string{"sh", "jq", "zstd"} {
		if _, err := exec.LookPath(program); err != nil || runtime.GOOS == "windows" {
			t.Skip("the examples need", program, "on a POSIX system")
		}
	}
	params := scriptParams(t)
	path := os.Getenv("PATH")
	params.Dir = t.TempDir()
	isolate := params.Setup
	params.Setup = func(env *testscript.Env) error {
		defer env.Setenv("PATH", path) // The stub client is first on it.
		return isolate(env)
	}
	for _, page := range Manual(t) {
		script := "cd $HOME/code/api\n"
		for _, example := range page.Examples() {
			script += scriptFor(t, example)
		}
		Must(t, os.WriteFile(filepath.Join(params.Dir, filepath.Base(page.Path)+".txtar"), []byte(script), 0o600))
	}
	testscript.Run(t, params)
}

// scriptFor runs each command, and wants the lines below it in its output, in order.
func scriptFor(t *testing.T, example Example) (script string) {
	quote := func(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }
	switch example.Language {
	case "toml":
		return "exec sh -c 'printf %s\\\\n \"$@\" >~/.claude/ccs/config.toml' sh " + strings.ReplaceAll(quote(example.Text), "\n", "' '") +
			"\nexec ccs settings\nexec ccs doctor\n! stdout config.toml\n"
	case "console":
		for _, step := range strings.Split("\n"+example.Text, "\n$ ")[1:] {
			command, output, _ := strings.Cut(step, "\n")
			var patterns []string
			for line := range strings.Lines(output) {
				anySpacing := strings.Join(strings.Fields(regexp.QuoteMeta(line)), " +")
				patterns = append(patterns, "^ *"+strings.ReplaceAll(anySpacing, "…", ".*")+"$")
			}
			script += "exec sh -c " + quote("exec 2>&1; "+command) + "\nstdout " + quote(strings.Join(patterns, `(?s:.*)`)) + "\n"
		}
	case "sh":
	default:
		t.Errorf("no test runs an example in %q", example.Language)
	}
	return script
}

func TestTheManualIsComplete(t *testing.T) {
	pages := map[string]string{}
	for _, page := range Manual(t) {
		pages[filepath.Base(page.Path)] = page.Text
		for _, link := range regexp.MustCompile(`\]\(([^)#]+)#?([^)]*)\)`).FindAllStringSubmatch(page.Text, -1) {
			target, err := os.ReadFile(filepath.Join(filepath.Dir(page.Path), link[1]))
			heading := "# " + strings.ReplaceAll(link[2], "-", " ") + "\n"
			if err != nil || link[2] != "" && !strings.Contains(strings.ToLower(string(target)), heading) {
				t.Errorf("%s has the dead link %s", page.Path, link[0])
			}
		}
	}
	for name := range pages {
		if name != "README.md" {
			Contains(t, pages["README.md"], "(docs/"+name+")")
		}
	}
	for _, cmd := range cli.Commands().Commands() {
		Contains(t, pages["commands.md"], "`"+cmd.Name()+"`")
	}
	defaults, err := config.Load(claude.Home{Dir: t.TempDir()})
	Must(t, err)
	for _, s := range defaults.Settings() {
		Contains(t, pages["settings.md"], "| `"+s.Key+"` | `"+s.Value+"` |")
	}
	sources, _ := filepath.Glob("*.go")
	for _, source := range append(sources, "../render/json.go", "../export/json.go", "../../sessions/summary.go") {
		code, _ := os.ReadFile(source)
		for _, tag := range regexp.MustCompile(`json:"(\w+)`).FindAllStringSubmatch(string(code), -1) {
			if !regexp.MustCompile("`" + tag[1] + "\\??`").MatchString(pages["json.md"]) {
				t.Errorf("json.md lacks %s of %s", tag[1], source)
			}
		}
	}
}
