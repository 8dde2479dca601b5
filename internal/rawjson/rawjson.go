// Package rawjson reads JSON values where they stand in a line, without decoding the rest of it.
package rawjson

import (
	"strconv"
	"strings"
	"unsafe"

	"ccs/internal/heap"
	"ccs/internal/text"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"
)

func init() {
	gjson.SetEscapeHTML(false) // The client writes <, > and & as they are.
}

// Value is a JSON value as it stands in a line. The empty value is an absent one.
type Value string

// Members visits the members of an object, and nothing of any other value. Keys are not unescaped.
func (v Value) Members(visit func(key string, v Value)) { Members(string(v), visit) }

// Items visits the elements of an array.
func (v Value) Items(visit func(v Value)) {
	if !v.IsArray() {
		return
	}
	reader := NewReader(string(v))
	for range reader.Items() {
		if item := reader.Value(); item != "" {
			visit(item)
		}
	}
}

// Get follows a path of keys, separated by dots.
func (v Value) Get(path string) (found Value) {
	if !v.IsObject() {
		return ""
	}
	first, rest, nested := strings.Cut(path, ".")
	reader := NewReader(string(v))
	for key := range reader.Members() {
		if key == first {
			found = reader.wholeMember()
			break
		}
		reader.Value()
	}
	if nested {
		return found.Get(rest)
	}
	return found
}

// IsString reports whether the value is a string.
func (v Value) IsString() bool { return len(v) >= 2 && v[0] == '"' }

// IsArray reports whether the value is an array.
func (v Value) IsArray() bool { return v != "" && v[0] == '[' }

// IsObject reports whether the value is an object.
func (v Value) IsObject() bool { return v != "" && v[0] == '{' }

// Text decodes a string, and is empty for any other value. It may share the line's memory.
func (v Value) Text() string { return v.TextIn(new([]byte)) }

// TextIn is Text without an allocation. If the string has escapes and fits in the spare capacity of scratch,
// it is decoded there, and scratch is advanced past it.
func (v Value) TextIn(scratch *[]byte) string {
	if !v.IsString() {
		return ""
	}
	if strings.IndexByte(string(v), '\\') < 0 {
		return string(v[1 : len(v)-1])
	}
	into := *scratch
	if cap(into) < len(v) {
		into = heap.Bytes(len(v))
	} else {
		*scratch = into[len(v):len(v)]
	}
	decoded, _ := jsontext.AppendUnquote(into[:0:len(v)], v) // The text before a bad escape is still of use.
	return text.View(decoded)
}

// TextCopy is a copy of Text, which stays valid after the line's memory is reused.
func (v Value) TextCopy() string { return strings.Clone(v.Text()) }

// CopyTo stores a copy of Text in target. It allocates only if target has another text.
func (v Value) CopyTo(target *string) {
	if decoded := v.Text(); decoded != *target {
		*target = strings.Clone(decoded)
	}
}

// Count reads a whole number. It is 0 for a negative number, and for any other value.
func (v Value) Count() int64 {
	if v == "" { // ParseInt would allocate an error.
		return 0
	}
	n, _ := strconv.ParseInt(string(v), 10, 64)
	return max(n, 0)
}

// Quote encodes a JSON string.
func Quote(s string) string { return string(gjson.AppendJSONString(nil, s)) }

// EachString visits every string in and below a value, with the key that it is under.
func (v Value) EachString(visit func(key string, v Value)) { v.eachString("", 0, visit) }

func (v Value) eachString(key string, depth int, visit func(key string, v Value)) {
	const deepest = 64 // Each level scans its text again, so unlimited nesting would take quadratic time.
	switch {
	case v.IsString():
		visit(key, v)
	case depth < deepest:
		v.Members(func(key string, member Value) { member.eachString(key, depth+1, visit) })
		v.Items(func(item Value) { item.eachString(key, depth+1, visit) })
	}
}

// OffsetIn says where part starts in line. part must be a substring that shares the line's memory.
func OffsetIn(line string, part Value) int {
	lineStart := uintptr(unsafe.Pointer(unsafe.StringData(line)))
	partStart := uintptr(unsafe.Pointer(unsafe.StringData(string(part))))
	return int(partStart - lineStart)
}
