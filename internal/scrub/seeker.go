package scrub

import (
	"encoding/binary"
	"slices"
	"sync"
)

// seeker looks for the text of one record.
type seeker struct {
	Record
	// rejected has the quick hashes, in full, of what the slow hash has ruled out.
	rejected sync.Map
}

// droppedBits is how many of the quick hash's 64 bits a record leaves out.
func (r Record) droppedBits() int {
	const ofWord, ofShortPhrase, ofLongText = 11, 16, 24
	switch {
	case r.Word:
		return 64 - ofWord
	case r.Length < longText:
		return 64 - ofShortPhrase
	}
	return 64 - ofLongText
}

// The quick hash is a polynomial in this odd number, so that it can roll along the data.
func (r Record) base() uint64 { return binary.BigEndian.Uint64(r.Salt) | 1 }

func (r Record) quickHash(data []byte) (hash uint64) {
	base := r.base()
	for _, char := range data {
		hash = (hash + uint64(char)) * base
	}
	return hash
}

// seek returns the record's text if it stands in data.
func (s *seeker) seek(data []byte) (value string, found bool) {
	if len(data) < s.Length {
		return "", false
	}
	base, dropped := s.base(), uint(s.droppedBits())%64
	// leaving is the weight in the hash of the window's first byte.
	leaving := uint64(1)
	for range s.Length {
		leaving *= base
	}
	hash := s.quickHash(data[:s.Length])
	entering := data[s.Length:]
	for start := 0; ; start++ {
		if hash>>dropped == s.Quick && s.standsAt(data, start, hash) {
			return string(data[start : start+s.Length]), true
		}
		if start >= len(entering) {
			return "", false
		}
		hash = (hash + (uint64(entering[start]) - leaving*uint64(data[start]))) * base
	}
}

// standsAt runs the slow hash on a window whose quick hash fits.
func (s *seeker) standsAt(data []byte, start int, hash uint64) bool {
	end := start + s.Length
	standsAlone := startsWord(data, start) && isBoundary(data, end)
	if s.Length < longText && !standsAlone {
		return false
	}
	if s.Word && slices.ContainsFunc(data[start:end], endsWord) {
		return false
	}
	if _, isRejected := s.rejected.Load(hash); isRejected {
		return false
	}
	if s.Is(string(data[start:end])) {
		return true
	}
	s.rejected.Store(hash, true)
	return false
}

// startsWord also counts the place after a one-letter option, as in "-pPASSWORD", and after an escape in a URL.
func startsWord(data []byte, at int) bool {
	followsOption := at >= 3 && data[at-2] == '-' && endsWord(data[at-3])
	followsEscape := at >= 3 && data[at-3] == '%'
	return isBoundary(data, at) || followsOption || followsEscape
}

func isBoundary(data []byte, at int) bool {
	return at == 0 || at == len(data) || !isAlphanumeric(data[at-1]) || !isAlphanumeric(data[at])
}

func isAlphanumeric(char byte) bool {
	return char >= '0' && char <= '9' || char >= 'a' && char <= 'z' || char >= 'A' && char <= 'Z'
}

func endsWord(char byte) bool { return char <= ' ' || char == '"' || char == '\\' }
