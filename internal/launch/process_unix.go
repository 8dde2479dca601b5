//go:build unix

package launch

import "syscall"

// runHere replaces this process with the client. It returns only if that fails.
func (c Command) runHere(program string) error {
	args, env := c.unixProcess(program)
	return replaceProcess(args[0], args, env)
}

func replaceProcess(program string, args, env []string) error {
	return syscall.Exec(program, args, env)
}

// detached puts a child in a session of its own, so that neither Ctrl+C nor a closed terminal ends it.
func detached() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }
