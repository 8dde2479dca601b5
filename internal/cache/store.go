// Package cache stores what ccs can always work out again from the files: SQLite databases, and the codec of their rows.
// A database that is damaged, locked, read-only or of another version costs only time.
package cache

import (
	"errors"
	"fmt"
	"log/slog"
	"os"
	"time"

	"github.com/ncruces/go-sqlite3"

	"ccs/internal/disk"
	"ccs/sessions/claude"
)

const (
	// A writer holds a database for one short batch. After this wait, memory takes the file's place.
	lockPatience     = 1500 * time.Millisecond
	lockPollInterval = 5 * time.Millisecond
	// Only writing shows whether a disk is still full, and a failed try loses what is in memory. So tries are rare.
	retryAfterFailure = 5 * time.Minute
)

// Location says where databases are.
type Location struct {
	Home claude.Home
	// MemoryOnly writes nothing to the data dir.
	MemoryOnly bool
}

// Schema describes one database.
type Schema struct {
	// File is its name in Dir.
	File string
	// Version must rise with any change to Tables or to the encoding of a row. A file of another version is replaced.
	Version int64
	// Tables is the SQL that sets up a new database.
	Tables string
	// Extend, if set, loads the SQLite extension that the tables need.
	Extend func(*sqlite3.Conn) error
}

// Store is one database. It is for one goroutine at a time, and safe beside other processes.
// Query, Exec, Read, Write, Insert and Compact may only be called from within Use.
type Store struct {
	schema     Schema
	file       databaseFile
	memoryOnly bool
	onOpen     func()

	db *connection
	// inode tells whether another process has replaced the open file.
	inode uint64
	// fellBack is set while memory stands in for the file, which is not tried again before retryAt.
	fellBack bool
	retryAt  time.Time
}

// New does not touch the disk. The store calls onOpen whenever it starts on a database, so that its owner
// can drop what it remembers of the one before.
func New(location Location, schema Schema, onOpen func()) *Store {
	return &Store{
		schema:     schema,
		file:       databaseFile{home: location.Home, name: schema.File},
		memoryOnly: location.MemoryOnly,
		onOpen:     onOpen,
	}
}

// InMemory reports whether the database is in memory now, by choice or because the file failed.
func (s *Store) InMemory() bool { return s.memoryOnly || s.fellBack }

// HasFile reports whether the database exists on disk.
func (s *Store) HasFile() bool { return disk.Exists(s.file.path()) }

// Use runs work, which must be repeatable. If the database fails, work runs again on a new file, and then
// in memory. A file that is only locked, or on a full disk, is left as it is.
func (s *Store) Use(work func() error) error {
	if s.db != nil && !s.InMemory() && s.file.inode() != s.inode {
		s.Close()
	}
	replaced := false
	for {
		err := s.attempt(work)
		if !isCacheFailure(err) || s.InMemory() {
			return err
		}
		s.Close()
		if replaced || errors.Is(err, sqlite3.BUSY) || errors.Is(err, sqlite3.FULL) {
			s.fallBack(err)
			continue
		}
		slog.Debug("replacing a cache file", "file", s.schema.File, "cause", causeOf(err))
		replaced = true
		if err := s.file.remove(); err != nil {
			s.fallBack(err)
		}
	}
}

// causeOf names a failure for the log. SQLite's own message can quote a query, so only its code is given.
func causeOf(err error) string {
	var failure *sqlite3.Error
	if errors.As(err, &failure) {
		return failure.Code().Error()
	}
	return err.Error()
}

func (s *Store) attempt(work func() error) error {
	// A panic passes through. Its caller may live on, as a web server does, so no transaction may stay open.
	returned := false
	defer func() {
		if !returned {
			s.Close()
		}
	}()
	if s.db == nil {
		if err := s.open(); err != nil {
			return err
		}
	}
	err := work()
	returned = true
	return err
}

func (s *Store) fallBack(cause error) {
	slog.Debug("caching in memory for now", "file", s.schema.File, "cause", causeOf(cause))
	s.fellBack = true
	s.retryAt = time.Now()
	if !errors.Is(cause, sqlite3.BUSY) {
		s.retryAt = s.retryAt.Add(retryAfterFailure)
	}
}

// RetryFile goes back from memory to the file, if the file can be used again. It never waits for a lock.
// The file may be behind what was in memory, so call it just before work that checks every row.
func (s *Store) RetryFile() {
	if !s.fellBack || time.Now().Before(s.retryAt) {
		return
	}
	if err := s.file.create(); err != nil {
		s.fallBack(err)
		return
	}
	if s.isLocked() {
		return
	}
	slog.Debug("going back to a cache file", "file", s.schema.File)
	s.Close()
	s.fellBack = false
}

func (s *Store) isLocked() bool {
	probe, err := connect(s.file.address())
	if err == nil {
		defer probe.close()
		err = probe.run(`PRAGMA busy_timeout=0; BEGIN IMMEDIATE; ROLLBACK`)
	}
	return errors.Is(err, sqlite3.BUSY)
}

