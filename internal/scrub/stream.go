package scrub

import (
	"bytes"
	"errors"
	"io"
	"sync"
)

const chunkSize = 1 << 20

// A scrub reads every file and pack. Fresh memory for each would have it spend most of its time collecting garbage.
var chunkBuffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// Copy copies r to w with a marker over each match, and returns their number. With io.Discard it only counts.
func (m *Matcher) Copy(w io.Writer, r io.Reader) (count int, err error) {
	err = m.scan(w, r, func(int64, int) { count++ })
	return count, err
}

// Scan visits the offset and the size of each match in r, in order. If reading fails, it has still searched all before that.
func (m *Matcher) Scan(r io.Reader, visit func(offset int64, size int)) error {
	return m.scan(io.Discard, r, visit)
}

func (m *Matcher) scan(w io.Writer, r io.Reader, visit func(offset int64, size int)) error {
	if m == nil {
		_, err := io.Copy(w, r)
		return err
	}
	buffer := chunkBuffers.Get().(*bytes.Buffer)
	defer chunkBuffers.Put(buffer)
	buffer.Reset()
	var offset int64
	for {
		_, readErr := io.CopyN(buffer, r, int64(chunkSize+2*m.Reach()))
		data := buffer.Bytes()
		// The end of a chunk is held back, because a match may go on in the next.
		done := len(data)
		if readErr == nil {
			done = cutOutsideEscapes(data, len(data)-m.Reach())
		}
		for _, span := range m.Find(data) {
			if span.Start >= done {
				break
			}
			done = max(done, span.End)
			copy(data[span.Start:], Marker(span.End-span.Start))
			visit(offset+int64(span.Start), span.End-span.Start)
		}
		if _, err := w.Write(buffer.Next(done)); err != nil {
			return err
		}
		offset += int64(done)
		if errors.Is(readErr, io.EOF) {
			return nil
		}
		if readErr != nil {
			return readErr
		}
	}
}

// cutOutsideEscapes returns an offset at or before limit that no backslash stands shortly before, if there is one nearby.
func cutOutsideEscapes(data []byte, limit int) int {
	for cut := limit; cut > limit/2; {
		at := bytes.IndexByte(data[cut-unicodeEscapeSize:cut], '\\')
		if at < 0 {
			return cut
		}
		cut -= unicodeEscapeSize - at
	}
	// There are only escapes, so the start of one has to do.
	escape, _ := nextEscape(data, 0)
	for escape.End < limit {
		escape, _ = nextEscape(data, escape.End)
	}
	return min(escape.Start, limit)
}
