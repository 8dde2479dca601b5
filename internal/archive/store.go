package archive

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"ccs/internal/disk"
	"ccs/sessions/claude"
)

// Store is the archive of one data dir.
type Store struct {
	Home claude.Home
	FS   disk.FS
	// Journal is set while the archive is being written to.
	Journal *Journal
	// Elsewhere has the paths of packs to read that are not in the archive yet.
	Elsewhere map[string]string
}

const largestManifest = 1 << 30

// PackPath is where a pack is read from.
func (s Store) PackPath(name string) string {
	return cmp.Or(s.Elsewhere[name], s.Home.Path(PackFile(name)))
}

// Load returns nil for a session that has no manifest. For one that is damaged, the error wraps disk.ErrDamaged.
func (s Store) Load(id string) (*Manifest, error) {
	name := s.Home.Path(ManifestFile(id))
	data, err := disk.ReadSmall(name, largestManifest)
	if disk.IsMissing(err) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	m, err := decode(id, data)
	if err != nil {
		return nil, fmt.Errorf("%s %w", name, err)
	}
	return m, nil
}

// LoadAt is Load for a live session, which the client may have moved to another folder since it was saved.
func (s Store) LoadAt(place claude.Place) (*Manifest, error) {
	m, err := s.Load(place.ID)
	if m != nil {
		m.Folder = place.Folder
	}
	return m, err
}

// Listing is the names in the archive's folders.
type Listing struct {
	// IDs has the sessions that have a manifest, and Packs each session's packs, in order.
	IDs   []string
	Packs map[string][]string
	// Others has the paths, relative to the data dir, of all else.
	Others []string
}

// List reads the archive's folders.
func (s Store) List() (Listing, error) {
	listing := Listing{Packs: map[string][]string{}}
	manifests, err := readNames(s.Home.Path(ManifestsDir))
	for _, name := range manifests {
		if id, ok := strings.CutSuffix(name, ".json"); ok && claude.IsID(id) {
			listing.IDs = append(listing.IDs, id)
		} else {
			listing.Others = append(listing.Others, ManifestsDir+"/"+name)
		}
	}
	packs, packsErr := readNames(s.Home.Path(PacksDir))
	for _, name := range packs {
		if id := OwnerOf(name); claude.IsID(id) {
			listing.Packs[id] = append(listing.Packs[id], name)
		} else {
			listing.Others = append(listing.Others, PackFile(name))
		}
	}
	slices.Sort(listing.IDs)
	return listing, errors.Join(err, packsErr)
}

func readNames(dir string) ([]string, error) {
	f, err := os.Open(dir)
	if disk.IsMissing(err) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	defer f.Close()
	names, err := f.Readdirnames(0)
	slices.Sort(names)
	return names, err
}

// HasManifest reports whether a session has one, readable or not.
func (l Listing) HasManifest(id string) bool {
	_, found := slices.BinarySearch(l.IDs, id)
	return found
}

// WithoutManifest lists the sessions of which only packs are left.
func (l Listing) WithoutManifest() (ids []string) {
	for id := range l.Packs {
		if !l.HasManifest(id) {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	return ids
}

// Unclaimed lists a session's packs that its manifest does not name.
func (l Listing) Unclaimed(m *Manifest) []string {
	return slices.DeleteFunc(slices.Clone(l.Packs[m.ID]), func(name string) bool { return m.Pack(name) != nil })
}

// FilesOf lists, relative to the data dir, all that the archive has of a session, copies by other programs included.
func (l Listing) FilesOf(id string) (paths []string) {
	if l.HasManifest(id) {
		paths = append(paths, ManifestFile(id))
	}
	for _, name := range l.Packs[id] {
		paths = append(paths, PackFile(name))
	}
	for _, path := range l.Others {
		if Mentions(path, id) {
			paths = append(paths, path)
		}
	}
	return paths
}

// Mentions reports whether a path has a session's id in it as a whole word.
func Mentions(path, id string) bool {
	const boundaries = "/.~ ("
	before, after, found := strings.Cut(path, id)
	return found && after != "" && strings.ContainsAny(after[:1], boundaries+"-") &&
		(before == "" || strings.ContainsAny(before[len(before)-1:], boundaries))
}

// Prepare creates the archive's folders.
func (s Store) Prepare() error {
	return errors.Join(disk.MkdirAll(s.FS, s.Home.Path(ManifestsDir)), disk.MkdirAll(s.FS, s.Home.Path(PacksDir)))
}

// Publish makes new packs durable, then the manifests that name them, and then removes the packs that those no longer name.
func (s Store) Publish(manifests []*Manifest, newPacks, obsoletePacks []string) error {
	if len(manifests) == 0 {
		return s.discardPacks(obsoletePacks)
	}
	if err := s.Journal.Note(obsoletePacks); err != nil {
		return err
	}
	var unsynced []string
	for _, name := range newPacks {
		unsynced = append(unsynced, s.Home.Path(PackFile(name)))
	}
	for _, m := range manifests {
		if err := s.stage(m); err != nil {
			return err
		}
		unsynced = append(unsynced, s.stagedPath(m.ID))
	}
	if err := errors.Join(s.FS.SyncFiles(unsynced), s.FS.SyncDir(s.Home.Path(PacksDir))); err != nil {
		return err
	}
	for _, m := range manifests {
		if err := s.FS.Rename(s.stagedPath(m.ID), s.Home.Path(ManifestFile(m.ID))); err != nil {
			return err
		}
	}
	if err := s.FS.SyncDir(s.Home.Path(ManifestsDir)); err != nil {
		return err
	}
	return s.discardPacks(obsoletePacks)
}

const stagedSuffix = ".new"

func (s Store) stagedPath(id string) string { return s.Home.Path(ManifestsDir, "."+id+stagedSuffix) }

func (s Store) stage(m *Manifest) error {
	w, err := s.FS.Create(s.stagedPath(m.ID), disk.FileMode)
	if err != nil {
		return err
	}
	_, err = w.Write([]byte(m.Encode()))
	return errors.Join(err, w.Close())
}

func (s Store) discardPacks(names []string) error {
	for _, name := range names {
		if err := disk.RemoveIfExists(s.FS, s.Home.Path(PackFile(name))); err != nil {
			return err
		}
	}
	if len(names) == 0 {
		return nil
	}
	return s.FS.SyncDir(s.Home.Path(PacksDir))
}

// Drop erases sessions from the archive, manifests first. Call it under the lock.
func (s Store) Drop(ids []string) error {
	listing, err := s.List()
	if err != nil {
		return err
	}
	var packs, manifests []string
	for _, id := range ids {
		packs = append(packs, listing.Packs[id]...)
		if listing.HasManifest(id) {
			manifests = append(manifests, s.Home.Path(ManifestFile(id)))
		}
	}
	if err := s.Journal.Note(packs); err != nil || manifests == nil {
		return err
	}
	for _, name := range manifests {
		if err := disk.RemoveIfExists(s.FS, name); err != nil {
			return err
		}
	}
	if err := s.FS.SyncDir(s.Home.Path(ManifestsDir)); err != nil {
		return err
	}
	return s.discardPacks(packs)
}

// Place puts a copy of a file in the archive as a pack, in place of any that has its name. It does not sync it.
func (s Store) Place(from, name string) error {
	to := s.Home.Path(PackFile(name))
	if err := disk.RemoveIfExists(s.FS, to); err != nil {
		return err
	}
	// rclone writes files with the user's umask, and some disks have no hard links.
	if os.Chmod(from, disk.FileMode) == nil && s.FS.Link(from, to) == nil {
		return nil
	}
	return disk.CopyFile(s.FS, from, to)
}
