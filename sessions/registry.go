package sessions

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"ccs/internal/disk"
)

const registryDir = "sessions"

// Process is a client that has a session open.
type Process struct {
	PID  int
	Busy bool
	// Tmux is "session:@window.%pane" when the client runs in tmux.
	Tmux string
	// Job is set for a background session. It is the id that `claude attach` takes.
	Job string
	// Unsure says why the entry could not be checked. It is empty for a process known to be alive.
	Unsure string
}

// State is "busy", "idle", or "unknown" for an entry that could not be checked.
func (p *Process) State() string {
	switch {
	case p.Unsure != "":
		return "unknown"
	case p.Busy:
		return "busy"
	}
	return "idle"
}

// Registry is the client's list of running sessions, checked against the system's processes.
type Registry struct {
	bySession map[string]*Process
	byPID     map[int]*Process
	// unreadable is an entry that could be about any session.
	unreadable *Process
}

// Running returns the process that has a session open, or nil.
func (r Registry) Running(id string) *Process { return r.bySession[id] }

// Blocking is like Running, but also counts an entry that does not say which session it is about.
func (r Registry) Blocking(id string) *Process {
	if process := r.bySession[id]; process != nil {
		return process
	}
	return r.unreadable
}

// ReadRegistry reads the entries, and never the key files beside them.
func (h Home) ReadRegistry() Registry {
	registry := Registry{bySession: map[string]*Process{}, byPID: map[int]*Process{}}
	entries, err := os.ReadDir(h.Path(registryDir))
	if err != nil && !disk.IsMissing(err) {
		registry.unreadable = &Process{Unsure: err.Error()}
	}
	for _, entry := range entries {
		stem, isJSON := strings.CutSuffix(entry.Name(), ".json")
		if pid, err := strconv.Atoi(stem); isJSON && err == nil {
			registry.add(filepath.Join(h.Path(registryDir), entry.Name()), pid)
		}
	}
	registry.addTeammates(h)
	return registry
}

func (r *Registry) add(path string, pid int) {
	data, err := disk.ReadSmall(path, 1<<20)
	if disk.IsMissing(err) {
		return
	}
	entry := value(skipPadding(string(data)))
	id := entry.get("sessionId").text()
	if recorded := entry.get("pid").count(); recorded > 0 {
		pid = int(recorded)
	}
	process := &Process{PID: pid, Busy: entry.get("status") == `"busy"`, Tmux: entry.get("tmux").text()}
	if job := entry.get("jobId").text(); entry.get("kind").text() == "bg" && IsID(job) && !strings.HasPrefix(job, "-") {
		process.Job = job
	}
	switch domain := entry.get("pidDomain").text(); {
	case members(string(entry), func(string, value) {}) == 0:
		process.Unsure = path + " cannot be read"
	case domain != "" && !isOwnDomain(domain):
		process.Unsure = path + " is from another machine or container"
	case !isAlive(pid, strings.Trim(string(entry.get("procStart")), `"`), entry.get("startedAt").count()):
		return
	}
	r.byPID[pid] = process
	switch known := r.bySession[id]; {
	case id == "" && process.Unsure != "":
		r.unreadable = process
	case id != "" && (known == nil || known.Unsure != ""):
		r.bySession[id] = process
	}
}

// isWindowsHost reports whether a pid domain, which is "win32:HOST" on Windows, names the given host.
func isWindowsHost(domain, host string) bool {
	return host != "" && strings.EqualFold(domain, "win32:"+host)
}

// Lineage is a process and its ancestors.
func Lineage(pid int) (pids []int) {
	for ; pid > 1 && len(pids) < 64; pid = parentOf(pid) {
		pids = append(pids, pid)
	}
	return pids
}
