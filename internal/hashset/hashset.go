// Package hashset is a set of 64-bit hashes. Indexing and statistics look up tens of millions of them,
// and a Go map takes three times the time and twice the memory.
package hashset

import "math/bits"

const (
	emptySlot  = 0
	leastSlots = 1 << 14
	// Multiplying by this number spreads similar hashes over the whole table.
	goldenRatio = 0x9e3779b97f4a7c15
)

// Set is an open-addressing table that is at most three quarters full. The zero value is an empty set.
type Set struct {
	slots []uint64
	count int
}

// WithCapacity returns a set that holds count hashes without growing.
func WithCapacity(count int) Set { return Set{slots: make([]uint64, count+count/3+4)} }

// Add puts a hash in the set, and reports whether it is new. The hashes 0 and 1 count as the same.
func (s *Set) Add(hash uint64) bool {
	if s.count*4 >= len(s.slots)*3 {
		s.grow()
	}
	hash = max(hash, emptySlot+1)
	size := uint64(len(s.slots))
	for i, _ := bits.Mul64(hash*goldenRatio, size); ; i++ {
		if i == size {
			i = 0
		}
		switch s.slots[i] {
		case hash:
			return false
		case emptySlot:
			s.slots[i] = hash
			s.count++
			return true
		}
	}
}

func (s *Set) grow() {
	old := s.slots
	s.slots = make([]uint64, max(2*len(old), leastSlots))
	s.count = 0
	for _, hash := range old {
		if hash != emptySlot {
			s.Add(hash)
		}
	}
}

// Len counts the hashes in the set.
func (s *Set) Len() int { return s.count }

// Clear empties the set and keeps its memory.
func (s *Set) Clear() {
	clear(s.slots)
	s.count = 0
}
