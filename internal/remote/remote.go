package remote

import (
	"context"
	"crypto/rand"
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

	"ccs/internal/archive"
	"ccs/internal/cache"
	"ccs/internal/disk"
	"ccs/internal/notes"
	"ccs/internal/text"
	"ccs/mover"
	"ccs/sessions/claude"
)

// Version is the format of the remote, and of what is kept here about it, that this release writes.
const Version = 2

// What ccs keeps of its remotes, relative to the data dir.
const (
	stateDir = claude.OwnDir + "/sync"
	// StagingDir holds files on their way. Those that an interrupted sync fetched are not fetched again.
	StagingDir = stateDir + "/staging"
)

// Sessions are fetched, sent and recorded this many at a time.
const batchSize = 2000

// Report is what a sync did, or would do. The lists hold ids, unless they say otherwise.
type Report struct {
	Sent, Received, Forked, Waiting []string
	// Mended sessions got packs back from the remote.
	Mended []string
	// HeldBack sessions were purged on another machine, and are not sent. Resent ones were too, but have gone on here.
	HeldBack, Resent []string
	// Erased counts the purged sessions of which files were erased. Staying has the files of such sessions that were not.
	Erased  int
	Staying []Staying
	// Scrub is what the sync did about texts that were scrubbed.
	Scrub ScrubReport
	// Conflicts has the files that were edited on two machines.
	Conflicts []Conflict
	// Strangers has the names of files on the remote that ccs did not write, if those have changed since the last sync.
	Strangers                []string
	BytesSent, BytesReceived int64
	// LeftOut says which sessions were not sent because they are read-only.
	LeftOut string
	// UnusedMappings has a note for each path mapping of this sync that fits no session.
	UnusedMappings []string
	// Problems are with single sessions, and do not stop the others.
	Problems []error
}

// Staying is what a purge could not erase of one session, and why.
type Staying struct {
	ID     string   `json:"id"`
	Reason string   `json:"reason"`
	Paths  []string `json:"paths"`
}

// Conflict is a file of which both machines' versions are kept. Its path is relative to the data dir.
type Conflict struct {
	ID   string `json:"id"`
	Path string `json:"path"`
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
	afresh    bool
	state     state
	listing   listing
	remote    *inventory
	// tombstones and scrubRecords are the stamps of their folders when the sync began.
	tombstones, scrubRecords disk.Stamp
	// scrubs is nil unless a machine has scrubbed a text.
	scrubs *scrubs
	// erased has the names that this sync has erased.
	erased []string
	// trash has the paths of ccs's files in trash folders, once a purge has needed them.
	trash []string
	// unfinished is set when something is left for the next sync to send.
	unfinished bool
	// upToDate has the sessions that Pull left equal to a head, by id, with that head's last activity.
	upToDate map[string]int64
}

// Lock keeps a second sync on this machine waiting.
func Lock(ctx context.Context, home claude.Home, patience time.Duration) (unlock func(), err error) {
	if err := disk.MkdirAll(disk.OS{}, home.Path(stateDir)); err != nil {
		return nil, err
	}
	return disk.Lock(ctx, home.Path(stateDir, "lock"), patience)
}

// Open lists a remote.
func Open(ctx context.Context, engine *mover.Engine, address Address, dryRun bool) (s *Sync, err error) {
	s = &Sync{engine: engine, address: address, transport: address.transport(engine.Home), dryRun: dryRun, upToDate: map[string]int64{}}
	s.tombstones = disk.StampOf(engine.Home.Path(notes.TombstonesDir))
	s.scrubRecords = disk.StampOf(engine.Home.Path(archive.ScrubsDir))
	s.listing, err = s.transport.list(ctx)
	return s, err
}

// restFile is where a sync that left nothing to do stores its digest. It is only a short cut for AtRest, so it is in the cache.
func (s *Sync) restFile() string {
	return s.engine.Home.Path(cache.Dir, "synced-"+hashOf(string(s.address)))
}

// digest changes with the remote's files, in whatever order they come, and with the local catalog, tombstones, scrubs and state.
func (s *Sync) digest(files iter.Seq2[string, int64], version uint64) string {
	var sum uint64
	for name, size := range files {
		sum += text.Hash(name) * (2*uint64(size) + 1)
	}
	return fmt.Sprint(sum, version, s.tombstones, s.scrubRecords, disk.StampOf(stateFile(s.engine.Home, s.address)))
}

// AtRest reports whether neither side has changed since a sync that left nothing to do. version is the catalog's.
func (s *Sync) AtRest(version uint64) bool {
	then, _ := disk.ReadSmall(s.restFile(), 1024)
	return string(then) == s.digest(s.listing.all, version)
}

// Begin reads what this machine knows of the remote. With afresh, it accepts a remote that was emptied or replaced,
// and trusts none of its files.
func (s *Sync) Begin(ctx context.Context, afresh bool) error {
	s.afresh = afresh
	err := disk.ReadJSON(stateFile(s.engine.Home, s.address), Version, &s.state)
	isDamaged := errors.Is(err, disk.ErrDamaged)
	if err != nil && !disk.IsMissing(err) && !isDamaged && !afresh {
		return fmt.Errorf("%w; --afresh starts over, and loses nothing", err)
	}
	if afresh || isDamaged || s.state.Sessions == nil {
		s.state = state{Sessions: map[string]*sessionState{}}
	}
	s.remote = takeInventory(s.listing)
	return s.checkMarkers(ctx)
}

