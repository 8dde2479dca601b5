// Package remote shares the archive and the notes between machines, through a folder or an rclone remote.
//
// The remote holds the archive's packs, and heads that say which packs make a session. Nothing on it is
// ever changed, so machines need no lock between them, and an interrupted sync leaves nothing wrong.
package remote

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"ccs/internal/catalog"
	"ccs/internal/disk"
	"ccs/internal/notes"
	"ccs/mover"
	"ccs/sessions"
)

// What ccs keeps of its remotes, relative to the data dir.
const (
	stateDir = sessions.OwnDir + "/sync"
	// StagingDir holds files on their way. Those that an interrupted sync fetched are not fetched again.
	StagingDir = stateDir + "/staging"
	// Sessions are fetched, sent and recorded this many at a time.
	batch = 2000
)

// state is what this machine knows of one remote. Without it a sync only has to compare more.
type state struct {
	Version int      `json:"version"`
	Markers []string `json:"markers"`
	// Sessions is keyed by the hash of an id, so that it names no purged session.
	Sessions map[string]*record `json:"sessions"`
}

// record is a session at its last sync.
type record struct {
	// Covers has the hashes of the heads whose lines the session has, and Forked those that went to a fork.
	Covers []string `json:"covers,omitempty"`
	Forked []string `json:"forked,omitempty"`
	Forks  []string `json:"forks,omitempty"`
	// Head is the one that matched the session when that had Mark. A fork that only mirrors a head has none.
	Head       string `json:"head,omitempty"`
	Mark       uint64 `json:"mark,omitempty"`
	Title      uint64 `json:"title,omitempty"`
	LabelledAt int64  `json:"labelledAt,omitempty"`
	LastActive int64  `json:"lastActive,omitempty"`
}

func (r *record) knows(hash string) bool {
	return slices.Contains(r.Covers, hash) || slices.Contains(r.Forked, hash)
}

func union(a, b []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}

// markOf changes with anything of a session that is shared.
func markOf(s *sessions.Session) uint64 {
	return sessions.Hash(s.Title+"\x00"+strings.Join(s.Tags, " ")+strconv.FormatBool(s.Pinned)) + uint64(s.SavedBytes)*0x9e3779b97f4a7c15 + s.SummaryKey
}

// Report is what a sync did, or would do. The lists hold ids.
type Report struct {
	Sent, Received, Forked, Waiting []string
	Erased                          int
	BytesSent, BytesReceived        int64
	// Problems are with single sessions, and do not stop the others.
	Problems []error
}

// Sync is one run against a remote.
type Sync struct {
	Report
	// Progress, if set, follows the sessions being fetched and then those being sent.
	Progress func(done, total int64)

	engine    *mover.Engine
	address   Address
	transport transport
	dryRun    bool
	state     state
	listing   listing
	// files is the listing, with what has been sent since.
	files      map[string]int64
	tombstones disk.Stamp
	// unfinished is set when something is left for the next sync to send.
	unfinished bool
	heads      map[string][]headName
	// settled has the sessions that now match a head, by id, with that head's last activity.
	settled map[string]int64
}

func stateFile(home sessions.Home, address Address) string {
	return home.Path(stateDir, hashOf(string(address))+".json")
}

// Known reports whether this data dir has synced with a remote before.
func Known(home sessions.Home, address Address) bool { return disk.Exists(stateFile(home, address)) }

// Lock keeps a second sync on this machine waiting.
func Lock(ctx context.Context, home sessions.Home, patience time.Duration) (unlock func(), err error) {
	if err := disk.MkdirAll(disk.OS{}, home.Path(stateDir)); err != nil {
		return nil, err
	}
	return disk.Lock(ctx, home.Path(stateDir, "lock"), patience)
}

// Open lists a remote.
func Open(ctx context.Context, engine *mover.Engine, address Address, dryRun bool) (s *Sync, err error) {
	s = &Sync{engine: engine, address: address, transport: address.transport(), dryRun: dryRun, heads: map[string][]headName{}, settled: map[string]int64{}}
	s.listing, err = s.transport.list(ctx)
	return s, err
}

// restFile has the digest of both sides after a sync that left nothing to do. It is only a short cut, so it is in the cache.
func (s *Sync) restFile() string {
	return s.engine.Home.Path(catalog.CacheDir, "synced-"+hashOf(string(s.address)))
}

func (s *Sync) digest(files iter.Seq2[string, int64], version uint64) string {
	var sum uint64
	for name, size := range files {
		sum += sessions.Hash(name) * (2*uint64(size) + 1)
	}
	return fmt.Sprint(sum, version, s.tombstones, disk.StampOf(stateFile(s.engine.Home, s.address)))
}

