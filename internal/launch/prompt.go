package launch

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// promptVariable carries a prompt to the shell that starts the client. Only its owner can read a process's environment.
const promptVariable = "CCS_PROMPT"

// promptScript gives the prompt to the client as its input, after which the client takes its keys from the terminal.
// A shell does not expand what a variable holds, so the prompt stays text.
const promptScript = `ccs_prompt=$` + promptVariable + `; unset ` + promptVariable + `; exec "$@" <<END
$ccs_prompt
END`

// unixProcess returns the arguments, from the program's path on, and the environment that start the command on Unix.
func (c Command) unixProcess(program string) (args, env []string) {
	args = slices.Concat([]string{program}, c.Args[1:])
	if c.Prompt == "" {
		return args, c.Environ()
	}
	args = slices.Concat([]string{"/bin/sh", "-c", promptScript, "sh"}, args)
	env = append(c.Environ(), promptVariable+"="+c.Prompt)
	return args, env
}

// promptInFile is for Windows, which has no shell to rely on. It puts a prompt in a private file, which the caller removes,
// and returns a prompt that has the client attach that file.
func promptInFile(prompt string) (mention, path string, err error) {
	f, err := os.CreateTemp("", "ccs-prompt-*.md")
	if err != nil {
		return "", "", err
	}
	_, err = f.WriteString(prompt)
	err = errors.Join(err, f.Close())
	if err != nil {
		return "", "", errors.Join(err, os.Remove(f.Name()))
	}
	name := filepath.ToSlash(f.Name())
	if strings.Contains(name, " ") {
		name = `"` + name + `"`
	}
	return "My first message is in @" + name, f.Name(), nil
}
