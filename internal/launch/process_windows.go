package launch

import (
	"errors"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sys/windows"
)

// runHere runs the client, and exits with its status. It returns only if the client cannot start.
func (c Command) runHere(program string) error {
	if c.Prompt == "" {
		return replaceProcess(program, c.Args, c.Environ())
	}
	mention, path, err := promptInFile(c.Prompt)
	if err != nil {
		return err
	}
	err = runAndWait(program, append(slices.Clone(c.Args), "--", mention), c.Environ())
	_ = os.Remove(path)
	return exitAfter(err)
}

// replaceProcess waits and exits with the program's status, since Windows has no exec.
func replaceProcess(program string, args, env []string) error {
	return exitAfter(runAndWait(program, args, env))
}

// exitAfter exits with the status of the program whose result is err. It returns only if the program could not start.
func exitAfter(err error) error {
	if err == nil {
		os.Exit(0)
	}
	if exit, ran := errors.AsType[*exec.ExitError](err); ran {
		os.Exit(exit.ExitCode())
	}
	return err
}

func runAndWait(program string, args, env []string) error {
	// cmd.exe parses a batch file's arguments by rules of its own, for which there is no safe quoting.
	extension := strings.ToLower(filepath.Ext(program))
	isBatchFile := extension == ".cmd" || extension == ".bat"
	if isBatchFile && strings.ContainsAny(strings.Join(args[1:], ""), "\"%!^&|<>\r\n") {
		return errors.New("a batch file cannot safely take these arguments; install Claude Code's claude.exe, or name it in resume_command")
	}
	signal.Notify(make(chan os.Signal, 1), os.Interrupt) // Ctrl+C is for the client.
	cmd := exec.Command(program, args[1:]...)
	cmd.Env = env
	cmd.Stdin = os.Stdin
	cmd.Stdout = os.Stdout
	cmd.Stderr = os.Stderr
	return cmd.Run()
}

func detached() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: windows.CREATE_NEW_PROCESS_GROUP | windows.CREATE_NO_WINDOW}
}
