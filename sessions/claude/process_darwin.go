package claude

import (
	"errors"
	"strings"

	"golang.org/x/sys/unix"
)

// isOwnDomain tells this system from a Linux container that shares its data dir.
func isOwnDomain(domain string) bool { return strings.HasPrefix(domain, "darwin") }

// isAlive reports whether a registered client still runs. A process that started after it registered has only reused its pid.
func isAlive(pid int, _ string, registeredAt int64) bool {
	if pid <= 0 || errors.Is(unix.Kill(pid, 0), unix.ESRCH) {
		return false
	}
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	return err != nil || registeredAt == 0 || info.Proc.P_starttime.Sec*1000 <= registeredAt
}

func parentOf(pid int) int {
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return 0
	}
	return int(info.Eproc.Ppid)
}
