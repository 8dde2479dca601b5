package catalog

import (
	"io/fs"
	"strings"

	"ccs/internal/archive"
	"ccs/internal/disk"
	"ccs/internal/notes"
	"ccs/sessions"
	"ccs/sessions/claude"
)

// Sessions that the client no longer has are cached like the others, in folders that no disk can have.
const (
	archivedFolder    = ":archive"
	summaryOnlyFolder = ":notes"
	promptsOnlyFolder = ":history"
)

var keptFolders = map[string]sessions.Origin{
	archivedFolder: sessions.Archived, summaryOnlyFolder: sessions.SummaryOnly, promptsOnlyFolder: sessions.PromptsOnly,
}

func (c *Catalog) sourceOf(place claude.Place) sessions.Source {
	switch place.Folder {
	case archivedFolder:
		return c.archive().Source(place.ID)
	case summaryOnlyFolder:
		return standIn(func() (string, error) { return remainsOf(c.home, place.ID) })
	case promptsOnlyFolder:
		prompts := c.history.sessions[place.ID]
		return standIn(func() (string, error) { return prompts.transcript(c.home, place.ID) })
	}
	return c.home
}

// standIn is the Source of a made-up transcript.
type standIn func() (string, error)

func (s standIn) Open(name string) (sessions.File, error) {
	if strings.Count(name, "/") != 2 {
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
	}
	text, err := s()
	return sessions.InMemory(text), err
}

func remainsOf(home claude.Home, id string) (string, error) {
	n, err := notes.Load(home, id)
	if n.Remains == nil {
		return "", err
	}
	r, text := n.Remains, "The transcript is gone."
	if n.Summary != nil {
		text = n.Summary.Plain()
	}
	return claude.Titled(id, r.Title, "") + claude.StandIn("system", "", r.Dir, r.Branch, r.StartedAt) +
		claude.StandIn("assistant", text, r.Dir, r.Branch, r.LastActiveAt), nil
}

// surveyKept refreshes the shelves, drops the kept sessions that are live again or gone, and lists those to read.
func (c *Catalog) surveyKept(liveOnly, thorough, checkArchive bool) (jobs []job, err error) {
	c.liveOnly = liveOnly
	if err := c.refreshShelf(&c.saved, archive.ManifestsDir, checkArchive, c.readManifest); err != nil {
		return nil, err
	}
	if err := c.refreshShelf(&c.noted, notes.Dir, thorough && !liveOnly, c.readNotes); err != nil || liveOnly {
		return nil, err
	}
	if err := c.refreshHistory(); err != nil {
		return nil, err
	}
	// Each session goes to the first folder that has it.
	taken := make(map[string]bool, len(c.history.sessions))
	for _, f := range c.folders {
		for id := range f.transcripts {
			taken[id] = true
		}
	}
	wanted := map[claude.Place]bool{}
	offer := func(folder, id string, stamp disk.Stamp) {
		if taken[id] {
			return
		}
		place := claude.Place{Folder: folder, ID: id}
		taken[id], wanted[place] = true, true
		if e := c.folders[folder].entries[id]; e == nil || e.problem != "" || len(e.dirs) == 0 || e.dirs[0].stamp != stamp {
			jobs = append(jobs, job{place: place, files: c.keptFiles(place, stamp)})
		}
	}
	for id, k := range c.saved.cards {
		if k.problem == "" {
			offer(archivedFolder, id, k.stamp)
		}
	}
	for id, k := range c.noted.cards {
		if k.remains {
			offer(summaryOnlyFolder, id, k.stamp)
		}
	}
	registry := c.home.ReadRegistry()
	for id, prompts := range c.history.sessions {
		if prompts.asked && !taken[id] && registry.Running(id) == nil {
			offer(promptsOnlyFolder, id, disk.Stamp{Size: prompts.bytes, Inode: prompts.hash, Kind: disk.Regular})
		}
	}
	var gone []claude.Place
	for name := range keptFolders {
		for id, e := range c.folders[name].entries {
			if !wanted[e.place] {
				gone = append(gone, e.place)
				delete(c.folders[name].entries, id)
			}
		}
	}
	return jobs, c.drop(gone)
}

// keptFiles stamps a kept session's files. The stamp of what it was made from stands where a sidecar folder's would.
func (c *Catalog) keptFiles(place claude.Place, origin disk.Stamp) fileSet {
	set := fileSet{transcript: stamped(origin), dirs: []sidecarDir{{stamp: origin}}}
	if place.Folder != archivedFolder {
		return set
	}
	m, _ := c.archive().Load(place.ID) // If it has just gone, reading it will say so.
	for i := 0; m != nil && i < len(m.Files); i++ {
		f := m.Files[i]
		stamp := stampOfWhole(c.archive().AsSaved(m, f))
		if name, inFolder := f.InFolder(); i == 0 {
			set.transcript.Stamp = stamp
		} else if inFolder {
			set.names, set.marks = append(set.names, name), append(set.marks, stamped(stamp))
		}
	}
	return set
}
