package setup

import (
	"fmt"
	"os"
	"strings"
	"time"

	"ccs/internal/disk"
	"ccs/internal/text"
	"ccs/sessions/claude"
)

// LogFile has the hooks' failures, one to a line.
const LogFile = claude.OwnDir + "/hooks.log"

const (
	// A log that has grown past maxLogBytes starts afresh.
	maxLogBytes      = 256 << 10
	maxFailureLength = 600
	// Check reports a failure for this long.
	failureLifetime = 7 * 24 * time.Hour
)

// LogFailure notes a hook's failure, if it can. It never creates a data dir.
func LogFailure(home claude.Home, event string, failure error) {
	if !disk.IsDir(home.Dir) || disk.OwnedByOther(home.Dir) {
		return
	}
	if err := disk.MkdirIgnored(disk.OS{}, home.Path(claude.OwnDir)); err != nil {
		return
	}
	stamp := disk.StampOf(home.Path(LogFile))
	if stamp.Kind != disk.Missing && stamp.Kind != disk.Regular {
		return
	}
	flags := os.O_WRONLY | os.O_CREATE | os.O_APPEND
	if stamp.Size > maxLogBytes {
		flags |= os.O_TRUNC
	}
	log, err := os.OpenFile(home.Path(LogFile), flags, disk.FileMode)
	if err != nil {
		return
	}
	fmt.Fprintln(log, time.Now().Format(time.RFC3339), text.OneLine(event+": "+failure.Error(), maxFailureLength))
	_ = log.Close()
}

// recentFailures returns the log's lines of the last week, oldest first.
func recentFailures(home claude.Home) (lines []string) {
	for line := range strings.Lines(readText(home.Path(LogFile))) {
		stamp, _, _ := strings.Cut(line, " ")
		if at, err := time.Parse(time.RFC3339, stamp); err == nil && time.Since(at) < failureLifetime {
			lines = append(lines, strings.TrimSpace(line))
		}
	}
	return lines
}