// checkMarkers refuses a remote that has a later format, or is not the one of earlier syncs.
// It gives the remote a marker of this format if it has none.
func (s *Sync) checkMarkers(ctx context.Context) error {
	newest := 0
	for _, marker := range s.remote.markers {
		digits, _, _ := strings.Cut(strings.TrimPrefix(marker, markerPrefix), "-")
		format, _ := strconv.Atoi(digits)
		newest = max(newest, format)
	}
	switch {
	case newest > Version:
		return fmt.Errorf("%s has a later format than this ccs reads; upgrade ccs", s.address)
	case s.state.Markers != nil && !s.isFamiliar():
		return fmt.Errorf("%s does not hold what was synced to it before; is it mounted? "+
			"If it was emptied, --afresh fills it again", s.address)
	case s.dryRun:
		return nil
	case newest < Version:
		marker := fmt.Sprint(markerPrefix, Version, "-", strings.ToLower(rand.Text()[:12]))
		if err := s.send(ctx, "", map[string][]byte{marker: []byte("This folder is written by `ccs sync`.\n")}); err != nil {
			return err
		}
		s.remote.markers = append(s.remote.markers, marker)
	}
	slices.Sort(s.remote.markers)
	if slices.Equal(s.state.Markers, s.remote.markers) {
		return nil
	}
	s.state.Markers = s.remote.markers
	return s.saveState()
}

// isFamiliar reports whether the remote has a marker, or failing that a head, that this machine has seen there.
func (s *Sync) isFamiliar() bool {
	if slices.ContainsFunc(s.remote.markers, func(name string) bool { return slices.Contains(s.state.Markers, name) }) {
		return true
	}
	for id, heads := range s.remote.heads {
		if slices.ContainsFunc(heads, func(name headName) bool { return s.stateOf(id).knows(name.hash) }) {
			return true
		}
	}
	return false
}

// staging creates a folder below StagingDir, and returns its path.
func (s *Sync) staging(folder string) (string, error) {
	dir := s.engine.Home.Path(StagingDir, folder)
	return dir, os.MkdirAll(dir, disk.DirMode)
}

// send uploads small files to one of the remote's folders.
func (s *Sync) send(ctx context.Context, folder string, files map[string][]byte) error {
	if len(files) == 0 {
		return nil
	}
	dir, err := s.staging("out")
	for name, data := range files {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, name), data, disk.FileMode))
	}
	if err != nil {
		return err
	}
	return s.upload(ctx, dir, folder, slices.Collect(maps.Keys(files)))
}

// upload copies files from a folder here to one of the remote's.
func (s *Sync) upload(ctx context.Context, dir, folder string, names []string) error {
	sizes := make([]int64, len(names))
	for i, name := range names {
		sizes[i] = disk.StampOf(filepath.Join(dir, name)).Size
	}
	if err := s.transport.copy(ctx, dir, s.transport.at(folder), names); err != nil {
		return err
	}
	for i, name := range names {
		name = path.Join(folder, name)
		s.remote.sizes[name] = sizes[i]
		s.remote.uploaded[name] = true
		s.BytesSent += sizes[i]
	}
	return nil
}

// fetch downloads files to the staging folder. It returns a function that says where each one then is.
func (s *Sync) fetch(ctx context.Context, names []string) (staged func(name string) string, err error) {
	dir, err := s.staging("in")
	if err != nil {
		return nil, err
	}
	names = union(names, nil)
	for _, name := range names {
		s.BytesReceived += s.remote.sizes[name]
	}
	return s.stagedPath, s.transport.copy(ctx, s.transport.at(""), dir, names)
}

func (s *Sync) stagedPath(name string) string { return s.engine.Home.Path(StagingDir, "in", name) }

func (s *Sync) erase(ctx context.Context, names []string) error {
	if err := s.transport.erase(ctx, names); err != nil {
		return err
	}
	for _, name := range names {
		delete(s.remote.sizes, name)
	}
	s.erased = append(s.erased, names...)
	return nil
}

// Close ends a sync that went through. version is the catalog's for the list that Push had.
func (s *Sync) Close(ctx context.Context, version uint64) error {
	if s.dryRun {
		return nil
	}
	if err := errors.Join(s.clearLeftovers(ctx), s.reportStrangers(), s.confirm(ctx)); err != nil {
		return err
	}
	needsAnotherLook := s.unfinished || len(s.Waiting) > 0 || len(s.Problems) > 0 || len(s.Staying) > 0 || s.Erased > 0
	if !needsAnotherLook {
		_ = os.WriteFile(s.restFile(), []byte(s.digest(maps.All(s.remote.sizes), version)), disk.FileMode)
	}
	return os.RemoveAll(s.engine.Home.Path(StagingDir))
}

// confirm lists the remote again, since rclone can be set up so that it reports success and does nothing.
func (s *Sync) confirm(ctx context.Context) error {
	if _, isFolder := s.transport.(folder); isFolder || len(s.remote.uploaded)+len(s.erased) == 0 {
		return nil
	}
	files, err := s.transport.list(ctx)
	if err != nil {
		return err
	}
	now := maps.Collect(files.all)
	for _, name := range slices.AppendSeq(s.erased, maps.Keys(s.remote.uploaded)) {
		want, wanted := s.remote.sizes[name]
		have, found := now[name]
		isWhole := found && have == want
		if wanted && !isWhole {
			return fmt.Errorf("rclone reported success, but %s is not whole on %s; the next sync sends it again", name, s.address)
		}
		if !wanted && found {
			return fmt.Errorf("rclone reported success, but %s is still on %s; the next sync tries again", name, s.address)
		}
	}
	return nil
}

func (s *Sync) progress(done, total int) {
	if s.Progress != nil {
		s.Progress(int64(done), int64(total))
	}
}
