package rawjson

import (
	"strings"
)

// Members visits the top-level members of the object that json starts with. It returns the
// object's length, or 0 if the object is torn. gjson cannot tell a torn record from a whole one,
// and is a third as fast at skipping the long strings that most of a transcript is.
func Members(json string, visit func(key string, v Value)) int { return membersUpTo(json, "", visit) }

// membersUpTo is Members, but stops after the member whose key is last, unless that is empty.
func membersUpTo(json, last string, visit func(key string, v Value)) int {
	if json == "" || json[0] != '{' {
		return 0
	}
	i := SkipSpace(json, 1)
	if i < len(json) && json[i] == '}' {
		return i + 1
	}
	for i < len(json) && json[i] == '"' {
		keyEnd := stringEnd(json, i)
		colon := SkipSpace(json, keyEnd)
		if colon >= len(json) || json[colon] != ':' {
			return 0
		}
		start := SkipSpace(json, colon+1)
		end := valueEnd(json, start)
		next := SkipSpace(json, end)
		isWhole := end > start && next < len(json) && (json[next] == ',' || json[next] == '}')
		if !isWhole {
			return 0
		}
		key := json[i+1 : keyEnd-1]
		visit(key, Value(json[start:end]))
		if json[next] == '}' || last != "" && key == last {
			return next + 1
		}
		i = SkipSpace(json, next+1)
	}
	return 0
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
	for i++; ; i++ {
		quote := strings.IndexByte(json[i:], '"')
		if quote < 0 {
			return len(json)
		}
		i += quote
		escaped := false
		for j := i - 1; json[j] == '\\'; j-- {
			escaped = !escaped
		}
		if !escaped {
			return i + 1
		}
	}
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
