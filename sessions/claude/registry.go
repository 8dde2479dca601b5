package claude

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"ccs/internal/disk"
	"ccs/internal/rawjson"
	"ccs/internal/text"
	"ccs/sessions"
)

const registryDir = "sessions"

// Registry is the client's list of running sessions, checked against the system's processes.
type Registry struct {
	bySession map[string]*sessions.Process
	byPID     map[int]*sessions.Process
	clients   Clients
	// unreadable is an entry that could be about any session.
	unreadable *sessions.Process

	terminalClients []TerminalClient
}

// Running returns the process that has a session open, or nil.
func (r Registry) Running(id string) *sessions.Process { return r.bySession[id] }

// Blocking is like Running, but also counts an entry that does not say which session it is about.
func (r Registry) Blocking(id string) *sessions.Process {
	if process := r.bySession[id]; process != nil {
		return process
	}
	return r.unreadable
}

// ReadRegistry finds out which sessions are running. It reads each client's PID.json, and never the key files beside those.
func (h Home) ReadRegistry() Registry {
	registry := h.readEntries()
	registry.addTeammates(h)
	return registry
}

// Client is a running client, as its entry in the registry describes it.
type Client struct {
	// Session is an id, and Name is the session's title or a name that the client made up.
	Session, Name string
	Process       *sessions.Process
}

// Clients is a list of running clients.
type Clients []Client

// ReadClients lists the clients that have registered. It is quick, since it does not look for their teammates.
func (h Home) ReadClients() Clients { return h.readEntries().clients }

// Fingerprint changes when a client starts or ends, goes on to another session, or changes its state.
func (c Clients) Fingerprint() (sum uint64) {
	for _, client := range c {
		sum += text.Hash(client.Session + client.Process.Fingerprint())
	}
	return sum
}

func (h Home) readEntries() Registry {
	registry := Registry{bySession: map[string]*sessions.Process{}, byPID: map[int]*sessions.Process{}}
	entries, err := os.ReadDir(h.Path(registryDir))
	if err != nil && !disk.IsMissing(err) {
		registry.unreadable = &sessions.Process{Unsure: err.Error()}
	}
	for _, entry := range entries {
		stem, isJSON := strings.CutSuffix(entry.Name(), ".json")
		if pid, err := strconv.Atoi(stem); isJSON && err == nil {
			registry.add(filepath.Join(h.Path(registryDir), entry.Name()), pid)
		}
	}
	return registry
}

// add reads one entry, and registers its process unless that is known to have ended.
func (r *Registry) add(path string, pid int) {
	const largestEntry = 1 << 20
	data, err := disk.ReadSmall(path, largestEntry)
	if disk.IsMissing(err) {
		return
	}
	entry := rawjson.Value(skipPadding(string(data)))
	process := processIn(entry, pid)
	isWhole := rawjson.Members(string(entry), func(string, rawjson.Value) {}) > 0
	domain := entry.Get("pidDomain").Text()
	startTime := strings.Trim(string(entry.Get("procStart")), `"`)
	switch {
	case !isWhole:
		process.Unsure = path + " cannot be read"
	case domain != "" && !isOwnDomain(domain):
		process.Unsure = path + " is from another machine or container"
	case !isAlive(process.PID, startTime, entry.Get("startedAt").Count()):
		r.addTerminalClient(entry, process.PID, true)
		return
	}
	r.addTerminalClient(entry, process.PID, false)

	r.byPID[process.PID] = process
	id := entry.Get("sessionId").Text()
	r.clients = append(r.clients, Client{Session: id, Name: entry.Get("name").Text(), Process: process})
	known := r.bySession[id]
	switch {
	case id == "" && process.Unsure != "":
		r.unreadable = process
	case id != "" && (known == nil || known.Unsure != ""):
		r.bySession[id] = process
	}
}

// processIn reads what an entry says of its client. pid is from the file's name, for an entry that records none.
func processIn(entry rawjson.Value, pid int) *sessions.Process {
	if recorded := entry.Get("pid").Count(); recorded > 0 {
		pid = int(recorded)
	}
	process := &sessions.Process{PID: pid, Busy: entry.Get("status") == `"busy"`, Tmux: entry.Get("tmux").Text()}
	if entry.Get("status") == `"waiting"` {
		process.Wait = waitIn(entry)
	}
	// The job's id goes on a command line, where it must not look like an option.
	job := entry.Get("jobId").Text()
	if entry.Get("kind").Text() == "bg" && IsID(job) && !strings.HasPrefix(job, "-") {
		process.Job = job
	}
	return process
}

// waitIn reads what a waiting client's entry says of the wait.
func waitIn(entry rawjson.Value) *sessions.Wait {
	const longestReason = 60
	wait := new(sessions.Wait)
	switch reason := entry.Get("waitingFor").Text(); reason {
	case "permission prompt":
		wait.For = sessions.WaitsForPermission
	case "input needed", "":
		wait.For = sessions.WaitsForAnswer
	case "dialog open":
		wait.For = sessions.WaitsForDialog
	default:
		wait.For = text.OneLine(text.Printable(reason), longestReason)
	}
	if since := entry.Get("statusUpdatedAt").Count(); since > 0 {
		wait.Since = time.UnixMilli(since)
	}
	return wait
}

// isWindowsHost reports whether a pid domain, which is "win32:HOST" on Windows, names the given host.
func isWindowsHost(domain, host string) bool {
	return host != "" && strings.EqualFold(domain, "win32:"+host)
}

// Lineage lists a process and its ancestors, nearest first.
func Lineage(pid int) (pids []int) {
	const deepest = 64
	for pid > 1 && len(pids) < deepest {
		pids = append(pids, pid)
		pid = parentOf(pid)
	}
	return pids
}
