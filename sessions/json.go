package sessions

import (
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"
)

func init() {
	gjson.SetEscapeHTML(false) // The client writes <, > and & as they are.
}

// value is a JSON value as it stands in a line. The empty value is an absent one.
type value string

// members visits the top-level members of the object that text starts with. It returns the
// object's length, or 0 if the object is torn. gjson cannot tell a torn record from a whole one,
// and is a third as fast at skipping the long strings that most of a transcript is.
func members(text string, visit func(key string, v value)) int { return membersUpTo(text, "", visit) }

// membersUpTo stops after the member named last, if one is named.
func membersUpTo(text, last string, visit func(key string, v value)) int {
	if text == "" || text[0] != '{' {
		return 0
	}
	i := skipSpace(text, 1)
	if i < len(text) && text[i] == '}' {
		return i + 1
	}
	for i < len(text) && text[i] == '"' {
		keyEnd := stringEnd(text, i)
		colon := skipSpace(text, keyEnd)
		if colon >= len(text) || text[colon] != ':' {
			return 0
		}
		start := skipSpace(text, colon+1)
		end := valueEnd(text, start)
		next := skipSpace(text, end)
		if next >= len(text) || end == start || text[next] != ',' && text[next] != '}' {
			return 0
		}
		key := text[i+1 : keyEnd-1]
		visit(key, value(text[start:end]))
		if text[next] == '}' || last != "" && key == last {
			return next + 1
		}
		i = skipSpace(text, next+1)
	}
	return 0
}

const space = " \t\r\n"

func skipSpace(text string, i int) int {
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

func (v value) members(visit func(key string, v value)) { members(string(v), visit) }

// items visits the elements of an array.
func (v value) items(visit func(v value)) {
	text := string(v)
	for i := 0; v.isArray() && i < len(text) && (i == 0 || text[i] == ','); {
		start := skipSpace(text, i+1)
		end := valueEnd(text, start)
		if end == start {
			return
		}
		visit(value(text[start:end]))
		i = skipSpace(text, end)
	}
}

// get follows a path of keys, separated by dots.
func (v value) get(path string) (found value) {
	first, rest, nested := strings.Cut(path, ".")
	membersUpTo(string(v), first, func(key string, member value) {
		if key == first {
			found = member
		}
	})
	if nested {
		return found.get(rest)
	}
	return found
}

func (v value) isString() bool { return len(v) >= 2 && v[0] == '"' }
func (v value) isArray() bool  { return v != "" && v[0] == '[' }
func (v value) isObject() bool { return v != "" && v[0] == '{' }

// text decodes a string, and is empty for any other value. It may share the line's memory.
func (v value) text() string { return v.textIn(new([]byte)) }

// textIn decodes into the spare capacity of room, if it needs any and that is enough.
func (v value) textIn(room *[]byte) string {
	if !v.isString() {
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
	text, _ := jsontext.AppendUnquote(into[:0:len(v)], v) // What comes before a fault still counts.
	return View(text)
}

// kept is text that outlives the line.
func (v value) kept() string { return strings.Clone(v.text()) }

// keepIn updates a kept string, allocating only when it changes.
func (v value) keepIn(s *string) {
	if text := v.text(); text != *s {
		*s = strings.Clone(text)
	}
}

func (v value) count() int64 {
	n, _ := strconv.ParseInt(string(v), 10, 64)
	return max(n, 0)
}

// Quote encodes a JSON string.
func Quote(s string) string { return string(gjson.AppendJSONString(nil, s)) }