// AtRest reports whether neither side has changed since a sync that left nothing to do. version is the catalog's.
func (s *Sync) AtRest(version uint64) bool {
	s.tombstones = disk.StampOf(s.engine.Home.Path(notes.TombstonesDir))
	then, _ := disk.ReadSmall(s.restFile(), 1024)
	return string(then) == s.digest(s.listing.files, version)
}

// Begin reads what this machine knows of the remote. With afresh, it takes one that is empty, or another than before.
func (s *Sync) Begin(ctx context.Context, afresh bool) error {
	if err := disk.ReadJSON(stateFile(s.engine.Home, s.address), Version, &s.state); err != nil && !disk.IsMissing(err) && !afresh {
		return fmt.Errorf("%w; --afresh starts over, and loses nothing", err)
	}
	s.files = make(map[string]int64, strings.Count(string(s.listing), "\n"))
	maps.Insert(s.files, s.listing.files)
	var markers []string
	for name, size := range s.files {
		if file, isHead := strings.CutPrefix(name, headsDir+"/"); isHead {
			if n, ok := parseHeadName(file); ok && n.size == size {
				s.heads[n.id] = append(s.heads[n.id], n)
			}
		} else if strings.HasPrefix(name, markerPrefix) {
			markers = append(markers, name)
		}
	}
	if afresh || s.state.Sessions == nil {
		s.state = state{Sessions: map[string]*record{}}
	}
	return s.recognise(ctx, markers)
}

func (s *Sync) recognise(ctx context.Context, markers []string) error {
	ours := fmt.Sprint(markerPrefix, Version, "-")
	switch {
	case slices.ContainsFunc(markers, func(name string) bool { return !strings.HasPrefix(name, ours) }):
		return fmt.Errorf("%s has a later format than this ccs reads; upgrade ccs", s.address)
	case slices.ContainsFunc(markers, func(name string) bool { return slices.Contains(s.state.Markers, name) }):
		return nil
	case s.state.Markers != nil:
		return fmt.Errorf("%s does not hold what was synced to it before; is it mounted? If it was emptied, --afresh fills it again", s.address)
	case s.dryRun:
		return nil
	case markers == nil:
		markers = []string{ours + strings.ToLower(rand.Text()[:12])}
		if err := s.send(ctx, "", map[string][]byte{markers[0]: []byte("This folder is written by `ccs sync`.\n")}); err != nil {
			return err
		}
	}
	s.state.Markers = markers
	return s.saveState()
}

func (s *Sync) saveState() error {
	s.state.Version = Version
	data, _ := json.Marshal(s.state) // It holds nothing that JSON cannot.
	return disk.WriteFile(s.engine.FS, stateFile(s.engine.Home, s.address), data)
}

// record returns an empty one for a session that was never synced. keep then stores it.
func (s *Sync) record(id string) *record {
	if r := s.state.Sessions[hashOf(id)]; r != nil {
		return r
	}
	return new(record)
}

func (s *Sync) keep(id string) *record {
	s.state.Sessions[hashOf(id)] = s.record(id)
	return s.record(id)
}

func (s *Sync) staging(folder string) (string, error) {
	dir := s.engine.Home.Path(StagingDir, folder)
	return dir, os.MkdirAll(dir, disk.DirMode)
}

// send uploads small files.
func (s *Sync) send(ctx context.Context, folder string, files map[string][]byte) error {
	dir, err := s.staging("out")
	var names []string
	for name, data := range files {
		names, err = append(names, name), errors.Join(err, os.WriteFile(filepath.Join(dir, name), data, disk.FileMode))
		s.files[path.Join(folder, name)], s.BytesSent = int64(len(data)), s.BytesSent+int64(len(data))
	}
	if err != nil {
		return err
	}
	return s.transport.copy(ctx, dir, s.transport.at(folder), names)
}

// fetch downloads files to the staging folder, and returns where they are.
func (s *Sync) fetch(ctx context.Context, folder string, names []string) (dir string, err error) {
	if dir, err = s.staging(folder); err != nil {
		return "", err
	}
	for _, name := range names {
		s.BytesReceived += s.files[folder+"/"+name]
	}
	return dir, s.transport.copy(ctx, s.transport.at(folder), dir, names)
}

// Close ends a sync that went through. version is the catalog's for the list that Push had.
func (s *Sync) Close(version uint64) error {
	if s.dryRun {
		return nil
	}
	if !s.unfinished && len(s.Waiting)+len(s.Problems)+s.Erased == 0 {
		_ = os.WriteFile(s.restFile(), []byte(s.digest(maps.All(s.files), version)), disk.FileMode)
	}
	return os.RemoveAll(s.engine.Home.Path(StagingDir))
}

func (s *Sync) progress(done, total int) {
	if s.Progress != nil {
		s.Progress(int64(done), int64(total))
	}
}

func purgedMarker(id string) string {
	return fmt.Sprintf("%s%x", purgedPrefix, sha256.Sum256([]byte(id)))
}
