package rawjson

import "iter"

// Reader passes over JSON once. At each value its user either skips it with Value, or goes into it with Members or Items.
// So what is nested is not scanned again for each level, as it is with the methods of Value.
type Reader struct {
	json string
	at   int
	// torn is set once the JSON has turned out to be cut off or malformed. Nothing is read after that.
	torn bool
}

// NewReader returns a reader at the value that json starts with.
func NewReader(json string) Reader { return Reader{json: json} }

// Offset is how far the reader has come.
func (r *Reader) Offset() int { return r.at }

// Since returns what was read after an Offset, or nothing if it is torn.
func (r *Reader) Since(offset int) Value {
	if r.torn {
		return ""
	}
	return Value(r.json[offset:r.at])
}

// Value skips the next value, and returns it.
func (r *Reader) Value() Value {
	start := r.at
	if r.peek() == '"' {
		r.at = stringEnd(r.json, start)
	} else {
		r.at = valueEnd(r.json, start)
		r.torn = r.torn || r.at == start
	}
	return Value(r.json[start:r.at])
}

// Get skips the next value, and returns its member with a key.
func (r *Reader) Get(wanted string) (found Value) {
	for key := range r.Members() {
		if v := r.Value(); key == wanted {
			found = v
		}
	}
	return found
}

// Members yields the keys of the next value, which are not unescaped. The loop's body must read the value of each.
// A value that is no object is skipped.
func (r *Reader) Members() iter.Seq[string] {
	return func(yield func(string) bool) {
		for more := r.enter('{', '}'); more; more = r.advance('}') {
			key := r.key()
			if r.torn || !yield(key) {
				return
			}
		}
	}
}

// Items yields the index of each element of the next value. The loop's body must read the element.
// A value that is no array is skipped.
func (r *Reader) Items() iter.Seq[int] {
	return func(yield func(int) bool) {
		index := 0
		for more := r.enter('[', ']'); more && yield(index); more = r.advance(']') {
			index++
		}
	}
}

// peek returns the next byte, or 0 at the end.
func (r *Reader) peek() byte {
	if r.at < len(r.json) {
		return r.json[r.at]
	}
	return 0
}

// skipPast moves past the next byte, and the white space after it.
func (r *Reader) skipPast() { r.at = SkipSpace(r.json, r.at+1) }

// enter goes into an object or an array, and reports whether there is anything in it.
func (r *Reader) enter(opening, closing byte) bool {
	if r.peek() != opening {
		r.Value()
		return false
	}
	r.skipPast()
	if r.peek() == closing {
		r.at++
		return false
	}
	return true
}

// advance moves from the end of a value to the next member or element, and reports whether there is one.
func (r *Reader) advance(closing byte) bool {
	r.at = SkipSpace(r.json, r.at)
	switch next := r.peek(); {
	case r.torn:
	case next == ',':
		r.skipPast()
		return true
	case next == closing:
		r.at++
	default:
		r.torn = true
	}
	return false
}

// key reads a member's key and its colon.
func (r *Reader) key() string {
	if r.peek() != '"' {
		r.torn = true
		return ""
	}
	start := r.at
	end := stringEnd(r.json, start)
	r.at = SkipSpace(r.json, end)
	if r.peek() != ':' {
		r.torn = true
		return ""
	}
	r.skipPast()
	return r.json[start+1 : end-1]
}

// wholeMember is Value for a member of an object. It returns nothing unless the object goes on or ends after the value.
func (r *Reader) wholeMember() Value {
	value := r.Value()
	r.at = SkipSpace(r.json, r.at)
	if next := r.peek(); next != ',' && next != '}' {
		return ""
	}
	return value
}
