package gitdir

import (
	"encoding/binary"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// The kinds of value that a ref has in a reftable.
const (
	deletedRef = iota
	objectRef
	peeledRef
	symbolicRef
)

// tableRef is a ref in a reftable. Only a symbolic one has a target.
type tableRef struct {
	kind   uint64
	target string
}

// findInReftables looks a ref up in a git folder that keeps its refs in tables, as `git init --ref-format=reftable` makes it.
func findInReftables(gitDir, name string) (ref tableRef, exists bool) {
	folder := filepath.Join(gitDir, "reftable")
	oldestFirst := strings.Fields(readTrimmed(filepath.Join(folder, "tables.list")))
	for _, file := range slices.Backward(oldestFirst) {
		if ref, found := findInTable(filepath.Join(folder, filepath.Base(file)), name); found {
			return ref, ref.kind != deletedRef
		}
	}
	return tableRef{}, false
}

// findInTable reads the ref blocks at the start of a table, as far as where the name sorts. A damaged table has no refs.
func findInTable(path, name string) (ref tableRef, found bool) {
	const blockHeaderSize = 4
	if stat, err := os.Stat(path); err != nil || !stat.Mode().IsRegular() {
		return ref, false
	}
	file, err := os.Open(path)
	if err != nil {
		return ref, false
	}
	defer file.Close()
	var header [28]byte
	if _, err := file.ReadAt(header[:], 0); err != nil || string(header[:4]) != "REFT" {
		return ref, false
	}
	headerSize, hashSize := 24, 20
	if header[4] == 2 { // Version 2 names its hash function.
		headerSize = 28
		if string(header[24:]) == "s256" {
			hashSize = 32
		}
	}
	// The first block includes the file's header.
	for start, skip := 0, headerSize; ; skip = 0 {
		var blockHeader [blockHeaderSize]byte
		if _, err := file.ReadAt(blockHeader[:], int64(start+skip)); err != nil || blockHeader[0] != 'r' {
			return ref, false
		}
		// One more byte tells whether padding follows the block.
		block := make([]byte, uint24(blockHeader[1:])+1)
		if _, err := file.ReadAt(block, int64(start)); err != nil || len(block) <= skip+blockHeaderSize {
			return ref, false
		}
		length := len(block) - 1
		records := blockReader{rest: withoutRestarts(block[skip+blockHeaderSize : length]), hashSize: hashSize}
		ref, reached := records.seek(name)
		if reached {
			return ref, records.name == name
		}
		if block[length] == 0 {
			length = max(length, uint24(header[5:]))
		}
		start += length
	}
}

func uint24(data []byte) int { return int(data[0])<<16 | int(data[1])<<8 | int(data[2]) }

// withoutRestarts cuts off the list of offsets with which a block ends.
func withoutRestarts(block []byte) []byte {
	const countSize, offsetSize = 2, 3
	if len(block) < countSize {
		return nil
	}
	count := int(binary.BigEndian.Uint16(block[len(block)-countSize:]))
	return block[:max(0, len(block)-countSize-count*offsetSize)]
}

// blockReader reads the records of a ref block, which are sorted by name.
type blockReader struct {
	rest     []byte
	hashSize int
	// name is that of the last record. The next one starts with a part of it.
	name string
}

// seek reads up to the first record that does not sort before name, and reports whether there is one.
func (r *blockReader) seek(name string) (ref tableRef, reached bool) {
	for len(r.rest) > 0 {
		shared := min(r.number(), uint64(len(r.name)))
		lengthAndKind := r.number()
		r.name = r.name[:shared] + string(r.take(lengthAndKind>>3))
		r.number() // When the ref was last changed.
		ref = tableRef{kind: lengthAndKind & 7}
		switch ref.kind {
		case objectRef:
			r.take(uint64(r.hashSize))
		case peeledRef:
			r.take(uint64(2 * r.hashSize))
		case symbolicRef:
			ref.target = string(r.take(r.number()))
		}
		if r.name >= name {
			return ref, true
		}
	}
	return tableRef{}, false
}

func (r *blockReader) take(count uint64) []byte {
	taken := r.rest[:min(count, uint64(len(r.rest)))]
	r.rest = r.rest[len(taken):]
	return taken
}

// number reads git's own kind of varint, which is not that of encoding/binary.
func (r *blockReader) number() (value uint64) {
	for len(r.rest) > 0 {
		next := r.take(1)[0]
		value |= uint64(next & 0x7f)
		if next < 0x80 {
			break
		}
		value = (value + 1) << 7
	}
	return value
}
