package search

import (
	"ccs/internal/cache"
	"ccs/sessions"
)

const (
	// A larger chunk repeats fewer words in the index, and takes longer to find a snippet in.
	chunkBytes = 384 << 10
	// Small spans share a chunk up to this size.
	largestSharedChunk = chunkBytes * 3 / 2
)

// chunk is the unit of the index: a hit in it is found again by reading only its spans.
type chunk []span

func (ch *chunk) encodeOrDecode(c *cache.Codec) {
	cache.List(c, (*[]span)(ch), func(s *span) {
		c.Strings(&s.name)
		c.Varints(&s.from, &s.to)
	})
}

func (ch chunk) bytes() (total int64) {
	for _, sp := range ch {
		total += sp.to - sp.from
	}
	return total
}

// spansOf returns the part of the chunk that one of its rows is of.
func (ch chunk) spansOf(row rowID) []span {
	if row.line() == wholeChunk {
		return ch
	}
	return []span{{name: transcriptName, from: ch[0].from + row.line() - 1, to: oneLine}}
}

// appendSpan puts a span of a session in the last chunk if it fits, and otherwise in new ones.
func appendSpan(chunks []chunk, s *sessions.Session, sp span) []chunk {
	size := sp.to - sp.from
	if size <= 0 {
		return chunks
	}
	if last := len(chunks) - 1; last >= 0 && chunks[last].bytes()+size <= largestSharedChunk {
		chunks[last] = append(chunks[last], sp)
		return chunks
	}
	for _, part := range splitSpan(s, sp) {
		chunks = append(chunks, chunk{part})
	}
	return chunks
}

// splitSpan cuts a span, at the ends of lines, into about equal parts of about chunkBytes at most.
func splitSpan(s *sessions.Session, sp span) (parts []span) {
	size := sp.to - sp.from
	if size <= chunkBytes {
		return []span{sp}
	}
	f, err := s.OpenFile(sp.name)
	if err != nil {
		return []span{sp}
	}
	defer f.Close()
	partSize := size / ((size + chunkBytes - 1) / chunkBytes)
	for target := sp.from + partSize; target < sp.to-partSize/2; target += partSize {
		earliest := target - partSize
		cut, _ := sessions.LineStart(f, earliest, target) // After an error there is no cut here.
		if cut > earliest && cut > sp.from {
			parts = append(parts, span{name: sp.name, from: sp.from, to: cut})
			sp.from = cut
		}
	}
	return append(parts, sp)
}
