//go:build unix

package launch

import "syscall"

func replaceProcess(program string, args, env []string) error {
	return syscall.Exec(program, args, env)
}

func detached() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }
