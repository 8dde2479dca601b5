package search

import (
	"ccs/internal/cache"
	"ccs/internal/catalog"
)

// eraseAllBut takes out the sessions that a snapshot lacks, and the words of every dead chunk.
func (db *indexDB) eraseAllBut(snapshot catalog.Snapshot) error {
	db.dropPrefetched()
	gone, err := db.loadSessions()
	if err != nil {
		return err
	}
	isLive := map[int64]bool{}
	for i := range snapshot.Sessions {
		key := snapshot.CacheKey(i)
		if s := gone[key]; s != nil {
			for _, id := range s.chunkIDs {
				isLive[id] = true
			}
		}
		delete(gone, key)
	}
	var dead []int64
	err = db.store.Query(`SELECT id FROM chunks`, func(row cache.Row) error {
		if id := row.Int(0); !isLive[id] {
			dead = append(dead, id)
		}
		return nil
	})
	if err != nil {
		return err
	}
	if err := db.deleteSessions(gone); err != nil {
		return err
	}
	return db.eraseChunks(dead)
}

func (db *indexDB) eraseChunks(ids []int64) error {
	if len(ids) == 0 {
		return nil
	}
	return db.store.Write(func() error {
		for _, id := range ids {
			if err := db.eraseChunk(id); err != nil {
				return err
			}
		}
		// A deleted row's words stay in the index until its segments are merged.
		if err := db.store.Exec(`INSERT INTO words(words) VALUES('optimize')`); err != nil {
			return err
		}
		return db.pruneWordLists()
	})
}

func (db *indexDB) eraseChunk(id int64) error {
	first := firstRowOf(id)
	last := firstRowOf(id+1) - 1
	for _, sql := range []string{
		`DELETE FROM words WHERE rowid >= ? AND rowid <= ?`,
		`DELETE FROM words WHERE rowid IN (SELECT -id FROM row_parts WHERE row >= ? AND row <= ?)`,
		`DELETE FROM row_parts WHERE row >= ? AND row <= ?`,
	} {
		if err := db.store.Exec(sql, int64(first), int64(last)); err != nil {
			return err
		}
	}
	if err := db.store.Exec(`DELETE FROM words WHERE rowid = ?`, first.stored()); err != nil {
		return err
	}
	if err := db.store.Exec(`DELETE FROM chunks WHERE id = ?`, id); err != nil {
		return err
	}
	return db.deletePairs(id)
}
