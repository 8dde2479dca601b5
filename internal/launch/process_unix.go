//go:build unix

package launch

import "syscall"

func (c Command) runHere(program string) error {
	args, env := c.unixProcess(program)
	return replaceProcess(args[0], args, env)
}

func replaceProcess(program string, args, env []string) error {
	return syscall.Exec(program, args, env)
}

func detached() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }
