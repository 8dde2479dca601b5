package secrets

import (
	"log/slog"
	"os"

	"ccs/internal/cache"
	"ccs/internal/catalog"
	"ccs/internal/disk"
	"ccs/sessions/claude"
)

const (
	// CacheFile is relative to the data dir. It is replaced whole, so nothing stays in it of a secret that is gone.
	CacheFile = cache.Dir + "/secrets"
	// schema must rise with any change to the encoding.
	schema       = 2
	largestCache = 1 << 30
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

// cached is the content of CacheFile.
type cached struct {
	schema int64
	// program tells the builds of ccs apart, since each may have other rules.
	program int64
	// sessions is by the catalog's key.
	sessions map[string]scannedSession
}

func (s *cached) encodeOrDecode(c *cache.Codec) {
	c.Varints(&s.schema, &s.program)
	cache.Map(c, &s.sessions, func(scanned *scannedSession) { scanned.encodeOrDecode(c) })
}

func programSize() int64 {
	path, _ := os.Executable() // Without it, the schema alone decides.
	return disk.StampOf(path).Size
}

// loadCache returns nothing for a file that is missing, damaged or from another build.
func loadCache(home claude.Home) map[string]scannedSession {
	var stored cached
	data, err := disk.ReadSmall(home.Path(CacheFile), largestCache)
	if err == nil {
		err = cache.Decode(data, stored.encodeOrDecode)
	}
	if err != nil || stored.schema != schema || stored.program != programSize() {
		return nil
	}
	return stored.sessions
}

// storeCache writes the cache if the catalog has made a folder for it. A failure costs only time.
func storeCache(home claude.Home, scanned map[string]scannedSession) {
	if disk.OwnedByOther(home.Dir) {
		return
	}
	stored := cached{schema: schema, program: programSize(), sessions: scanned}
	if err := cache.ReplaceFile(home.Path(CacheFile), cache.Encode(stored.encodeOrDecode)); err != nil {
		slog.Debug("the scan for secrets was not cached", "error", err)
	}
}
