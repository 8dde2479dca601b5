package app

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"ccs/internal/redact"
	"ccs/internal/search"
	"ccs/sessions"
)

// ErrUnknownPosition says that a text is no position, or that the session has no such position.
var ErrUnknownPosition = errors.New("the session has no such position")

// Position is where to read a session from. It may be inside a message.
type Position struct {
	// File is a subagent's transcript, or empty for the session's own. Offset is the start of a line in it.
	File   string
	Offset int64
	// Message counts the messages of that line from 0, and Skip the bytes of that message's masked text.
	Message, Skip int
}

// String is the form that ParsePosition reads.
func (p Position) String() string {
	numbers := fmt.Sprintf("%d.%d.%d", p.Offset, p.Message, p.Skip)
	if p.File == "" {
		return numbers
	}
	return numbers + "@" + p.File
}

// ParsePosition is the reverse of Position.String.
func ParsePosition(written string) (Position, error) {
	numbers, file, _ := strings.Cut(written, "@")
	position := Position{File: file}
	_, err := fmt.Sscanf(numbers, "%d.%d.%d", &position.Offset, &position.Message, &position.Skip)
	if err != nil || position.String() != written || strings.Contains(numbers, "-") {
		return Position{}, ErrUnknownPosition
	}
	return position, nil
}

func (p Position) isInEarlierMessageThan(other Position) bool {
	return p.Offset < other.Offset || p.Offset == other.Offset && p.Message < other.Message
}

// positionOf finds a snippet in its conversation, down to its position in a long message. It returns nil if it is in none.
func positionOf(ctx context.Context, s *sessions.Session, snippet search.Snippet, masker *redact.Masker) *Position {
	if !snippet.Readable() && !snippet.InSavedOutput() {
		return nil
	}
	place := PlaceOf(s, snippet, nil).Resolve(ctx)
	if place.isUncited {
		return nil
	}
	conversation := place.Conversation
	position := Position{File: conversation.File, Offset: place.Offset}
	// Only a pattern that comes before the one that has matched is still worth trying.
	patterns := snippetPatterns(snippet)
	// If the line cannot be read now, its start is still the best position.
	_ = conversation.read(func(f sessions.Transcript) error {
		reader := pageReader{conversation: conversation, masker: masker}
		return reader.messagesFrom(ctx, f, position, func(m sessions.Message, at Position) error {
			if at.Offset != place.Offset {
				return sessions.ErrStop
			}
			for piece := range reader.maskedPieces(m) {
				if rank, start := firstMatch(patterns, piece); rank >= 0 {
					patterns = patterns[:rank]
					position = at
					position.Skip += start
				}
				at.Skip += len(piece)
			}
			return nil
		})
	})
	return &position
}

// firstMatch returns the index of the first pattern that matches, or -1, and where it does.
func firstMatch(patterns []*regexp.Regexp, content string) (rank, start int) {
	for i, pattern := range patterns {
		if found := pattern.FindStringIndex(content); found != nil {
			return i, found[0]
		}
	}
	return -1, 0
}

// snippetPatterns finds a snippet in the text that it was cut from: the whole of it or, if masking changed that, a match in it.
func snippetPatterns(snippet search.Snippet) (patterns []*regexp.Regexp) {
	parts := []string{strings.Trim(snippet.Text, "…")}
	for _, match := range snippet.Matches {
		parts = append(parts, snippet.Text[match[0]:match[1]])
	}
	for _, part := range parts {
		words := strings.Fields(regexp.QuoteMeta(part))
		if pattern, err := regexp.Compile(strings.Join(words, `\s+`)); err == nil {
			patterns = append(patterns, pattern)
		}
	}
	return patterns
}
