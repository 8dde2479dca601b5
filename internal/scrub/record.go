package scrub

import (
	"bytes"
	"crypto/pbkdf2"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ccs/internal/disk"
)

// Version is the format of the records that this release writes.
const Version = 1

// Record is what is kept of a scrubbed text, so that it is recognised if it turns up again.
//
// A search tries a few bits of a quick hash at each place, and a slow hash where those fit. Whoever guesses at the text can
// do the same, so a short text, which may be a weak password, gets so few bits that a guesser has to run the slow hash often.
// The search affords that by trying only whole words.
type Record struct {
	Version int `json:"version"`
	// Length is the text's, in bytes.
	Length int `json:"length"`
	// Word is set for a short text with no white space, quote or backslash in it.
	Word bool `json:"word,omitempty"`
	// Guessable is set for a text that a person may have thought up, unless it had already been sent to a remote.
	Guessable bool   `json:"guessable,omitempty"`
	Salt      []byte `json:"salt"`
	Quick     uint64 `json:"quick"`
	Slow      []byte `json:"slow"`
}

const (
	saltSize   = 16
	slowRounds = 100_000
	// A text below this length counts as short.
	longText = 20
	// No text is longer than this, so that a damaged record cannot ask for much memory.
	longestText = 16 << 20
)

// NewRecord makes the record of a text.
func NewRecord(value string) Record {
	r := Record{Version: Version, Length: len(value), Guessable: IsGuessable(value), Salt: make([]byte, saltSize)}
	_, _ = rand.Read(r.Salt) // It never fails.
	r.Word = len(value) < longText && !slices.ContainsFunc([]byte(value), endsWord)
	r.Quick = r.quickHash([]byte(value)) >> r.droppedBits()
	r.Slow = r.slowHash(value)
	return r
}

func (r Record) slowHash(value string) []byte {
	sum, _ := pbkdf2.Key(sha256.New, value, r.Salt, slowRounds, sha256.Size) // The sizes are valid.
	return sum
}

// Is reports whether this is the record of a text.
func (r Record) Is(value string) bool {
	return len(value) == r.Length && bytes.Equal(r.slowHash(value), r.Slow)
}

const recordExt = ".json"

// FileName is the name of the record's file, which is the same on every machine.
func (r Record) FileName() string {
	sum := sha256.Sum256([]byte(r.Encode()))
	return fmt.Sprintf("%x%s", sum[:8], recordExt)
}

// Encode gives the content of the record's file.
func (r Record) Encode() string {
	data, _ := disk.EncodeJSON(r) // It holds nothing that JSON cannot.
	return string(data)
}

// ReadRecord reads a record's file.
func ReadRecord(path string) (r Record, err error) {
	if err := disk.ReadJSON(path, Version, &r); err != nil {
		return r, err
	}
	if r.Length < 1 || r.Length > longestText || len(r.Salt) != saltSize || len(r.Slow) != sha256.Size {
		return r, fmt.Errorf("%s %w: it is no record of a scrub", path, disk.ErrDamaged)
	}
	return r, nil
}

// ReadRecords reads the records in a folder, which need not exist. It fails if one cannot be read, since its text
// could then come back unnoticed.
func ReadRecords(dir string) (records []Record, err error) {
	entries, err := os.ReadDir(dir)
	if err != nil && !disk.IsMissing(err) {
		return nil, err
	}
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), ".") || !strings.HasSuffix(entry.Name(), recordExt) {
			continue
		}
		record, err := ReadRecord(filepath.Join(dir, entry.Name()))
		if err != nil {
			return nil, fmt.Errorf("%w; remove the file, and scrub its text again", err)
		}
		records = append(records, record)
	}
	return records, nil
}

// Recognising returns a matcher for the texts of the records, or nil if there are none.
func Recognising(records []Record) *Matcher {
	if len(records) == 0 {
		return nil
	}
	m := new(Matcher)
	for _, record := range records {
		m.unmet = append(m.unmet, &seeker{Record: record})
		m.longest = max(m.longest, record.Length)
	}
	return m
}
