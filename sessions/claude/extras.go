package claude

import (
	"os"
	"path"
	"slices"
	"strconv"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"ccs/internal/disk"
	"ccs/internal/rawjson"
)

// Folders of the data dir that hold something of a session, apart from what a save takes.
const (
	PastesDir = "paste-cache"
	jobsDir   = "jobs"
	teamsDir  = "teams"
	usageDir  = "usage-data"
)

// largestDescription is the size of the largest job state or team config that is read.
const largestDescription = 16 << 20

// Extras is the background jobs, agent teams and usage data of a data dir, by the id of their session.
type Extras struct {
	home  Home
	jobs  map[string][]string
	teams map[string][]string
	// usageDirs each have a file for every session that /insights has read.
	usageDirs []string
}

// ReadExtras lists the data dir's extras. It reads which session each job and team belongs to from its description,
// since a folder's name has too little of the id.
func (h Home) ReadExtras() Extras {
	extras := Extras{home: h, jobs: map[string][]string{}, teams: map[string][]string{}, usageDirs: h.subfolders(usageDir)}
	for _, dir := range h.subfolders(jobsDir) {
		state := h.readDescription(dir + "/state.json")
		ids := []string{gjson.Get(state, "sessionId").Str, gjson.Get(state, "resumeSessionId").Str}
		for _, id := range slices.Compact(ids) {
			extras.jobs[id] = append(extras.jobs[id], dir)
		}
	}
	for _, dir := range h.subfolders(teamsDir) {
		id := gjson.Get(h.readDescription(dir+"/config.json"), "leadSessionId").Str
		extras.teams[id] = append(extras.teams[id], dir)
	}
	return extras
}

// subfolders lists the folders in a folder of the data dir, by their paths from the data dir.
func (h Home) subfolders(dir string) (names []string) {
	children, _ := os.ReadDir(h.Path(dir)) // The client makes these folders when it first needs them.
	for _, child := range children {
		if child.IsDir() && IsName(child.Name()) {
			names = append(names, dir+"/"+child.Name())
		}
	}
	return names
}

// readDescription reads a job's state or a team's config. A file that cannot be read is empty, and so names no session.
func (h Home) readDescription(name string) string {
	data, _ := disk.ReadSmall(h.Path(name), largestDescription)
	return string(data)
}

// Of lists the files and folders that go when a session is deleted. Not all need exist.
func (x Extras) Of(id string) []string {
	roots := slices.Clone(x.jobs[id])
	for _, dir := range x.teams[id] {
		roots = append(roots, dir, tasksDir+"/"+path.Base(dir))
	}
	for _, dir := range x.usageDirs {
		roots = append(roots, dir+"/"+id+".json")
	}
	return roots
}

// Rewritten is the new content for a file of the data dir.
type Rewritten struct{ Name, Content string }

// Repointed gives the descriptions of a session's jobs and teams as they must be once it has moved.
// transcript is the absolute path that it then has. Descriptions that need no edit are left out.
func (x Extras) Repointed(id string, move Splice, transcript string) (files []Rewritten) {
	for _, dir := range x.jobs[id] {
		name := dir + "/state.json"
		state := x.home.readDescription(name)
		if resumes := gjson.Get(state, "resumeSessionId").Str; resumes != "" && resumes != id {
			continue // The job has gone on to another session.
		}
		edited := replaceString(state, "cwd", move.To)
		edited = rebaseString(edited, "originCwd", move)
		edited = replaceString(edited, "linkScanPath", transcript)
		if edited == state {
			continue
		}
		// A move changes the length of the lines, so the client must scan them from the start.
		if gjson.Get(edited, "linkScanOffset").Exists() {
			edited = setRaw(edited, "linkScanOffset", "0")
		}
		files = append(files, Rewritten{Name: name, Content: edited})
	}
	for _, dir := range x.teams[id] {
		name := dir + "/config.json"
		config := x.home.readDescription(name)
		edited := config
		for i := range gjson.Get(config, "members").Array() {
			edited = rebaseString(edited, "members."+strconv.Itoa(i)+".cwd", move)
		}
		if edited != config {
			files = append(files, Rewritten{Name: name, Content: edited})
		}
	}
	return files
}

// rebaseString carries the path under a key along with a move.
func rebaseString(json, key string, move Splice) string {
	rebased, _ := move.Rebase(gjson.Get(json, key).Str)
	return replaceString(json, key, rebased)
}

// replaceString sets a string that is there already, and leaves every other byte as it is.
func replaceString(json, key, text string) string {
	if old := gjson.Get(json, key).Str; old == "" || old == text {
		return json
	}
	return setRaw(json, key, rawjson.Quote(text))
}

// setRaw puts JSON text under a key. If that fails, the document stays as it is.
func setRaw(json, key, raw string) string {
	edited, err := sjson.SetRaw(json, key, raw)
	if err != nil {
		return json
	}
	return edited
}

// InsightsReports lists the reports of /insights, which draw on many sessions at once.
func (h Home) InsightsReports() (names []string) {
	children, _ := os.ReadDir(h.Path(usageDir))
	for _, child := range children {
		if path.Ext(child.Name()) == ".html" {
			names = append(names, usageDir+"/"+child.Name())
		}
	}
	return names
}
