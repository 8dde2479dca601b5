package disktest

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// Volatile is a Hooked disk that knows what a power cut would leave below its root.
// After a cut, each file and each directory can be in its last synced state or in any later one, independently of the others.
type Volatile struct {
	Hooked
	rootPath string
	root     *inode
}

// inode is a file, directory or symlink. Hard links share one.
type inode struct {
	// states starts with the last synced state, and ends with the current one.
	states []state
}

// state is what an inode held at one moment.
type state struct {
	mode fs.FileMode
	// modTime is set only for files.
	modTime time.Time
	// content is a file's bytes, or a symlink's target.
	content string
	// entries is set only for directories.
	entries map[string]*inode
}

func (n *inode) current() state { return n.states[len(n.states)-1] }

// NewVolatile returns a disk on which all that is below root now counts as synced.
func NewVolatile(root string) *Volatile {
	v := &Volatile{rootPath: root, root: loadTree(root, map[string]*inode{})}
	v.after = v.record
	return v
}

// readState reads one path from the real disk. A directory's entries are left empty.
func readState(path string) state {
	info, err := os.Lstat(path)
	if err != nil {
		panic(err)
	}
	if info.IsDir() {
		return state{mode: info.Mode(), entries: map[string]*inode{}}
	}
	if target, err := os.Readlink(path); err == nil {
		return state{mode: info.Mode(), content: target}
	}
	data, _ := os.ReadFile(path)
	return state{mode: info.Mode(), modTime: info.ModTime(), content: string(data)}
}

func newInode(path string) *inode { return &inode{states: []state{readState(path)}} }

// loadTree reads path and all that is below it. files holds the files read so far, by path, so that hard links get the same inode.
func loadTree(path string, files map[string]*inode) *inode {
	node := newInode(path)
	loaded := node.current()
	switch {
	case loaded.mode.IsRegular():
		for otherPath, other := range files {
			if other.current().content == loaded.content && sameFile(path, otherPath) {
				return other
			}
		}
		files[path] = node
	case loaded.mode.IsDir():
		children, _ := os.ReadDir(path)
		for _, child := range children {
			loaded.entries[child.Name()] = loadTree(filepath.Join(path, child.Name()), files)
		}
	}
	return node
}

func sameFile(a, b string) bool {
	infoA, _ := os.Stat(a)
	infoB, _ := os.Stat(b)
	return os.SameFile(infoA, infoB)
}

// find returns the inode that is at path now.
func (v *Volatile) find(path string) *inode {
	node := v.root
	for name := range strings.SplitSeq(strings.TrimPrefix(path, v.rootPath), string(filepath.Separator)) {
		if name != "" {
			node = node.current().entries[name]
		}
	}
	return node
}

// record adds the states that an operation has brought about.
func (v *Volatile) record(op, path, source string) {
	switch op {
	case "create", "replace", "symlink", "mkdir":
		v.addEntry(path, newInode(path))
	case "link":
		v.addEntry(path, v.find(source))
	case "rename":
		v.recordRename(source, path)
	case "remove":
		v.removeEntry(path)
	case "write":
		v.recordWrite(path)
	case "truncate", "chtimes":
		node := v.find(path)
		node.states = append(node.states, readState(path))
	case "sync":
		node := v.find(path)
		node.states = []state{node.current()}
	}
}

// recordRename makes a rename one atomic step within a directory, and two independent steps between directories.
func (v *Volatile) recordRename(from, to string) {
	node := v.find(from)
	if filepath.Dir(from) != filepath.Dir(to) {
		v.addEntry(to, node)
		v.removeEntry(from)
		return
	}
	entries := v.newDirState(filepath.Dir(to))
	entries[filepath.Base(to)] = node
	delete(entries, filepath.Base(from))
}

// recordWrite adds two states, since a cut can also leave only a part of the new bytes.
func (v *Volatile) recordWrite(path string) {
	node := v.find(path)
	whole := readState(path)
	torn := whole
	torn.content = whole.content[:(len(node.current().content)+len(whole.content))/2]
	node.states = append(node.states, torn, whole)
}

func (v *Volatile) addEntry(path string, node *inode) {
	entries := v.newDirState(filepath.Dir(path))
	entries[filepath.Base(path)] = node
}

func (v *Volatile) removeEntry(path string) {
	entries := v.newDirState(filepath.Dir(path))
	delete(entries, filepath.Base(path))
}

// newDirState adds a copy of a directory's current state, and returns the copy's entries for the caller to change.
func (v *Volatile) newDirState(dir string) map[string]*inode {
	node := v.find(dir)
	next := node.current()
	next.entries = maps.Clone(next.entries)
	node.states = append(node.states, next)
	return next.entries
}
