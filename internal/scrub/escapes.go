package scrub

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"ccs/internal/text"
)

const unicodeEscapeSize = len(`\u0000`)

// readEscape decodes the JSON escape that data starts with. The size is 0 if there is none.
func readEscape(data []byte) (char rune, size int) {
	const letters, meanings = `"\/bfnrt`, "\"\\/\b\f\n\r\t"
	if len(data) < 2 {
		return 0, 0
	}
	if at := strings.IndexByte(letters, data[1]); at >= 0 {
		return rune(meanings[at]), 2
	}
	first, ok := readUnicodeEscape(data)
	if !ok {
		return 0, 0
	}
	if !utf16.IsSurrogate(first) {
		return first, unicodeEscapeSize
	}
	second, _ := readUnicodeEscape(data[unicodeEscapeSize:])
	if pair := utf16.DecodeRune(first, second); pair != utf8.RuneError {
		return pair, 2 * unicodeEscapeSize
	}
	return utf8.RuneError, unicodeEscapeSize
}

func readUnicodeEscape(data []byte) (unit rune, ok bool) {
	if len(data) < unicodeEscapeSize || data[0] != '\\' || data[1] != 'u' {
		return 0, false
	}
	number, err := strconv.ParseUint(text.View(data[2:unicodeEscapeSize]), 16, 16)
	return rune(number), err == nil
}

// nextEscape finds the first escape at or after from. If there is none, it returns an empty span at the end of data.
func nextEscape(data []byte, from int) (escape Span, char rune) {
	for {
		at := bytes.IndexByte(data[from:], '\\')
		if at < 0 {
			return Span{Start: len(data), End: len(data)}, 0
		}
		from += at
		if char, size := readEscape(data[from:]); size > 0 {
			return Span{Start: from, End: from + size}, char
		}
		from++
	}
}

// unescape takes off one layer of escapes, and reports whether there was any. The result is in memory, which grows if need be.
func unescape(data []byte, memory *[]byte) (plain []byte, changed bool) {
	escape, char := nextEscape(data, 0)
	if escape.Start == len(data) {
		return data, false
	}
	*memory = slices.Grow((*memory)[:0], len(data))
	plain = *memory
	from := 0
	for escape.Start < len(data) {
		plain = append(plain, data[from:escape.Start]...)
		plain = utf8.AppendRune(plain, char)
		from = escape.End
		escape, char = nextEscape(data, from)
	}
	return append(plain, data[from:]...), true
}

// toEscapedOffsets turns ordered spans in what unescape made of data into spans in data.
func toEscapedOffsets(spans []Span, data []byte) {
	if len(spans) == 0 {
		return
	}
	// saved counts the bytes by which the escapes before the next one are longer than their characters.
	saved := 0
	escape, char := nextEscape(data, 0)
	convert := func(offset int) int {
		for escape.Start < len(data) && escape.Start-saved < offset {
			saved += escape.End - escape.Start - utf8.RuneLen(char)
			escape, char = nextEscape(data, escape.End)
		}
		return offset + saved
	}
	for i, span := range spans {
		spans[i].Start = convert(span.Start)
		spans[i].End = convert(span.End)
	}
}

// withoutSplitEscapes shortens each span that starts or ends inside an escape, as "north" does in `\north`.
func withoutSplitEscapes(spans []Span, data []byte) (whole []Span) {
	var escape Span
	// around returns the escape that offset is inside of, or an empty span at offset.
	around := func(offset int) Span {
		for escape.End <= offset && escape.Start < len(data) {
			escape, _ = nextEscape(data, escape.End)
		}
		if escape.Start < offset {
			return escape
		}
		return Span{Start: offset, End: offset}
	}
	for _, span := range spans {
		span.Start = around(span.Start).End
		span.End = around(span.End).Start
		if span.Start < span.End {
			whole = append(whole, span)
		}
	}
	return whole
}
