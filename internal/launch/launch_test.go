package launch

import (
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"

	. "ccs/internal/fixture"
)

const awkwardPrompt = "say $(echo ran) `echo ran` \\n $HOME\nEND\n'and' \"more\""

func TestAPromptArrivesAsInputAndIsInNoArgument(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("there the prompt goes in a file")
	}
	w := New(t)
	command := Command{Home: w.Home, Args: []string{"sh", "-c", `/bin/cat; echo "[$CCS_PROMPT$ccs_prompt]"`}, Prompt: awkwardPrompt}
	args, env := command.unixProcess("/bin/sh")
	Lacks(t, strings.Join(args, " "), "echo ran")
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Env = env
	output, err := cmd.Output()
	Must(t, err)
	Equal(t, string(output), awkwardPrompt+"\n[]\n")
}

func TestAPromptInAFileIsNamedAndNotQuoted(t *testing.T) {
	w := New(t)
	t.Setenv("TMPDIR", w.Dir("Jo Smith"))
	t.Setenv("TMP", w.Dir("Jo Smith"))
	mention, path, err := promptInFile(awkwardPrompt)
	Must(t, err)
	Equal(t, w.Read(path), awkwardPrompt)
	Contains(t, mention, `@"`, `/Jo Smith/ccs-prompt-`)
	Lacks(t, mention, "echo ran")
	Must(t, os.Remove(path))
}

func TestTheParentSessionsVariablesStayBehind(t *testing.T) {
	w := New(t)
	for _, name := range []string{"CLAUDECODE", "CLAUDE_CODE_CHILD_SESSION", "CLAUDE_CODE_SESSION_ID", "CLAUDE_CODE_MESSAGING_TOKEN"} {
		t.Setenv(name, "of-the-parent")
	}
	t.Setenv("CLAUDE_PID", "of-the-parent")
	t.Setenv("GIT_EDITOR", "true")
	t.Setenv("CLAUDE_CODE_USE_BEDROCK", "1")
	env := strings.Join(Command{Home: w.Home}.Environ(), "\n")
	Equal(t, strings.Contains(env, "of-the-parent"), false)
	Equal(t, strings.Contains(env, "GIT_EDITOR="), false)
	Equal(t, strings.Contains(env, "CLAUDE_CODE_USE_BEDROCK=1"), true)
}

func TestAttachKeepsAWrapperAndDropsTheClientsOptions(t *testing.T) {
	for client, want := range map[string]string{
		"claude --model opus":                      "claude",
		"npx -y @anthropic-ai/claude-code --debug": "npx -y @anthropic-ai/claude-code",
		"wrapper run --verbose":                    "wrapper run",
	} {
		Equal(t, strings.Join(withoutOptions(strings.Fields(client)), " "), want)
	}
}
