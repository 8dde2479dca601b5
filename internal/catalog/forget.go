package catalog

import (
	"context"
	"errors"
	"os"

	"github.com/ncruces/go-sqlite3"

	"ccs/internal/disk"
)

// ForgetGone removes every trace of the sessions that are gone, and keeps what the cache has on the others.
// Where that fails, as on a full disk, it removes the whole cache.
func (c *Catalog) ForgetGone(ctx context.Context) error {
	snapshot, err := c.Refresh(ctx, Options{})
	if err == nil {
		err = c.locked(c.store.rewrite)
	}
	if err == nil && disk.Exists(c.index.store.path()) {
		err = c.index.use(func() error {
			if err := c.index.eraseAllBut(snapshot); err != nil {
				return err
			}
			return c.index.store.rewrite()
		})
	}
	if err != nil {
		return c.Erase()
	}
	return nil
}

// eraseAllBut takes out the words of the sessions that a snapshot lacks, and of all chunks that no session lists.
func (x *index) eraseAllBut(snapshot Snapshot) error {
	x.dropReadAhead()
	gone, err := x.load()
	if err != nil {
		return err
	}
	listed := map[int64]bool{}
	for _, e := range snapshot.entries {
		if in := gone[key(e.place)]; in != nil {
			for _, id := range in.chunks {
				listed[id] = true
			}
		}
		delete(gone, key(e.place))
	}
	var dead []int64
	err = x.store.query(`SELECT id FROM chunks`, func(row *sqlite3.Stmt) error {
		if id := row.ColumnInt64(0); !listed[id] {
			dead = append(dead, id)
		}
		return nil
	})
	if err = errors.Join(err, x.dropSessions(gone)); err != nil || dead == nil {
		return err
	}
	return x.store.write(func() (err error) {
		for _, id := range dead {
			err = errors.Join(err,
				x.store.exec(`DELETE FROM words WHERE rowid >= ? AND rowid < ?`, id<<tierBits, (id+1)<<tierBits),
				x.store.exec(`DELETE FROM chunks WHERE id = ?`, id))
		}
		// A deleted row's words stay in the index until its segments are merged.
		return errors.Join(err, x.store.exec(`INSERT INTO words(words) VALUES('optimize')`))
	})
}

// rewrite replaces the database with a copy of its rows, since free pages and the log still hold deleted text.
func (s *store) rewrite() error {
	if s.inMemory {
		return s.remove()
	}
	copied := s.path() + ".new"
	if err := os.WriteFile(copied, nil, disk.FileMode); err != nil {
		return err
	}
	defer os.Remove(copied) //nolint:errcheck // It has been renamed, unless something failed.
	if err := s.exec(`VACUUM INTO ?`, copied); err != nil {
		return err
	}
	s.close()
	if err := s.remove(); err != nil {
		return err
	}
	if err := os.Rename(copied, s.path()); err != nil {
		return err
	}
	if err := s.open(); err != nil {
		return err
	}
	return s.conn.Exec(`PRAGMA journal_mode=WAL`)
}
