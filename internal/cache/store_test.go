package cache

import (
	"errors"
	"fmt"
	"runtime/debug"
	"strings"
	"testing"
	"time"

	"github.com/ncruces/go-sqlite3"

	"ccs/sessions/claude"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// storeWithOneRow returns a store whose file has one row.
func storeWithOneRow(t *testing.T) *Store {
	schema := Schema{File: "test.db", Version: 1, Tables: `CREATE TABLE numbers(n INTEGER)`}
	s := New(Location{Home: claude.Home{Dir: t.TempDir()}}, schema, func() {})
	t.Cleanup(s.Close)
	must(t, s.Use(func() error { return addRow(s) }))
	return s
}

func addRow(s *Store) error { return s.Exec(`INSERT INTO numbers VALUES(1)`) }

func wantRows(t *testing.T, s *Store, want int64, wantInMemory bool) {
	t.Helper()
	var got int64
	must(t, s.Use(func() (err error) {
		got, err = s.QueryInt(`SELECT count(*) FROM numbers`)
		return err
	}))
	if got != want || s.InMemory() != wantInMemory {
		t.Fatalf("%d rows, in memory: %t; want %d, %t", got, s.InMemory(), want, wantInMemory)
	}
}

func TestMemoryStandsInOnlyWhileTheFileIsLocked(t *testing.T) {
	s := storeWithOneRow(t)
	other, err := sqlite3.Open(s.file.path())
	must(t, err)
	defer other.Close()
	must(t, other.Exec(`BEGIN IMMEDIATE`))
	for range 3 {
		s.RetryFile()
		must(t, s.Use(func() error { return addRow(s) }))
	}
	wantRows(t, s, 3, true)

	must(t, other.Exec(`ROLLBACK`))
	s.RetryFile()
	wantRows(t, s, 1, false)
}

func TestAFullDiskIsTriedAgainLater(t *testing.T) {
	s := storeWithOneRow(t)
	must(t, s.Use(func() error {
		if s.InMemory() {
			return nil
		}
		return sqlite3.FULL
	}))
	s.RetryFile()
	wantRows(t, s, 0, true)

	s.retryAt = time.Time{}
	s.RetryFile()
	wantRows(t, s, 1, false)
}

func buggyVisit(Row) error { panic("a bug") }

func TestAPanicInOurOwnCodeKeepsItsStackAndTheCache(t *testing.T) {
	s := storeWithOneRow(t)
	var report string
	func() {
		defer func() { report = fmt.Sprint(recover(), string(debug.Stack())) }()
		must(t, s.Use(func() error {
			return s.Write(func() error {
				must(t, addRow(s))
				return s.Query(`SELECT n FROM numbers`, buggyVisit)
			})
		}))
	}()
	if !strings.HasPrefix(report, "a bug") || !strings.Contains(report, "buggyVisit") {
		t.Fatalf("the panic came out as %s", report)
	}
	// The transaction was rolled back, and holds no lock.
	must(t, s.Use(func() error { return s.Write(func() error { return addRow(s) }) }))
	wantRows(t, s, 2, false)
}

func TestAPanicInSQLiteReplacesTheFile(t *testing.T) {
	s := storeWithOneRow(t)
	crashed := s.db
	must(t, s.Use(func() error {
		if s.db != crashed {
			return nil
		}
		return s.db.call(func() error {
			// Windows cannot remove a file that is open.
			for _, statement := range crashed.statements {
				must(t, statement.Close())
			}
			must(t, crashed.conn.Close())
			panic("out of bounds")
		})
	}))
	wantRows(t, s, 0, false)
}

func TestAnErrorOfTheWorkLeavesTheCacheAlone(t *testing.T) {
	s := storeWithOneRow(t)
	failure := errors.New("not the cache's fault")
	if err := s.Use(func() error { return failure }); !errors.Is(err, failure) {
		t.Fatalf("Use returned %v", err)
	}
	wantRows(t, s, 1, false)
}

func TestDecodeRefusesAnyChangedByte(t *testing.T) {
	texts := []string{"one", "two"}
	encodeOrDecode := func(c *Codec) { c.StringList(&texts) }
	encoded := Encode(encodeOrDecode)
	for i := range encoded {
		encoded[i] ^= 1
		if err := Decode(encoded, encodeOrDecode); !errors.Is(err, ErrDamaged) {
			t.Errorf("a change of byte %d gives %v", i, err)
		}
		encoded[i] ^= 1
	}
	must(t, Decode(encoded, encodeOrDecode))
}
