package sessions

import (
	"errors"
	"os"
	"strconv"
	"strings"
	"syscall"
)

// isOwnDomain reports whether a pid from the registry means the same process here.
func isOwnDomain(domain string) bool {
	machine, _ := os.ReadFile("/etc/machine-id")
	namespace, _ := os.Readlink("/proc/self/ns/pid")
	return domain == "linux:"+strings.TrimSpace(string(machine))+":"+namespace
}

// isAlive compares start times too, because pids are reused.
func isAlive(pid int, started string, _ int64) bool {
	stat, err := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	if err != nil {
		// With hidepid, /proc omits other users' processes.
		return pid > 0 && !errors.Is(syscall.Kill(pid, 0), syscall.ESRCH)
	}
	// Fields 3 and 22 of proc(5), counted from the end of the command's name, which may hold spaces.
	const state, startTime = 0, 19
	fields := strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:]))
	if len(fields) <= startTime {
		return true
	}
	return fields[state] != "Z" && (started == "" || fields[startTime] == started)
}
