package search

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"testing"

	"ccs/internal/cache"
)

func TestEachChunkGetsItsOwnFilterBack(t *testing.T) {
	sizes := []int{16, largestPairBits / 8, bytesPerPiece, bytesPerPiece + 1}
	random := rand.NewChaCha8([32]byte{1})
	filters := make([]pairFilter, len(sizes))
	for i, size := range sizes {
		filters[i] = make(pairFilter, size)
		_, _ = random.Read(filters[i]) // It never fails.
	}
	const deleted = 2
	db := newIndexDB(cache.Location{MemoryOnly: true})
	defer db.store.Close()

	err := db.store.Use(func() error {
		for id, filter := range filters {
			if err := db.putPairs(int64(id), filter); err != nil {
				return err
			}
		}
		if err := db.deletePairs(deleted); err != nil {
			return err
		}
		filters[deleted] = nil
		for id, want := range filters {
			got, err := db.loadPairs(int64(id))
			if err != nil {
				return err
			}
			if !bytes.Equal(got, want) {
				t.Errorf("chunk %d got a filter of %d bytes, which differs from its own of %d", id, len(got), len(want))
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestListerLosesNoWordWhenItStartsAfresh(t *testing.T) {
	const count = mostRememberedWords + 1000
	var lister wordLister
	var want []byte
	for i := range count {
		word := fmt.Appendf(nil, "word%d ", i)
		want = append(want, word...)
		lister.add(word, false)
	}
	if !bytes.Equal(lister.pending[onlyProse], want) {
		t.Errorf("the list has %d bytes, and the words have %d", len(lister.pending[onlyProse]), len(want))
	}
	if remembered := lister.listed.Len(); remembered > mostRememberedWords {
		t.Errorf("the lister remembers %d words", remembered)
	}
}
