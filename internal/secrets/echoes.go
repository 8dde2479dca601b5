package secrets

import (
	"context"
	"encoding/binary"
	"strings"

	"ccs/internal/rawjson"
	"ccs/internal/redact"
	"ccs/internal/text"
)

const shortestEcho = 6

// mayEcho reports whether a value is unusual enough that the same text elsewhere is the same secret. "postgres" is not.
func mayEcho(value string) bool {
	const shortestWithoutDigit = 16
	if len(value) < shortestEcho || strings.Contains(value, "\n") {
		return false
	}
	hasDigit := strings.ContainsAny(value, "0123456789")
	onlyDigits := strings.Trim(value, "0123456789") == ""
	return hasDigit && !onlyDigits || len(value) >= shortestWithoutDigit
}

// valueSet finds any of many texts in one pass. It probes only every few bytes of a content, so each text is filed
// under the hashes of its first few windows, one of which a probe must meet.
type valueSet struct {
	isWindow [1 << 16]bool
	byWindow map[uint16][]window
}

// window is the bytes of a value from an offset on.
type window struct {
	value  string
	offset int
}

const (
	windowLength = 4
	probeEvery   = shortestEcho - windowLength + 1
)

func hashOfWindow(data []byte) uint16 {
	const goldenRatio = 0x9e3779b1
	return uint16(binary.LittleEndian.Uint32(data) * goldenRatio >> 16)
}

// newValueSet takes texts of shortestEcho bytes or more.
func newValueSet(values []string) *valueSet {
	set := &valueSet{byWindow: map[uint16][]window{}}
	for _, value := range values {
		for offset := range probeEvery {
			hash := hashOfWindow(text.Bytes(value[offset:]))
			set.isWindow[hash] = true
			set.byWindow[hash] = append(set.byWindow[hash], window{value: value, offset: offset})
		}
	}
	return set
}

// next gives the first place from an offset on that has any of the texts, and the longest of them. start is -1 if there is none.
func (set *valueSet) next(content string, from int) (start, end int) {
	data := text.Bytes(content)
	start = -1
	for probe := from; probe+windowLength <= len(data); probe += probeEvery {
		hash := hashOfWindow(data[probe : probe+windowLength])
		if !set.isWindow[hash] {
			continue
		}
		for _, w := range set.byWindow[hash] {
			at := probe - w.offset
			isBetter := start < 0 || at < start || at == start && at+len(w.value) > end
			if at >= from && isBetter && strings.HasPrefix(content[at:], w.value) {
				start = at
				end = at + len(w.value)
			}
		}
		if start >= 0 {
			break
		}
	}
	return start, end
}

// find is a finder. It passes over a text that is only a part of a longer word.
func (set *valueSet) find(_, content string) (found []redact.Secret) {
	for start, end := set.next(content, 0); start >= 0; start, end = set.next(content, end) {
		if !isWordByte(content, start-1) && !isWordByte(content, end) {
			found = append(found, redact.Secret{Start: start, End: end})
		}
	}
	return found
}

func isWordByte(content string, i int) bool {
	if i < 0 || i >= len(content) {
		return false
	}
	c := content[i]
	return c >= '0' && c <= '9' || c|' ' >= 'a' && c|' ' <= 'z'
}

// echoReader returns a function that makes readers for the echoes of some values.
func echoReader(values map[string]string) func() *fileReader {
	var plain, inJSON []string
	for _, value := range values {
		quoted := rawjson.Quote(value)
		plain = append(plain, value)
		inJSON = append(inJSON, quoted[1:len(quoted)-1])
	}
	inText := newValueSet(plain)
	inLine := newValueSet(inJSON)
	mayHold := func(raw string) bool {
		start, _ := inLine.next(raw, 0)
		return start >= 0
	}
	return func() *fileReader { return &fileReader{find: inText.find, mayHold: mayHold} }
}

// echoing returns the secrets to look for echoes of, and a key that stands for that set.
// Those that the rules know by their shape are found wherever they stand, so they are left out.
func echoing(known map[string]finding) (wanted map[string]bool, key uint64) {
	wanted = map[string]bool{}
	for hash, best := range known {
		if best.mayEcho && !best.sure {
			wanted[hash] = true
			key += text.Hash(hash)
		}
	}
	return wanted, key
}

// findEchoes brings the second pass up to date. A new value can be in old lines, so it has all of them read again.
func (s *Scan) findEchoes(ctx context.Context, known map[string]finding) error {
	wanted, key := echoing(known)
	var stale []*target
	for _, t := range s.targets {
		isStale := false
		for i := range t.scanned.files {
			f := &t.scanned.files[i]
			if t.scanned.echoKey != key {
				f.echoes = pass{}
				f.echoesDone = false
				s.changed = true
			}
			isStale = isStale || !f.echoesDone
		}
		t.scanned.echoKey = key
		if isStale && len(wanted) > 0 {
			stale = append(stale, t)
		}
	}
	if len(stale) == 0 {
		return nil
	}
	values := s.readBack(ctx, wanted)
	newReader := echoReader(values)
	return s.each(ctx, stale, func(t *target) {
		reader := newReader()
		for i := range t.scanned.files {
			f := &t.scanned.files[i]
			if f.echoesDone {
				continue
			}
			if err := s.continuePass(ctx, t, f, &f.echoes, reader); err != nil {
				t.fail(err)
			} else {
				f.echoesDone = true
			}
		}
		if len(values) < len(wanted) {
			t.scanned.echoKey = 0 // A value could not be read just now, so the next scan looks again.
		}
	})
}
