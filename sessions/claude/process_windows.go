package claude

import (
	"errors"
	"os"

	"golang.org/x/sys/windows"
)

// isOwnDomain tells this system from another host, WSL or a container that shares its data dir.
func isOwnDomain(domain string) bool {
	host, _ := os.Hostname()
	return isWindowsHost(domain, host)
}

// isAlive reports whether a registered client still runs. A process that started after it registered has only reused its pid.
func isAlive(pid int, _ string, registeredAt int64) bool {
	process, err := windows.OpenProcess(windows.PROCESS_QUERY_LIMITED_INFORMATION|windows.SYNCHRONIZE, false, uint32(pid))
	if err != nil {
		return !errors.Is(err, windows.ERROR_INVALID_PARAMETER) // Any other refusal means that it exists.
	}
	defer windows.CloseHandle(process) //nolint:errcheck // Nothing was written.
	if event, _ := windows.WaitForSingleObject(process, 0); event == windows.WAIT_OBJECT_0 {
		return false
	}
	var created, unused windows.Filetime
	err = windows.GetProcessTimes(process, &created, &unused, &unused, &unused)
	return err != nil || registeredAt == 0 || created.Nanoseconds()/1e6 <= registeredAt
}

// parentOf is only asked in a search for a tmux pane, and Windows has no tmux.
func parentOf(int) int { return 0 }