func (s *Store) open() error {
	s.onOpen()
	if !s.InMemory() {
		if err := s.file.create(); err != nil {
			s.fallBack(err)
		}
	}
	address := ":memory:"
	if !s.InMemory() {
		address = s.file.address()
		s.inode = s.file.inode()
	}
	db, err := connect(address)
	if err != nil {
		return err
	}
	s.db = db
	if err := db.call(func() error { return db.conn.BusyTimeout(lockPatience) }); err != nil {
		return err
	}
	if s.schema.Extend != nil {
		if err := db.call(func() error { return s.schema.Extend(db.conn) }); err != nil {
			return err
		}
	}
	// Syncs are not worth their time here: rows carry checksums, and a torn file is replaced.
	// The page cache is small because fresh memory costs more than reading a page again.
	if err := db.run(`PRAGMA synchronous=OFF; PRAGMA temp_store=MEMORY; PRAGMA cache_size=24`); err != nil {
		return err
	}
	return s.setUp()
}

// setUp creates the tables of a new database, and refuses one of another version.
func (s *Store) setUp() error {
	version, err := s.QueryInt(`PRAGMA user_version`)
	if err != nil || version == s.schema.Version {
		return err
	}
	if err := s.enableWriteAheadLog(); err != nil {
		return err
	}
	return s.Write(func() error {
		// Another process may have set it up in the meantime.
		version, err := s.QueryInt(`PRAGMA user_version`)
		if err != nil || version == s.schema.Version {
			return err
		}
		if version != 0 {
			return fmt.Errorf("%w: it has version %d", ErrOutdated, version)
		}
		return s.db.run(fmt.Sprintf("%s; PRAGMA user_version=%d", s.schema.Tables, s.schema.Version))
	})
}

// enableWriteAheadLog polls, because this is the one statement that does not wait for another process's lock.
func (s *Store) enableWriteAheadLog() error {
	deadline := time.Now().Add(lockPatience)
	err := s.db.run(`PRAGMA page_size=16384; PRAGMA journal_mode=WAL`)
	for errors.Is(err, sqlite3.BUSY) && time.Now().Before(deadline) {
		time.Sleep(lockPollInterval)
		err = s.db.run(`PRAGMA journal_mode=WAL`)
	}
	return err
}

// Close releases the database. The next Use opens it again.
func (s *Store) Close() {
	if s.db != nil {
		s.db.close()
		s.db = nil
	}
}

// Erase closes the database and removes its files.
func (s *Store) Erase() error {
	s.Close()
	removeErr := s.file.remove()
	copyErr := disk.RemoveIfExists(disk.OS{}, s.file.copyPath())
	return errors.Join(removeErr, copyErr)
}

// Compact replaces the file with a copy of its rows, since free pages and the log still hold deleted text.
// While the database is in memory, it removes the file.
func (s *Store) Compact() error {
	if s.InMemory() {
		return s.file.remove()
	}
	copyPath := s.file.copyPath()
	if err := os.WriteFile(copyPath, nil, disk.FileMode); err != nil {
		return err
	}
	defer os.Remove(copyPath) //nolint:errcheck // It has been renamed, unless something failed.
	if err := s.Exec(`VACUUM INTO ?`, copyPath); err != nil {
		return err
	}
	s.Close()
	if err := s.file.remove(); err != nil {
		return err
	}
	if err := os.Rename(copyPath, s.file.path()); err != nil {
		return err
	}
	if err := s.open(); err != nil {
		return err
	}
	return s.db.run(`PRAGMA journal_mode=WAL`)
}

// Write runs work in one transaction.
func (s *Store) Write(work func() error) error { return s.transact(`BEGIN IMMEDIATE`, work) }

// Read runs work on the database as it is at one moment. Many small queries are quicker so, since they share one lock.
func (s *Store) Read(work func() error) error { return s.transact(`BEGIN`, work) }

func (s *Store) transact(begin string, work func() error) error {
	if err := s.db.run(begin); err != nil {
		return err
	}
	if err := work(); err != nil {
		_ = s.db.run(`ROLLBACK`) // SQLite has already rolled back after some errors.
		return err
	}
	return s.db.run(`COMMIT`)
}

// Query runs a statement with arguments of type string, []byte or int64, and visits its rows.
func (s *Store) Query(sql string, visit func(Row) error, args ...any) error {
	return s.db.query(sql, visit, args)
}

// QueryInt runs a statement whose result is one number.
func (s *Store) QueryInt(sql string) (result int64, err error) {
	err = s.Query(sql, func(row Row) error {
		result = row.Int(0)
		return nil
	})
	return result, err
}

// Exec runs a statement that has no result.
func (s *Store) Exec(sql string, args ...any) error {
	return s.Query(sql, func(Row) error { return nil }, args...)
}

// Insert runs an INSERT statement, and returns the new row's id.
func (s *Store) Insert(sql string, args ...any) (id int64, err error) {
	if err := s.Exec(sql, args...); err != nil {
		return 0, err
	}
	err = s.db.call(func() error {
		id = s.db.conn.LastInsertRowID()
		return nil
	})
	return id, err
}
