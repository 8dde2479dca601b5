package archive

import (
	"slices"

	"ccs/sessions/claude"
)

// Two kinds of piece are in no pack.
const (
	// lineFeedPack stands for one line feed, which keeps a torn line apart from the next.
	lineFeedPack = ""
	// livePack stands for the live file. No stored manifest has such a piece.
	livePack = ":live"
)

// Piece is a stretch of a file, and where it is in a pack's unpacked bytes.
type Piece struct {
	Pack   string `json:"pack"`
	Offset int64  `json:"offset"`
	Size   int64  `json:"size"`
	// MovesApplied counts the moves that were made before it was saved.
	MovesApplied int `json:"moves,omitempty"`
}

// Pieces make up one version of a file.
type Pieces []Piece

// Size is the length of the whole.
func (p Pieces) Size() (size int64) {
	for _, piece := range p {
		size += piece.Size
	}
	return size
}

func (p Pieces) usesPack(pack string) bool {
	return slices.ContainsFunc(p, func(piece Piece) bool { return piece.Pack == pack })
}

// plus returns the pieces with more at their end, and joins those that are neighbours in a pack. It can change p.
func (p Pieces) plus(more ...Piece) Pieces {
	for _, piece := range more {
		last := len(p) - 1
		switch {
		case piece.Size == 0:
		case last >= 0 && p[last].isFollowedBy(piece):
			p[last].Size += piece.Size
		default:
			p = append(p, piece)
		}
	}
	return p
}

func (p Piece) isFollowedBy(next Piece) bool {
	return p.Pack == next.Pack && p.Pack != lineFeedPack && p.MovesApplied == next.MovesApplied && p.Offset+p.Size == next.Offset
}

// cut returns the pieces for the bytes from one offset of the whole up to another.
func (p Pieces) cut(from, to int64) (part Pieces) {
	var start int64
	for _, piece := range p {
		end := start + piece.Size
		if start >= to {
			break
		}
		if end > from {
			piece.Offset += max(from-start, 0)
			piece.Size = min(end, to) - max(start, from)
			part = append(part, piece)
		}
		start = end
	}
	return part
}

// startsWith reports whether the other pieces are, as stored, the start of these.
func (p Pieces) startsWith(other Pieces) bool {
	return slices.EqualFunc(p.cut(0, other.Size()), other, func(a, b Piece) bool {
		return a.Pack == b.Pack && a.Offset == b.Offset && a.Size == b.Size
	})
}

// sameAs reports whether two versions are the same stretches of the same packs.
func (p Pieces) sameAs(other Pieces) bool { return p.Size() == other.Size() && p.startsWith(other) }

// mergedPieces turns a merge of two copies into pieces. Every line is ended, except perhaps the newer copy's last.
func mergedPieces(merged claude.Merged, older, newer Pieces) (pieces Pieces) {
	for i, stretch := range merged.Stretches {
		source := older
		if stretch.FromNewer {
			source = newer
		}
		pieces = pieces.plus(source.cut(stretch.From, stretch.To)...)
		mayGoOn := stretch.FromNewer && i == len(merged.Stretches)-1
		if stretch.Unterminated && !mayGoOn {
			pieces = pieces.withLineFeed()
		}
	}
	return pieces
}

func (p Pieces) withLineFeed() Pieces {
	if len(p) == 0 {
		return p
	}
	return p.plus(Piece{Pack: lineFeedPack, Size: 1, MovesApplied: p[len(p)-1].MovesApplied})
}
