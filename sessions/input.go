package sessions

import (
	"strings"

	"ccs/internal/rawjson"
)

// Input is a tool call's arguments. Every agent gives those as JSON, in a shape that each tool defines for itself.
type Input struct {
	json rawjson.Value
	// scratch is spare memory into which texts are decoded, to save an allocation for each.
	scratch []byte
}

// NewInput wraps JSON text. scratch is memory that Texts may write to, and can be nil.
func NewInput(json string, scratch []byte) Input {
	return Input{json: rawjson.Value(json), scratch: scratch}
}

// Size is the length of the JSON.
func (in Input) Size() int { return len(in.json) }

// Texts visits every string in the input, with the key that it is under.
func (in Input) Texts(visit func(key, text string)) {
	in.json.EachString(func(key string, v rawjson.Value) { visit(key, v.TextIn(&in.scratch)) })
}

// JSON returns the input with each string passed through change.
func (in Input) JSON(change func(key, text string) string) string {
	var mapped strings.Builder
	source := string(in.json)
	done := 0
	in.json.EachString(func(key string, v rawjson.Value) {
		start := rawjson.OffsetIn(source, v)
		mapped.WriteString(source[done:start])
		mapped.WriteString(rawjson.Quote(change(key, v.Text())))
		done = start + len(v)
	})
	return mapped.String() + source[done:]
}

// shortened keeps the first few top-level strings, each cut to limit bytes.
func (in Input) shortened(limit int) Input {
	const mostMembers = 4
	var members []string
	in.json.Members(func(key string, member rawjson.Value) {
		if member.IsString() && len(members) < mostMembers {
			value := member.Text()
			members = append(members, `"`+key+`":`+rawjson.Quote(value[:min(len(value), limit)]))
		}
	})
	return NewInput("{"+strings.Join(members, ",")+"}", nil)
}
