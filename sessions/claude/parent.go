package claude

import (
	"strconv"
	"strings"

	"ccs/internal/disk"
	"ccs/internal/rawjson"
)

// Parent is a running client that started a process, and where that client is now.
type Parent struct {
	PID          int
	Session, Dir string
}

// FindParent looks for the nearest client among a process and its ancestors.
//
// A client tells a process its session once, in the environment. After /clear or /resume that is out of date for one
// that lives on, such as an MCP server. The registry follows both.
func (h Home) FindParent(pid int) (parent Parent, found bool) {
	const largestEntry = 1 << 20
	for _, ancestor := range Lineage(pid) {
		data, err := disk.ReadSmall(h.Path(registryDir, strconv.Itoa(ancestor)+".json"), largestEntry)
		if err != nil {
			continue
		}
		entry := rawjson.Value(skipPadding(string(data)))
		id := entry.Get("sessionId").Text()
		startTime := strings.Trim(string(entry.Get("procStart")), `"`)
		// A client that was killed leaves its entry, and another process may have its pid by now.
		if id != "" && isAlive(ancestor, startTime, entry.Get("startedAt").Count()) {
			return Parent{PID: ancestor, Session: id, Dir: entry.Get("cwd").Text()}, true
		}
	}
	return Parent{}, false
}
