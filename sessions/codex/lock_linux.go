package codex

import (
	"os"
	"strconv"
	"strings"

	"ccs/internal/disk"
	"ccs/sessions"
)

// lockHolders returns a function that gives the process which has locked a file, or nil.
func lockHolders() func(file string) *sessions.Process {
	table, err := os.ReadFile("/proc/locks")
	if err != nil {
		return func(string) *sessions.Process {
			return &sessions.Process{Unsure: "this system does not list its file locks"}
		}
	}
	holders := map[uint64]*sessions.Process{}
	for line := range strings.Lines(string(table)) {
		// A line is like "1: FLOCK ADVISORY WRITE PID MAJOR:MINOR:INODE 0 EOF".
		fields := strings.Fields(line)
		if len(fields) < 6 || fields[1] != "FLOCK" {
			continue
		}
		// The device is left aside, since on btrfs and in containers it is not the one that a stat gives.
		inode, _ := strconv.ParseUint(fields[5][strings.LastIndexByte(fields[5], ':')+1:], 10, 64)
		pid, _ := strconv.Atoi(fields[4])
		holders[inode] = &sessions.Process{PID: max(pid, 0)}
	}
	return func(file string) *sessions.Process { return holders[disk.StampOf(file).Inode] }
}
