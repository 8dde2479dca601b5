package gemini

import (
	"crypto/sha256"
	"encoding/hex"
	"path"
	"path/filepath"
	"strings"

	"ccs/internal/anypath"
	"ccs/internal/disk"
	"ccs/internal/rawjson"
	"ccs/sessions"
)

// dirFinder works out where sessions ran, which their transcripts give only as a hash.
type dirFinder struct {
	source  source
	request sessions.ListRequest
	// registered is the client's own list of directories, by the names of their folders.
	registered map[string]string
	// known has the directories that have been seen so far, and byHash those and more once a hash is asked for.
	known  []string
	byHash map[string]string
}

func newDirFinder(s source, request sessions.ListRequest) dirFinder {
	d := dirFinder{source: s, request: request, registered: map[string]string{}}
	rawjson.Value(d.smallFile(registryFile)).Get("projects").Members(func(quoted string, folder rawjson.Value) {
		dir := rawjson.Value(`"` + quoted + `"`).Text()
		d.registered[folder.Text()] = dir
		d.known = append(d.known, dir)
	})
	return d
}

// smallFile is a file's text without the space around it. It is empty if that cannot be read, since the other ways to a dir remain.
func (d *dirFinder) smallFile(name string) string {
	const largest = 16 << 20
	stamp := disk.StampOf(d.source.pathOf(name))
	if stamp.Kind != disk.Regular {
		return ""
	}
	content, _ := d.request.Memo.Recall(name, stamp, func() ([]string, error) {
		data, err := disk.ReadSmall(d.source.pathOf(name), largest)
		return []string{strings.TrimSpace(strings.TrimPrefix(string(data), byteOrderMark))}, err
	})
	return strings.Join(content, "")
}

// ofProject is the directory that the client has noted for a project's folder, or empty.
func (d *dirFinder) ofProject(folder string) string {
	dir := d.smallFile(folder + "/" + projectRootFile)
	if !anypath.IsAbs(dir) {
		return d.registered[path.Base(folder)]
	}
	d.known = append(d.known, dir)
	return dir
}

// ofHash is the directory with a hash, or empty. It tries all that any agent has run in, and their parents.
func (d *dirFinder) ofHash(hash string) string {
	if d.byHash != nil {
		return d.byHash[hash]
	}
	if d.request.KnownDirs != nil {
		d.known = append(d.known, d.request.KnownDirs()...)
	}
	d.byHash = map[string]string{}
	tried := map[string]bool{}
	for _, dir := range d.known {
		for ; !tried[dir]; dir = filepath.Dir(dir) {
			tried[dir] = true
			if anypath.IsAbs(dir) {
				d.byHash[ProjectHash(dir)] = dir
			}
		}
	}
	return d.byHash[hash]
}

// ProjectHash is how a transcript names its directory. Older clients also name the project's folder so.
func ProjectHash(dir string) string {
	sum := sha256.Sum256([]byte(dir))
	return hex.EncodeToString(sum[:])
}
