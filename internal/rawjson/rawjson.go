// Package rawjson reads JSON values where they stand in a line, without decoding the rest of it.
package rawjson

import (
	"strconv"
	"strings"
	"unsafe"

	"ccs/internal/text"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"
)

func init() {
	gjson.SetEscapeHTML(false) // The client writes <, > and & as they are.
}

// Value is a JSON value as it stands in a line. The empty value is an absent one.
type Value string

// Members visits the top-level members of the object that text starts with. It returns the
// object's length, or 0 if the object is torn. gjson cannot tell a torn record from a whole one,
// and is a third as fast at skipping the long strings that most of a transcript is.
func Members(text string, visit func(key string, v Value)) int { return membersUpTo(text, "", visit) }

// membersUpTo stops after the member named last, if one is named.
func membersUpTo(text, last string, visit func(key string, v Value)) int {
	if text == "" || text[0] != '{' {
		return 0
	}
	i := SkipSpace(text, 1)
	if i < len(text) && text[i] == '}' {
		return i + 1
	}
	for i < len(text) && text[i] == '"' {
		keyEnd := stringEnd(text, i)
		colon := SkipSpace(text, keyEnd)
		if colon >= len(text) || text[colon] != ':' {
			return 0
		}
		start := SkipSpace(text, colon+1)
		end := valueEnd(text, start)
		next := SkipSpace(text, end)
		if next >= len(text) || end == start || text[next] != ',' && text[next] != '}' {
			return 0
		}
		key := text[i+1 : keyEnd-1]
		visit(key, Value(text[start:end]))
		if text[next] == '}' || last != "" && key == last {
			return next + 1
		}
		i = SkipSpace(text, next+1)
	}
	return 0
}

func SkipSpace(text string, i int) int {
	for i < len(text) && text[i] <= ' ' && text[i] != 0 {
		i++
	}
	return i
}

// stringEnd takes the offset of an opening quote. An open string ends with the text.
func stringEnd(text string, i int) int {
	for i++; ; i++ {
		quote := strings.IndexByte(text[i:], '"')
		if quote < 0 {
			return len(text)
		}
		i += quote
		escaped := false
		for j := i - 1; text[j] == '\\'; j-- {
			escaped = !escaped
		}
		if !escaped {
			return i + 1
		}
	}
}

// valueEnd takes the offset of a value. An open or misshapen value ends with the text.
func valueEnd(text string, i int) int {
	for depth := 0; i < len(text); {
		switch c := text[i]; c {
		case '"':
			if i = stringEnd(text, i); depth == 0 {
				return i
			}
			if i < len(text) && text[i] > ' ' && text[i] != ':' && text[i] != ',' && text[i] != '}' && text[i] != ']' {
				return len(text)
			}
			continue
		case '{', '[':
			depth++
		case '}', ']':
			if depth == 0 {
				return i
			}
			if depth--; depth == 0 {
				return i + 1
			}
		default:
			if depth == 0 && (c == ',' || c <= ' ') {
				return i
			}
		}
		i++
	}
	return len(text)
}

func (v Value) Members(visit func(key string, v Value)) { Members(string(v), visit) }

// Items visits the elements of an array.
func (v Value) Items(visit func(v Value)) {
	text := string(v)
	for i := 0; v.IsArray() && i < len(text) && (i == 0 || text[i] == ','); {
		start := SkipSpace(text, i+1)
		end := valueEnd(text, start)
		if end == start {
			return
		}
		visit(Value(text[start:end]))
		i = SkipSpace(text, end)
	}
}

// Get follows a path of keys, separated by dots.
func (v Value) Get(path string) (found Value) {
	first, rest, nested := strings.Cut(path, ".")
	membersUpTo(string(v), first, func(key string, member Value) {
		if key == first {
			found = member
		}
	})
	if nested {
		return found.Get(rest)
	}
	return found
}

func (v Value) IsString() bool { return len(v) >= 2 && v[0] == '"' }
func (v Value) IsArray() bool  { return v != "" && v[0] == '[' }
func (v Value) IsObject() bool { return v != "" && v[0] == '{' }

// Text decodes a string, and is empty for any other value. It may share the line's memory.
func (v Value) Text() string { return v.TextIn(new([]byte)) }

// TextIn decodes into the spare capacity of room, if it needs any and that is enough.
func (v Value) TextIn(room *[]byte) string {
	if !v.IsString() {
		return ""
	}
	if strings.IndexByte(string(v), '\\') < 0 {
		return string(v[1 : len(v)-1])
	}
	into := *room
	if cap(into) < len(v) {
		into = make([]byte, 0, len(v))
	} else {
		*room = into[len(v):len(v)]
	}
	decoded, _ := jsontext.AppendUnquote(into[:0:len(v)], v) // What comes before a fault still counts.
	return text.View(decoded)
}

// Kept is text that outlives the line.
func (v Value) Kept() string { return strings.Clone(v.Text()) }

// KeepIn updates a kept string, allocating only when it changes.
func (v Value) KeepIn(s *string) {
	if text := v.Text(); text != *s {
		*s = strings.Clone(text)
	}
}

func (v Value) Count() int64 {
	n, _ := strconv.ParseInt(string(v), 10, 64)
	return max(n, 0)
}

// Quote encodes a JSON string.
func Quote(s string) string { return string(gjson.AppendJSONString(nil, s)) }

// EachString visits every string in and below a value, with the key that it is under.
func (v Value) EachString(visit func(key string, v Value)) { v.eachString("", 0, visit) }

func (v Value) eachString(key string, depth int, visit func(key string, v Value)) {
	const deepest = 64 // Each level reads its text again.
	switch {
	case v.IsString():
		visit(key, v)
	case depth < deepest:
		v.Members(func(key string, member Value) { member.eachString(key, depth+1, visit) })
		v.Items(func(item Value) { item.eachString(key, depth+1, visit) })
	}
}

// OffsetIn says where a part of a line starts in it.
func OffsetIn(line string, part Value) int {
	return int(uintptr(unsafe.Pointer(unsafe.StringData(string(part)))) - uintptr(unsafe.Pointer(unsafe.StringData(line))))
}
