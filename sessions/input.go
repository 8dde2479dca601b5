package sessions

import (
	"strconv"
	"strings"

	"ccs/internal/rawjson"
)

// Input is a tool call's arguments. Every agent gives those as JSON, in a shape that each tool defines for itself.
type Input struct {
	json rawjson.Value
	// scratch is spare memory into which texts are decoded, to save an allocation for each.
	scratch []byte
	// long has, by their offsets, the long texts that were decoded, so that each takes its memory once. It is nil for a short input.
	long map[int]string
}

const longInput = 1 << 20

// NewInput wraps JSON text. scratch is memory that Texts may write to, and can be nil.
func NewInput(json string, scratch []byte) Input {
	in := Input{json: rawjson.Value(json), scratch: scratch}
	if len(json) > longInput {
		in.long = map[int]string{}
	}
	return in
}

// Decode gives the text of a string that lies in the input.
func (in *Input) Decode(v rawjson.Value) string {
	if len(v) <= longInput {
		return v.TextIn(&in.scratch)
	}
	offset := rawjson.OffsetIn(string(in.json), v)
	if _, isDecoded := in.long[offset]; !isDecoded {
		in.long[offset] = v.Text()
	}
	return in.long[offset]
}

// Size is the length of the JSON.
func (in Input) Size() int { return len(in.json) }

// Texts visits every string in the input, with the key that it is under.
func (in Input) Texts(visit func(key, text string)) {
	in.json.EachString(func(key string, v rawjson.Value) { visit(key, in.Decode(v)) })
}

// JSON returns the input with each string passed through change.
func (in Input) JSON(change func(key, text string) string) string {
	var mapped strings.Builder
	source := string(in.json)
	done := 0
	in.json.EachString(func(key string, v rawjson.Value) {
		start := rawjson.OffsetIn(source, v)
		mapped.WriteString(source[done:start])
		mapped.WriteString(rawjson.Quote(change(key, in.Decode(v))))
		done = start + len(v)
	})
	return mapped.String() + source[done:]
}

// InputField is one value of an input, however deep in it.
type InputField struct {
	// Name is the way to it, such as todos[0].status, and Key the last key on that way.
	Name, Key string
	// Value is a text or, without IsText, JSON: a number, a boolean, null, or an empty list or object.
	Value  string
	IsText bool
}

// Fields visits every value in the input.
func (in Input) Fields(visit func(InputField)) { in.fieldsIn(in.json, InputField{}, 0, visit) }

func (in *Input) fieldsIn(v rawjson.Value, field InputField, depth int, visit func(InputField)) {
	const deepest = 64 // Each level scans its text again, so unlimited nesting would take quadratic time.
	if v.IsString() {
		field.Value = in.Decode(v)
		field.IsText = true
		visit(field)
		return
	}
	count := 0
	if depth < deepest {
		v.Members(func(key string, member rawjson.Value) {
			inner := InputField{Name: key, Key: key}
			if field.Name != "" {
				inner.Name = field.Name + "." + key
			}
			in.fieldsIn(member, inner, depth+1, visit)
			count++
		})
		v.Items(func(item rawjson.Value) {
			in.fieldsIn(item, InputField{Name: field.Name + "[" + strconv.Itoa(count) + "]", Key: field.Key}, depth+1, visit)
			count++
		})
	}
	if count == 0 && depth > 0 {
		field.Value = string(v)
		visit(field)
	}
}

// shortened is a flat input of about limit bytes. It has the first fields, with the start of each long text.
func (in Input) shortened(limit int) Input {
	var members []string
	room := limit
	in.Fields(func(field InputField) {
		if room <= 0 {
			return
		}
		value := field.Value
		if len(value) > limit/4 {
			value = clippedCopy(value, limit/4) + "…"
		}
		if field.IsText || value != field.Value {
			value = rawjson.Quote(value)
		}
		members = append(members, `"`+field.Name+`":`+value)
		room -= len(field.Name) + len(value)
	})
	return NewInput("{"+strings.Join(members, ",")+"}", nil)
}
