package catalog

import (
	"encoding/binary"
	"hash/crc32"
	"sync"
)

// codec turns a cached value into bytes or back, by one description that serves both ways.
// Every start decodes a row per session, and reflection would cost more than the rest of a listing.
type codec struct {
	// data holds the numbers. The strings are kept apart, so that decoded ones share one copy of only those.
	data, written []byte
	text          string
	at            int
	decoding      bool
	failed        bool
}

var encoders = sync.Pool{New: func() any { return new(codec) }}

func encode(describe func(*codec)) []byte {
	c := encoders.Get().(*codec)
	defer encoders.Put(c)
	c.data, c.written = c.data[:0], c.written[:0]
	describe(c)
	encoded := make([]byte, 0, binary.MaxVarintLen64+len(c.written)+len(c.data)+crc32.Size)
	return seal(append(append(binary.AppendUvarint(encoded, uint64(len(c.written))), c.written...), c.data...))
}

func decode(sealed []byte, describe func(*codec)) error {
	data, err := unseal(sealed)
	if err != nil {
		return err
	}
	c := codec{data: data, decoding: true}
	textLength := c.length(len(data) - 1)
	if c.at+textLength > len(data) {
		return errDamaged
	}
	c.text, c.at = string(data[c.at:c.at+textLength]), c.at+textLength
	if describe(&c); c.failed || c.at != len(data) {
		return errDamaged
	}
	return nil
}

// seal adds a checksum, since SQLite does not notice damage inside a value.
func seal(data []byte) []byte {
	return binary.LittleEndian.AppendUint32(data, crc32.ChecksumIEEE(data))
}

func unseal(sealed []byte) ([]byte, error) {
	end := len(sealed) - crc32.Size
	if end < 0 || crc32.ChecksumIEEE(sealed[:end]) != binary.LittleEndian.Uint32(sealed[end:]) {
		return nil, errDamaged
	}
	return sealed[:end], nil
}

// count codes a number that is usually small.
func count[T ~int | ~int64 | ~uint8 | ~uint32](c *codec, n *T) {
	if !c.decoding {
		c.data = binary.AppendUvarint(c.data, uint64(*n))
		return
	}
	value, size := binary.Uvarint(c.data[c.at:])
	c.failed = c.failed || size <= 0
	*n, c.at = T(value), c.at+max(size, 0)
}

// wide codes a hash or a time.
func wide[T ~int64 | ~uint64](c *codec, n *T) {
	switch {
	case !c.decoding:
		c.data = binary.LittleEndian.AppendUint64(c.data, uint64(*n))
	case len(c.data)-c.at < 8:
		c.failed = true
	default:
		*n, c.at = T(binary.LittleEndian.Uint64(c.data[c.at:])), c.at+8
	}
}

func (c *codec) counts(numbers ...*int64) {
	for _, n := range numbers {
		count(c, n)
	}
}

func (c *codec) flags(flags ...*bool) {
	var bits int
	for i, flag := range flags {
		if *flag {
			bits |= 1 << i
		}
	}
	if count(c, &bits); c.decoding {
		for i, flag := range flags {
			*flag = bits&(1<<i) != 0
		}
	}
}

// length decodes a length, and fails on one that there is no room for.
func (c *codec) length(room int) (n int) {
	if count(c, &n); n < 0 || n > room {
		c.failed = true
		return 0
	}
	return n
}

// strings does not read a string that it decodes: reading a fresh page before writing it costs a second fault.
func (c *codec) strings(texts ...*string) {
	for _, text := range texts {
		if c.decoding {
			n := c.length(len(c.text))
			*text, c.text = c.text[:n], c.text[n:]
		} else {
			c.data, c.written = binary.AppendUvarint(c.data, uint64(len(*text))), append(c.written, *text...)
		}
	}
}

func list[T any](c *codec, items *[]T, each func(*T)) {
	if !c.decoding {
		c.data = binary.AppendUvarint(c.data, uint64(len(*items)))
	} else if n := c.length(len(c.data) - c.at); n > 0 {
		*items = make([]T, n)
	}
	for i := range *items {
		each(&(*items)[i])
	}
}

func (c *codec) stringList(items *[]string) { list(c, items, func(s *string) { c.strings(s) }) }
