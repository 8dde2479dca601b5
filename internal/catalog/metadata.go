package catalog

import (
	"errors"
	"strings"

	"ccs/internal/cache"
	"ccs/internal/disk"
	"ccs/internal/parallel"
	"ccs/internal/text"
	"ccs/sessions/claude"
)

// metadataFile is what a listing needs of one of ccs's own JSON files: a manifest, or a session's notes.
type metadataFile[Info any] struct {
	stamp disk.Stamp
	// problem says why the file could not be read. damaged is set if that is because it is not as it was written.
	problem string
	damaged bool
	info    Info
}

// metadataKind says where the files of one kind are, and how to read and cache them.
type metadataKind[Info any] struct {
	// dir, relative to the data dir, has a file ID.json for each session.
	dir      string
	read     func(home claude.Home, id string) (Info, error)
	codeInfo func(*Info, *cache.Codec)
}

// metadataFolder is the files of one kind. A new state of the folder gets a new value, so its map is never changed.
type metadataFolder[Info any] struct {
	// stamp is the folder's. ccs only ever replaces a file, which changes it.
	stamp disk.Stamp
	// version changes with any of the files.
	version uint64
	files   map[string]*metadataFile[Info]
}

func (k metadataKind[Info]) encodeOrDecode(folder *metadataFolder[Info], c *cache.Codec) {
	encodeOrDecodeStamp(c, &folder.stamp)
	cache.Fixed(c, &folder.version)
	codeFile := func(file *metadataFile[Info]) {
		encodeOrDecodeStamp(c, &file.stamp)
		c.Strings(&file.problem)
		c.Flags(&file.damaged)
		k.codeInfo(&file.info, c)
	}
	cache.Map(c, &folder.files, func(file **metadataFile[Info]) { cache.Pointer(c, file, codeFile) })
}

// checkDepth says how closely a metadataFolder is compared with the disk.
type checkDepth uint8

const (
	// checkFolder takes one stat, and notices all that ccs itself does.
	checkFolder checkDepth = iota
	// checkEachFile also notices a file that another program edited in place.
	checkEachFile
)

// refresh returns the folder as it is now, and caches that. old is the last result, or nil at the first call.
func (k metadataKind[Info]) refresh(db database, home claude.Home, old *metadataFolder[Info], depth checkDepth) (
	*metadataFolder[Info], error,
) {
	stamp := disk.StampOf(home.Path(k.dir))
	if stamp.Kind == disk.Missing {
		return new(metadataFolder[Info]), nil
	}
	if old == nil {
		old = new(metadataFolder[Info])
		if err := db.loadMetadata(k.dir, func(c *cache.Codec) { k.encodeOrDecode(old, c) }); err != nil {
			return nil, err
		}
	}
	if stamp == old.stamp && depth == checkFolder {
		return old, nil
	}
	dir, err := disk.OpenDir(home.Path(k.dir))
	if err != nil {
		return new(metadataFolder[Info]), nil
	}
	defer dir.Close()
	now := k.readFolder(home, dir, old)
	now.stamp = claude.TrustedFolderStamp(stamp)
	if now.stamp == old.stamp && now.version == old.version {
		return now, nil
	}
	return now, db.putMetadata(k.dir, func(c *cache.Codec) { k.encodeOrDecode(now, c) })
}

// readFolder reads the files that differ from the old ones, on all cores.
func (k metadataKind[Info]) readFolder(home claude.Home, dir *disk.Dir, old *metadataFolder[Info]) *metadataFolder[Info] {
	const extension = ".json"
	names, _ := dir.Names() // What can be listed is better than nothing.
	files := make([]*metadataFile[Info], len(names))
	parallel.Times(len(names), func(i int) {
		id, isJSON := strings.CutSuffix(names[i], extension)
		if !isJSON || !claude.IsID(id) {
			return
		}
		stamp := dir.Stamp(names[i])
		files[i] = old.files[id]
		if files[i] == nil || files[i].stamp != stamp {
			files[i] = k.readFile(home, id, stamp)
		}
	})
	folder := &metadataFolder[Info]{files: make(map[string]*metadataFile[Info], len(names))}
	for i, file := range files {
		if file != nil {
			folder.files[strings.TrimSuffix(names[i], extension)] = file
			folder.version += hashOfFile(names[i], file.stamp)
		}
	}
	return folder
}

// readFile returns nil for a file that has gone since the folder was listed.
func (k metadataKind[Info]) readFile(home claude.Home, id string, stamp disk.Stamp) *metadataFile[Info] {
	info, err := k.read(home, id)
	if disk.IsMissing(err) {
		return nil
	}
	file := &metadataFile[Info]{stamp: stamp, info: info}
	if err != nil {
		file.problem = err.Error()
		file.damaged = errors.Is(err, disk.ErrDamaged)
	}
	return file
}

func (f *metadataFolder[Info]) problems() (problems []error) {
	for _, file := range f.files {
		if file.problem != "" {
			problems = append(problems, errors.New(file.problem))
		}
	}
	return problems
}

// hashOfFile covers a file's name and stamp. The sum of such hashes covers a set of files, in any order.
func hashOfFile(name string, stamp disk.Stamp) uint64 {
	return text.Hash(name) * (hashOfStamp(stamp) | 1)
}
