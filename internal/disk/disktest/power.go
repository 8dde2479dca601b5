package disktest

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// Volatile is a Hooked disk that knows what a power cut would leave below its root.
// Each file and each directory keeps its last synced state, or any one since, whatever the others keep.
type Volatile struct {
	Hooked
	path string
	root *inode
}

// inode has its states since the last sync, oldest first.
type inode struct{ states []state }

type state struct {
	mode    fs.FileMode
	modTime time.Time
	content string
	entries map[string]*inode
}

func (n *inode) now() state { return n.states[len(n.states)-1] }

// NewVolatile takes what is below root now as synced.
func NewVolatile(root string) *Volatile {
	v := &Volatile{path: root, root: load(root, map[string]*inode{})}
	v.after = v.record
	return v
}

func read(path string) state {
	info, err := os.Lstat(path)
	if err != nil {
		panic(err)
	}
	s := state{mode: info.Mode(), modTime: info.ModTime()}
	if info.IsDir() {
		s.modTime, s.entries = time.Time{}, map[string]*inode{}
	} else if link, err := os.Readlink(path); err == nil {
		s.modTime, s.content = time.Time{}, link
	} else {
		data, _ := os.ReadFile(path)
		s.content = string(data)
	}
	return s
}

func load(path string, seen map[string]*inode) *inode {
	n := &inode{[]state{read(path)}}
	if n.now().mode.IsRegular() {
		for other, known := range seen {
			if known.now().content == n.now().content && sameFile(path, other) {
				return known
			}
		}
		seen[path] = n
	}
	if n.now().mode.IsDir() {
		children, _ := os.ReadDir(path)
		for _, child := range children {
			n.now().entries[child.Name()] = load(filepath.Join(path, child.Name()), seen)
		}
	}
	return n
}

func sameFile(a, b string) bool {
	infoA, _ := os.Stat(a)
	infoB, _ := os.Stat(b)
	return os.SameFile(infoA, infoB)
}

func (v *Volatile) find(path string) *inode {
	n := v.root
	for name := range strings.SplitSeq(strings.TrimPrefix(path, v.path), string(filepath.Separator)) {
		if name != "" {
			n = n.now().entries[name]
		}
	}
	return n
}

func (v *Volatile) record(op, name, other string) {
	edit := func(dir string, change func(map[string]*inode)) {
		n := v.find(dir)
		next := n.now()
		next.entries = maps.Clone(next.entries)
		change(next.entries)
		n.states = append(n.states, next)
	}
	put := func(n *inode) {
		edit(filepath.Dir(name), func(entries map[string]*inode) {
			if entries[filepath.Base(name)] = n; op == "rename" && filepath.Dir(other) == filepath.Dir(name) {
				delete(entries, filepath.Base(other))
			}
		})
	}
	switch op {
	case "create", "replace", "symlink", "mkdir":
		put(&inode{[]state{read(name)}})
	case "link", "rename":
		if put(v.find(other)); op == "rename" && filepath.Dir(other) != filepath.Dir(name) {
			edit(filepath.Dir(other), func(entries map[string]*inode) { delete(entries, filepath.Base(other)) })
		}
	case "remove":
		edit(filepath.Dir(name), func(entries map[string]*inode) { delete(entries, filepath.Base(name)) })
	case "write", "truncate", "chtimes":
		n, next := v.find(name), read(name)
		if before := n.now().content; op == "write" {
			torn := next
			torn.content = next.content[:(len(before)+len(next.content))/2]
			n.states = append(n.states, torn)
		}
		n.states = append(n.states, next)
	case "sync":
		n := v.find(name)
		n.states = []state{n.now()}
	}
}

// Image is what was on the disk after a power cut.
type Image struct {
	files []imageFile
	// Key is the same for equal images.
	Key [sha256.Size]byte
}

type imageFile struct {
	name string
	state
	// sameAs names an earlier hard link to the file.
	sameAs string
}

// Cuts returns images of a cut now: with only what was synced, with everything, and with
// a random mixture if random is set.
func (v *Volatile) Cuts(random *rand.Rand) []Image {
	images := []Image{v.cut(func(int) int { return 0 }), v.cut(func(n int) int { return n - 1 })}
	if random != nil {
		images = append(images, v.cut(random.IntN))
	}
	return images
}

func (v *Volatile) cut(pick func(states int) int) (image Image) {
	key, first := sha256.New(), map[*inode]string{}
	var walk func(name string, n *inode)
	walk = func(name string, n *inode) {
		file := imageFile{name: name, sameAs: first[n]}
		if file.sameAs == "" {
			first[n], file.state = name, n.states[pick(len(n.states))]
		}
		image.files = append(image.files, file)
		fmt.Fprintf(key, "%q %q %d %s", name, file.sameAs, len(file.content), file.content)
		if !strings.HasPrefix(name, "backups") && !strings.HasPrefix(name, "ccs") {
			fmt.Fprint(key, file.modTime.UnixNano())
		}
		for _, child := range slices.Sorted(maps.Keys(file.entries)) {
			walk(filepath.Join(name, child), file.entries[child])
		}
	}
	walk(".", v.root)
	key.Sum(image.Key[:0])
	return image
}

// Restore replaces what is at root with the image.
func (i Image) Restore(root string) error {
	err := os.RemoveAll(root)
	for _, f := range i.files {
		switch path := filepath.Join(root, f.name); {
		case f.sameAs != "":
			err = errors.Join(err, os.Link(filepath.Join(root, f.sameAs), path))
		case f.mode.IsDir():
			err = errors.Join(err, os.Mkdir(path, 0o700))
		case f.mode.IsRegular():
			err = errors.Join(err, os.WriteFile(path, []byte(f.content), f.mode), os.Chtimes(path, f.modTime, f.modTime))
		default:
			err = errors.Join(err, os.Symlink(f.content, path))
		}
	}
	return err
}
