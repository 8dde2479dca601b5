package catalog

import "math/bits"

// hashSet holds 64-bit hashes. Indexing and statistics look up tens of millions of them, and a map
// takes three times the time and twice the memory.
type hashSet struct {
	slots []uint64
	count int
}

// setFor has room for a number of hashes.
func setFor(count int) hashSet { return hashSet{slots: make([]uint64, count+count/3+4)} }

// add reports whether the hash is new.
func (s *hashSet) add(hash uint64) bool {
	if s.count*4 >= len(s.slots)*3 {
		s.grow()
	}
	hash = max(hash, 1) // 0 is an empty slot.
	size := uint64(len(s.slots))
	for i, _ := bits.Mul64(hash*0x9e3779b97f4a7c15, size); ; i++ {
		if i == size {
			i = 0
		}
		switch s.slots[i] {
		case hash:
			return false
		case 0:
			s.slots[i] = hash
			s.count++
			return true
		}
	}
}

func (s *hashSet) grow() {
	old := s.slots
	s.slots, s.count = make([]uint64, max(2*len(old), 1<<14)), 0
	for _, hash := range old {
		if hash != 0 {
			s.add(hash)
		}
	}
}

func (s *hashSet) reset() {
	clear(s.slots)
	s.count = 0
}
