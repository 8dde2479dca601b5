package search

import (
	"slices"

	"ccs/internal/cache"
)

// A chunk's pairFilter is stored in pieces. SQLite keeps a row on one page, so whole filters would leave a sixth of each page empty.
const (
	bytesPerPiece    = 1000
	mostFilterPieces = largestPairBits/8/bytesPerPiece + 1
)

// pieceIDs returns the range of ids that a chunk's pieces can have.
func pieceIDs(chunkID int64) (first, last int64) {
	first = chunkID * mostFilterPieces
	return first, first + mostFilterPieces - 1
}

func (db *indexDB) putPairs(chunkID int64, filter pairFilter) error {
	id, _ := pieceIDs(chunkID)
	for piece := range slices.Chunk([]byte(filter), bytesPerPiece) {
		if err := db.store.Exec(`INSERT INTO pairs VALUES(?, ?)`, id, piece); err != nil {
			return err
		}
		id++
	}
	return nil
}

// loadPairs returns a chunk's filter, which is only valid until the next call.
func (db *indexDB) loadPairs(chunkID int64) (pairFilter, error) {
	first, last := pieceIDs(chunkID)
	db.lastFilter = db.lastFilter[:0]
	err := db.store.Query(`SELECT piece FROM pairs WHERE id >= ? AND id <= ? ORDER BY id`, func(row cache.Row) error {
		db.lastFilter = append(db.lastFilter, row.Bytes(0)...)
		return nil
	}, first, last)
	return db.lastFilter, err
}

func (db *indexDB) deletePairs(chunkID int64) error {
	first, last := pieceIDs(chunkID)
	return db.store.Exec(`DELETE FROM pairs WHERE id >= ? AND id <= ?`, first, last)
}
