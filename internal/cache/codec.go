package cache

import (
	"encoding/binary"
	"hash/crc32"
	"sync"
)

// Codec turns a cached value into bytes, or back. One function, by convention named encodeOrDecode, lists the value's
// fields and serves both directions. Every start decodes a row per session, and reflection would cost more
// than the rest of a listing. Test each such function with cachetest.RoundTrip, which notices a forgotten field.
//
// An encoded value is the length of its strings, the strings, the numbers, and a checksum.
// The strings lie together so that all decoded ones can share one allocation.
type Codec struct {
	decoding bool
	numbers  []byte
	// encodedText collects the strings while encoding.
	encodedText []byte

	// While decoding, position is the next byte of numbers, and unreadText has the strings still to come.
	position   int
	unreadText string
	failed     bool
}

var encoders = sync.Pool{New: func() any { return new(Codec) }}

// Encode returns the bytes of the value that encodeOrDecode lists.
func Encode(encodeOrDecode func(*Codec)) []byte {
	c := encoders.Get().(*Codec)
	defer encoders.Put(c)
	c.numbers = c.numbers[:0]
	c.encodedText = c.encodedText[:0]
	encodeOrDecode(c)

	encoded := make([]byte, 0, binary.MaxVarintLen64+len(c.encodedText)+len(c.numbers)+crc32.Size)
	encoded = binary.AppendUvarint(encoded, uint64(len(c.encodedText)))
	encoded = append(encoded, c.encodedText...)
	encoded = append(encoded, c.numbers...)
	// SQLite does not notice damage inside a value, so each has its own checksum.
	return binary.LittleEndian.AppendUint32(encoded, crc32.ChecksumIEEE(encoded))
}

// Decode fills in the value that encodeOrDecode lists. It returns ErrDamaged for bytes that Encode did not make of such a value.
func Decode(encoded []byte, encodeOrDecode func(*Codec)) error {
	end := len(encoded) - crc32.Size
	if end < 0 || crc32.ChecksumIEEE(encoded[:end]) != binary.LittleEndian.Uint32(encoded[end:]) {
		return ErrDamaged
	}
	c := Codec{numbers: encoded[:end], decoding: true}
	textLength := c.decodeLength(end - 1)
	textEnd := c.position + textLength
	if textEnd > end {
		return ErrDamaged
	}
	c.unreadText = string(encoded[c.position:textEnd])
	c.position = textEnd
	encodeOrDecode(&c)
	if c.failed || c.position != end {
		return ErrDamaged
	}
	return nil
}

// Varint handles a number that is usually small.
func Varint[T ~int | ~int64 | ~uint8 | ~uint32 | ~uint64](c *Codec, n *T) {
	if !c.decoding {
		c.numbers = binary.AppendUvarint(c.numbers, uint64(*n))
		return
	}
	if c.position < len(c.numbers) && c.numbers[c.position] < 0x80 { // Most numbers take one byte.
		*n = T(c.numbers[c.position])
		c.position++
		return
	}
	value, size := binary.Uvarint(c.numbers[c.position:])
	if size <= 0 {
		c.failed = true
		return
	}
	*n = T(value)
	c.position += size
}

// Fixed handles a number that uses all of its eight bytes, such as a hash or a time.
func Fixed[T ~int64 | ~uint64](c *Codec, n *T) {
	const size = 8
	switch {
	case !c.decoding:
		c.numbers = binary.LittleEndian.AppendUint64(c.numbers, uint64(*n))
	case len(c.numbers)-c.position < size:
		c.failed = true
	default:
		*n = T(binary.LittleEndian.Uint64(c.numbers[c.position:]))
		c.position += size
	}
}

// Varints is Varint for several numbers.
func (c *Codec) Varints(numbers ...*int64) {
	for _, n := range numbers {
		Varint(c, n)
	}
}

// Flags handles several booleans as the bits of one number.
func (c *Codec) Flags(flags ...*bool) {
	var bits int
	for i, flag := range flags {
		if *flag {
			bits |= 1 << i
		}
	}
	Varint(c, &bits)
	if c.decoding {
		for i, flag := range flags {
			*flag = bits&(1<<i) != 0
		}
	}
}

// decodeLength decodes a length, and fails on one above limit, so that damage cannot cause a huge allocation.
func (c *Codec) decodeLength(limit int) int {
	var length int
	Varint(c, &length)
	if length < 0 || length > limit {
		c.failed = true
		return 0
	}
	return length
}

// Strings handles strings. The decoder only writes to them: reading a fresh memory page first costs a second page fault.
func (c *Codec) Strings(texts ...*string) {
	for _, text := range texts {
		if c.decoding {
			length := c.decodeLength(len(c.unreadText))
			*text = c.unreadText[:length]
			c.unreadText = c.unreadText[length:]
		} else {
			c.numbers = binary.AppendUvarint(c.numbers, uint64(len(*text)))
			c.encodedText = append(c.encodedText, *text...)
		}
	}
}

// itemCount handles how many items follow. Each takes at least a byte.
func (c *Codec) itemCount(count int) int {
	if c.decoding {
		return c.decodeLength(len(c.numbers) - c.position)
	}
	Varint(c, &count)
	return count
}

// List handles a slice, with encodeOrDecodeItem for each item.
func List[T any](c *Codec, items *[]T, encodeOrDecodeItem func(*T)) {
	count := c.itemCount(len(*items))
	if c.decoding && count > 0 {
		*items = make([]T, count)
	}
	for i := range *items {
		encodeOrDecodeItem(&(*items)[i])
	}
}

// StringList handles a slice of strings.
func (c *Codec) StringList(items *[]string) { List(c, items, func(s *string) { c.Strings(s) }) }

// Map handles a map, with encodeOrDecodeValue for each value.
func Map[T any](c *Codec, items *map[string]T, encodeOrDecodeValue func(*T)) {
	count := c.itemCount(len(*items))
	var key string
	var value, zero T
	if !c.decoding {
		for key, value = range *items {
			c.Strings(&key)
			encodeOrDecodeValue(&value)
		}
		return
	}
	*items = make(map[string]T, count)
	for range count {
		value = zero
		c.Strings(&key)
		encodeOrDecodeValue(&value)
		(*items)[key] = value
	}
}

// Pointer handles a pointer that may be nil, with encodeOrDecodeValue for what it points at.
func Pointer[T any](c *Codec, pointer **T, encodeOrDecodeValue func(*T)) {
	present := *pointer != nil
	c.Flags(&present)
	if !present {
		return
	}
	if c.decoding {
		*pointer = new(T)
	}
	encodeOrDecodeValue(*pointer)
}
