package catalog

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/ncruces/go-sqlite3"

	"ccs/internal/disk"
	"ccs/sessions/claude"
)

// CacheDir is where the disposable files are, relative to the data dir.
const CacheDir = claude.OwnDir + "/cache"

const (
	// A writer holds a database for one short batch. After this wait, memory takes its place.
	busyPatience = 1500 * time.Millisecond
	sqliteMemory = 2 << 30
)

var errDamaged = errors.New("the cache is damaged")

// store is a SQLite database that can always be rebuilt from the files.
type store struct {
	home    claude.Home
	name    string
	version int
	schema  string
	// extend loads what the schema needs, and forget drops what was derived from the old content.
	extend func(*sqlite3.Conn) error
	forget func()

	conn       *sqlite3.Conn
	statements map[string]*sqlite3.Stmt
	inode      uint64
	inMemory   bool
}

func (s *store) path() string { return s.home.Path(CacheDir, s.name) }

// use runs work, which must be repeatable. If the database fails it, work runs again on
// a new file, and then in memory: a damaged, locked or read-only cache costs only time.
func (s *store) use(work func() error) error {
	if s.conn != nil && !s.inMemory && disk.StampOf(s.path()).Inode != s.inode {
		s.close()
	}
	for replaced := false; ; {
		err := s.attempt(work)
		var failure *sqlite3.Error
		var code sqlite3.ErrorCode
		var extended sqlite3.ExtendedErrorCode
		fromCache := errors.As(err, &failure) || errors.As(err, &code) || errors.As(err, &extended) || errors.Is(err, errDamaged)
		if !fromCache || s.inMemory {
			return err
		}
		s.close()
		if replaced || errors.Is(err, sqlite3.BUSY) || errors.Is(err, sqlite3.FULL) || s.remove() != nil {
			s.inMemory = true
		}
		replaced = true
	}
}

func (s *store) attempt(work func() error) (err error) {
	defer func() {
		// SQLite is translated to Go, so what would be a bad read of a damaged page is a panic.
		if cause := recover(); cause != nil {
			s.conn, s.statements, err = nil, nil, fmt.Errorf("%w: %v", errDamaged, cause)
		}
	}()
	if s.conn == nil {
		if err := s.open(); err != nil {
			return err
		}
	}
	return work()
}

func (s *store) open() (err error) {
	s.forget()
	s.statements = map[string]*sqlite3.Stmt{}
	name := ":memory:"
	if s.inMemory = s.inMemory || s.prepareFiles() != nil; !s.inMemory {
		escaped := strings.ReplaceAll(url.QueryEscape(filepath.ToSlash(s.path())), "+", "%20")
		name = "file:" + escaped + "?modeof=" + escaped
	}
	if s.conn, err = sqlite3.OpenContext(sqlite3.WithMaxMemory(context.Background(), sqliteMemory), name); err != nil {
		return err
	}
	if err := s.conn.BusyTimeout(busyPatience); err != nil {
		return err
	}
	if s.extend != nil {
		if err := s.extend(s.conn); err != nil {
			return err
		}
	}
	// Syncs are not worth their time here: rows carry checksums, and a torn file is replaced.
	// The page cache is small because fresh memory costs more than reading a page again.
	if err := s.conn.Exec(`PRAGMA synchronous=OFF; PRAGMA temp_store=MEMORY; PRAGMA cache_size=24`); err != nil {
		return err
	}
	return s.migrate()
}

// prepareFiles creates the files ahead of SQLite, which would make them readable by all.
func (s *store) prepareFiles() error {
	if !disk.IsDir(s.home.Dir) || disk.OwnedByOther(s.home.Dir) {
		return os.ErrPermission
	}
	if !disk.Exists(s.path()) {
		if err := errors.Join(disk.MkdirIgnored(disk.OS{}, s.home.Path(claude.OwnDir)), os.MkdirAll(s.home.Path(CacheDir), disk.DirMode)); err != nil {
			return err
		}
	}
	for _, name := range []string{s.path(), s.path() + "-shm"} {
		if disk.StampOf(name).Kind == disk.Special {
			return disk.ErrNotRegular
		}
		f, err := os.OpenFile(name, os.O_RDWR|os.O_CREATE, disk.FileMode)
		if err != nil {
			return err
		}
		if err := f.Close(); err != nil {
			return err
		}
	}
	s.inode = disk.StampOf(s.path()).Inode
	return nil
}

func (s *store) migrate() error {
	version := 0
	readVersion := func() error {
		return s.query(`PRAGMA user_version`, func(row *sqlite3.Stmt) error {
			version = row.ColumnInt(0)
			return nil
		})
	}
	if err := readVersion(); err != nil || version == s.version {
		return err
	}
	// Changing the journal mode does not wait for other processes, as every other statement does.
	err := s.conn.Exec(`PRAGMA page_size=16384; PRAGMA journal_mode=WAL`)
	for deadline := time.Now().Add(busyPatience); errors.Is(err, sqlite3.BUSY) && time.Now().Before(deadline); {
		time.Sleep(5 * time.Millisecond)
		err = s.conn.Exec(`PRAGMA journal_mode=WAL`)
	}
	if err != nil {
		return err
	}
	return s.write(func() error {
		if err := readVersion(); err != nil || version == s.version {
			return err
		}
		if version != 0 {
			return fmt.Errorf("%w: it has version %d", errDamaged, version)
		}
		return s.conn.Exec(fmt.Sprintf("%s; PRAGMA user_version=%d", s.schema, s.version))
	})
}

func (s *store) close() {
	for _, statement := range s.statements {
		_ = statement.Close()
	}
	if s.conn != nil {
		_ = s.conn.Close() // Whatever was not written is read again.
	}
	s.conn, s.statements = nil, nil
}

func (s *store) remove() error {
	var err error
	for _, suffix := range []string{"-wal", "-shm", "-journal", ""} {
		err = errors.Join(err, disk.Discard(disk.OS{}, s.path()+suffix))
	}
	return err
}

// write runs work in one transaction.
func (s *store) write(work func() error) error {
	if err := s.conn.Exec(`BEGIN IMMEDIATE`); err != nil {
		return err
	}
	if err := work(); err != nil {
		_ = s.conn.Exec(`ROLLBACK`) // SQLite has already rolled back after some errors.
		return err
	}
	return s.conn.Exec(`COMMIT`)
}

// query runs a statement with arguments of type string, []byte or int64, and visits its rows.
func (s *store) query(sql string, visit func(*sqlite3.Stmt) error, args ...any) (err error) {
	statement := s.statements[sql]
	if statement == nil {
		if statement, _, err = s.conn.Prepare(sql); err != nil {
			return err
		}
		s.statements[sql] = statement
	}
	for i, arg := range args {
		switch arg := arg.(type) {
		case string:
			err = errors.Join(err, statement.BindText(i+1, arg))
		case []byte:
			err = errors.Join(err, statement.BindBlob(i+1, arg))
		default:
			err = errors.Join(err, statement.BindInt64(i+1, arg.(int64)))
		}
	}
	for err == nil && statement.Step() {
		err = visit(statement)
	}
	return errors.Join(err, statement.Reset())
}

func (s *store) exec(sql string, args ...any) error {
	return s.query(sql, func(*sqlite3.Stmt) error { return nil }, args...)
}
