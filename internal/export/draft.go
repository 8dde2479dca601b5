package export

import (
	"bytes"
	"io"
	"slices"
	"sync"
)

// A draft is held in chunks, so that it is never copied as it grows.
const chunkSize, mostHeld = 64 << 10, 16 << 20

var chunks = sync.Pool{New: func() any { return new([chunkSize]byte) }}

// draft holds an export back until all its secrets are known.
type draft struct {
	chunks [][]byte
	// tooLong is set once the draft has been dropped. What is written to it from then on is dropped too.
	tooLong bool
}

func (d *draft) Write(data []byte) (int, error) { return appendTo(d, data), nil }

func (d *draft) WriteString(data string) (int, error) { return appendTo(d, data), nil }

func appendTo[T string | []byte](d *draft, data T) int {
	if len(d.chunks)*chunkSize+len(data) > mostHeld {
		d.release()
		d.tooLong = true
	}
	for rest := data; len(rest) > 0 && !d.tooLong; {
		if len(d.chunks) == 0 || len(d.chunks[len(d.chunks)-1]) == chunkSize {
			d.chunks = append(d.chunks, chunks.Get().(*[chunkSize]byte)[:0])
		}
		last := &d.chunks[len(d.chunks)-1]
		fitting := min(len(rest), chunkSize-len(*last))
		*last = append(*last, rest[:fitting]...)
		rest = rest[fitting:]
	}
	return len(data)
}

// isFreeOf reports whether the draft is whole, and is sure to hold none of some texts.
func (d *draft) isFreeOf(texts []string) bool {
	// With more texts than this, it is quicker to make the export again than to look for each.
	const mostTexts = 50
	return !d.tooLong && len(texts) <= mostTexts && !slices.ContainsFunc(texts, d.contains)
}

func (d *draft) contains(text string) bool {
	wanted := []byte(text)
	var before []byte
	for _, chunk := range d.chunks {
		seam := slices.Concat(before[max(0, len(before)-len(wanted)):], chunk[:min(len(chunk), len(wanted))])
		if bytes.Contains(chunk, wanted) || bytes.Contains(seam, wanted) {
			return true
		}
		before = chunk
	}
	return false
}

func (d *draft) writeTo(w io.Writer) error {
	for _, chunk := range d.chunks {
		if _, err := w.Write(chunk); err != nil {
			return err
		}
	}
	return nil
}

func (d *draft) release() {
	for _, chunk := range d.chunks {
		chunks.Put((*[chunkSize]byte)(chunk[:chunkSize]))
	}
	d.chunks = nil
}
