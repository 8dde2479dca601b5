package secrets

import (
	"fmt"
	"os"
	"slices"

	"ccs/internal/cache"
	"ccs/internal/catalog"
	"ccs/internal/disk"
	"ccs/sessions/claude"
)

const (
	// CacheFile is relative to the data dir. It is replaced whole, so nothing stays in it of a secret that is gone.
	CacheFile = cache.Dir + "/secrets"
	// schema must rise with any change to the encoding.
	schema = 3
)

// finding is a secret in one file.
type finding struct {
	hash, kind, preview string
	sure                bool
	// mayEcho is set for a value that is worth looking for where the rules do not see it.
	mayEcho bool
	// guessable is set for a value that a person may have thought up.
	guessable bool
	// offset is the start of the first line that has it or, in a file of plain text, of the stretch that has it.
	offset int64
	// first and last are in Unix milliseconds, and 0 if the file has no times.
	first, last int64
}

func (f *finding) encodeOrDecode(c *cache.Codec) {
	c.Strings(&f.hash, &f.kind, &f.preview)
	c.Flags(&f.sure, &f.mayEcho, &f.guessable)
	c.Varints(&f.offset, &f.first, &f.last)
}

// pass is what one way of looking has found in a file, and how far it has got.
type pass struct {
	// read is the offset from which to go on when the file has grown.
	read     int64
	findings []finding
}

func (p *pass) encodeOrDecode(c *cache.Codec) {
	cache.Varint(c, &p.read)
	cache.List(c, &p.findings, func(f *finding) { f.encodeOrDecode(c) })
}

// fileIdentity tells one of a session's files from the others.
type fileIdentity struct {
	part    Part
	storage storage
	// name is, inSession, the file's in the session's Files, or a plan's slug.
	name string
	// savedVersion names an earlier version inArchive. It is empty for the latest.
	savedVersion string
}

// scannedFile is what is known of one file of a session.
type scannedFile struct {
	fileIdentity
	mark          catalog.Mark
	rules, echoes pass
	// echoesDone is set when the pass for echoes has seen the file as the mark describes it.
	echoesDone bool
}

func (f *scannedFile) encodeOrDecode(c *cache.Codec) {
	cache.Varint(c, &f.part)
	cache.Varint(c, &f.storage)
	c.Strings(&f.name, &f.savedVersion)
	f.mark.EncodeOrDecode(c)
	f.rules.encodeOrDecode(c)
	f.echoes.encodeOrDecode(c)
	c.Flags(&f.echoesDone)
}

// scannedSession is what is known of one session. Each key is a hash of all that the fields after it depend on.
type scannedSession struct {
	filesKey uint64
	files    []scannedFile
	// echoKey stands for the values whose echoes the files have.
	echoKey uint64

	titleKey    uint64
	maskedTitle string

	sentKey uint64
	// sent has the hashes of the secrets that a remote has got.
	sent []string
}

func (s *scannedSession) encodeOrDecode(c *cache.Codec) {
	cache.Varint(c, &s.filesKey)
	cache.List(c, &s.files, func(f *scannedFile) { f.encodeOrDecode(c) })
	cache.Varint(c, &s.echoKey)
	cache.Varint(c, &s.titleKey)
	c.Strings(&s.maskedTitle)
	cache.Varint(c, &s.sentKey)
	c.StringList(&s.sent)
}

// cacheOf has a scannedSession for each of the catalog's keys. The program's size tells builds apart, since each may have other rules.
func cacheOf(home claude.Home) cache.Table {
	program, _ := os.Executable() // Without it, the schema alone decides.
	return cache.Table{Home: home, File: CacheFile, Version: fmt.Sprint(schema, disk.StampOf(program).Size)}
}

// loadCache gives the targets what is stored on them, and sets aside what is stored on hidden sessions.
func (s *Scan) loadCache() {
	byKey := make(map[string]*target, len(s.targets))
	for i, t := range s.targets {
		byKey[s.snapshot.CacheKey(i)] = t
	}
	s.hidden = map[string][]byte{}
	cacheOf(s.home).Each(func(key string, row []byte) {
		switch t := byKey[key]; {
		case t != nil:
			if err := cache.Decode(row, t.scanned.encodeOrDecode); err != nil {
				t.scanned = scannedSession{}
			}
		case s.snapshot.Hides(key):
			s.hidden[key] = slices.Clone(row)
		default:
			s.changed = true
		}
	})
}

func (s *Scan) storeCache() {
	cacheOf(s.home).Replace(func(put func(key string, row []byte)) {
		for key, row := range s.hidden {
			put(key, row)
		}
		for i, t := range s.targets {
			put(s.snapshot.CacheKey(i), cache.Encode(t.scanned.encodeOrDecode))
		}
	})
}
