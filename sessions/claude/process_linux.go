package claude

import (
	"errors"
	"os"
	"strconv"
	"strings"
	"sync"
	"syscall"
)

// isOwnDomain reports whether a pid from the registry means the same process here.
func isOwnDomain(domain string) bool { return domain == ownDomain() }

var ownDomain = sync.OnceValue(func() string {
	machine, _ := os.ReadFile("/etc/machine-id")
	namespace, _ := os.Readlink("/proc/self/ns/pid")
	return "linux:" + strings.TrimSpace(string(machine)) + ":" + namespace
})

// isAlive reports whether a registered client still runs. It compares start times too, because pids are reused.
func isAlive(pid int, started string, _ int64) bool {
	fields := statFields(pid)
	if len(fields) <= startTimeField {
		// With hidepid, /proc omits other users' processes.
		return pid > 0 && !errors.Is(syscall.Kill(pid, 0), syscall.ESRCH)
	}
	return fields[stateField] != "Z" && (started == "" || fields[startTimeField] == started)
}

// Fields 3, 4 and 22 of proc(5), counted from the end of the command's name, which may hold spaces.
const stateField, parentField, startTimeField = 0, 1, 19

// statFields returns the fields of /proc/PID/stat that follow the command's name, or none if it cannot be read.
func statFields(pid int) []string {
	stat, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	return strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:]))
}

func parentOf(pid int) (parent int) {
	if fields := statFields(pid); len(fields) > parentField {
		parent, _ = strconv.Atoi(fields[parentField])
	}
	return parent
}
