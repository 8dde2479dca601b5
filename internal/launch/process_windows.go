package launch

import (
	"errors"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"golang.org/x/sys/windows"
)

// replaceProcess waits and exits with the program's status, since Windows has no exec.
func replaceProcess(program string, args, env []string) error {
	// cmd.exe parses a batch file's arguments by rules of its own, for which there is no safe quoting.
	extension := strings.ToLower(filepath.Ext(program))
	if (extension == ".cmd" || extension == ".bat") && strings.ContainsAny(strings.Join(args[1:], ""), "\"%!^&|<>\r\n") {
		return errors.New("a batch file cannot safely take these arguments; install Claude Code's claude.exe, or name it in resume_command")
	}
	signal.Notify(make(chan os.Signal, 1), os.Interrupt) // Ctrl+C is for the client.
	cmd := exec.Command(program, args[1:]...)
	cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = env, os.Stdin, os.Stdout, os.Stderr
	err := cmd.Run()
	if cmd.ProcessState != nil {
		os.Exit(cmd.ProcessState.ExitCode())
	}
	return err
}

func detached() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: windows.CREATE_NEW_PROCESS_GROUP | windows.CREATE_NO_WINDOW}
}
