package disktest

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Image is what was on the disk after a power cut.
type Image struct {
	// files lists each directory before what is in it.
	files []imageFile
	// Key is the same for equal images.
	Key [sha256.Size]byte
}

type imageFile struct {
	name  string
	state state
	// sameAs names an earlier hard link to the file. If it is set, state is not.
	sameAs string
}

// Cuts returns what a power cut could leave now: an image with only what was synced, and one with everything.
// If random is not nil, a third image has a random mixture.
func (v *Volatile) Cuts(random *rand.Rand) []Image {
	oldest := func(int) int { return 0 }
	newest := func(states int) int { return states - 1 }
	images := []Image{v.cut(oldest), v.cut(newest)}
	if random != nil {
		images = append(images, v.cut(random.IntN))
	}
	return images
}

// cut builds one image. For each inode, choose gets the number of its states, and returns the index of the one that survives.
func (v *Volatile) cut(choose func(states int) int) Image {
	var files []imageFile
	firstName := map[*inode]string{}
	var walk func(name string, node *inode)
	walk = func(name string, node *inode) {
		if earlier, ok := firstName[node]; ok {
			files = append(files, imageFile{name: name, sameAs: earlier})
			return
		}
		firstName[node] = name
		survivor := node.states[choose(len(node.states))]
		files = append(files, imageFile{name: name, state: survivor})
		for _, child := range slices.Sorted(maps.Keys(survivor.entries)) {
			walk(filepath.Join(name, child), survivor.entries[child])
		}
	}
	walk(".", v.root)
	return Image{files: files, Key: imageKey(files)}
}

// imageKey hashes the files. It leaves out the times of ccs's own files, which differ on every run and mean nothing.
func imageKey(files []imageFile) [sha256.Size]byte {
	hash := sha256.New()
	for _, f := range files {
		fmt.Fprintf(hash, "%q %q %d %s", f.name, f.sameAs, len(f.state.content), f.state.content)
		belongsToCCS := strings.HasPrefix(f.name, "backups") || strings.HasPrefix(f.name, "ccs")
		if !belongsToCCS {
			fmt.Fprint(hash, f.state.modTime.UnixNano())
		}
	}
	return [sha256.Size]byte(hash.Sum(nil))
}

// Restore replaces what is at root with the image.
func (i Image) Restore(root string) error {
	if err := os.RemoveAll(root); err != nil {
		return err
	}
	for _, f := range i.files {
		if err := f.restore(root); err != nil {
			return err
		}
	}
	return nil
}

func (f imageFile) restore(root string) error {
	path := filepath.Join(root, f.name)
	switch {
	case f.sameAs != "":
		return os.Link(filepath.Join(root, f.sameAs), path)
	case f.state.mode.IsDir():
		return os.Mkdir(path, 0o700)
	case f.state.mode.IsRegular():
		if err := os.WriteFile(path, []byte(f.state.content), f.state.mode); err != nil {
			return err
		}
		return os.Chtimes(path, f.state.modTime, f.state.modTime)
	default:
		return os.Symlink(f.state.content, path)
	}
}
