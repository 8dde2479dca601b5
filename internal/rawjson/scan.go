package rawjson

import (
	"encoding/binary"
	"math/bits"
	"strings"

	"ccs/internal/text"
)

// Members visits the top-level members of the object that json starts with. It returns the
// object's length, or 0 if the object is torn. gjson cannot tell a torn record from a whole one,
// and is a third as fast at skipping the long strings that most of a transcript is.
func Members(json string, visit func(key string, v Value)) int {
	if !Value(json).IsObject() {
		return 0
	}
	reader := NewReader(json)
	for key := range reader.Members() {
		if value := reader.wholeMember(); value != "" {
			visit(key, value)
		}
	}
	return len(reader.Since(0))
}

// SkipSpace returns the offset of the first byte from i on that is not white space.
// A NUL is not white space: it is what a crash leaves in a torn record.
func SkipSpace(json string, i int) int {
	for i < len(json) && json[i] <= ' ' && json[i] != 0 {
		i++
	}
	return i
}

// stringEnd returns the offset just past the string whose opening quote is at i.
// A string that is never closed ends with the text.
func stringEnd(json string, i int) int {
	for {
		// Most strings are short, and for those a call of IndexByte costs more than looking at eight bytes at a time.
		const shortString = 32
		i++
		limit := min(i+shortString, len(json)-7)
		var quotes uint64
		for ; i < limit; i += 8 {
			quotes = quotesIn(binary.LittleEndian.Uint64(text.Bytes(json)[i:]))
			if quotes != 0 {
				break
			}
		}
		if quotes != 0 {
			i += bits.TrailingZeros64(quotes) / 8
		} else if skipped := strings.IndexByte(json[i:], '"'); skipped >= 0 {
			i += skipped
		} else {
			return len(json)
		}
		if !isEscaped(json, i) {
			return i + 1
		}
	}
}

// quotesIn is 0 if none of eight bytes is a quote. Otherwise its lowest set bit is in the first byte that is one.
func quotesIn(eightBytes uint64) uint64 {
	const everyByte = 0x0101010101010101
	zeroed := eightBytes ^ '"'*everyByte
	return (zeroed - everyByte) &^ zeroed & (0x80 * everyByte)
}

// isEscaped reports whether an odd number of backslashes comes before the byte at i, which is inside a string.
func isEscaped(json string, i int) (escaped bool) {
	for ; json[i-1] == '\\'; i-- {
		escaped = !escaped
	}
	return escaped
}

// valueEnd returns the offset just past the value that starts at i.
// A value that is never closed, or is malformed, ends with the text.
func valueEnd(json string, i int) int {
	for depth := 0; i < len(json); {
		switch c := json[i]; c {
		case '"':
			i = stringEnd(json, i)
			if depth == 0 {
				return i
			}
			if i < len(json) && !canFollowString(json[i]) {
				return len(json)
			}
			continue
		case '{', '[':
			depth++
		case '}', ']':
			if depth == 0 {
				return i
			}
			depth--
			if depth == 0 {
				return i + 1
			}
		default:
			if depth == 0 && (c == ',' || c <= ' ') {
				return i
			}
		}
		i++
	}
	return len(json)
}

// canFollowString reports whether valid JSON can have the byte right after a closing quote.
// Any other byte shows that a record was cut off inside a string, and another was written after it.
func canFollowString(c byte) bool { return c <= ' ' || c == ':' || c == ',' || c == '}' || c == ']' }
