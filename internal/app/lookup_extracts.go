package app

import (
	"context"
	"iter"
	"strings"

	"ccs/internal/redact"
	"ccs/internal/text"
	"ccs/sessions"
)

// extracts visits messages, from the one that holds a position. Each is masked before anything cuts it, and outlives the visit.
// Of a message of megabytes it gives only a part, which has room for any answer that starts at the position.
func (r *pageReader) extracts(ctx context.Context, f sessions.Transcript, from Position, visit func(Extract) error) error {
	return r.messagesFrom(ctx, f, from, func(m sessions.Message, position Position) error {
		skip := 0
		if !from.isInEarlierMessageThan(position) {
			skip = from.Skip
		}
		extract := Extract{
			Kind: m.Kind, Name: maskedLine(r.masker, m.Name, longestName),
			Failed: m.Failed, FromSubagent: m.FromSubagent, Position: position,
		}
		var kept strings.Builder
		for piece := range r.maskedPieces(m) {
			end := extract.Position.Skip + kept.Len()
			if end <= skip && kept.Len() > redact.PieceBytes/2 {
				extract.Position.Skip = end
				kept.Reset()
			}
			if end-skip > redact.PieceBytes/2 {
				extract.Remaining += len(piece)
			} else {
				kept.WriteString(piece)
			}
		}
		extract.Text = kept.String()
		return visit(extract)
	})
}

// messagesFrom visits messages with their positions, from the one that holds a position.
func (r *pageReader) messagesFrom(
	ctx context.Context, f sessions.Transcript, from Position, visit func(sessions.Message, Position) error,
) error {
	position := Position{File: r.conversation.File, Offset: -1}
	return f.Messages(from.Offset, f.Size(), sessions.ReadOptions{}, func(m sessions.Message) error {
		if err := ctx.Err(); err != nil {
			return err
		}
		position.Message++
		if m.Offset != position.Offset {
			position = Position{File: r.conversation.File, Offset: m.Offset}
		}
		if position.isInEarlierMessageThan(from) {
			return nil
		}
		return visit(m, position)
	})
}

// maskedPieces yields a message's masked text. A tool call has a line for each text of its input.
func (r *pageReader) maskedPieces(m sessions.Message) iter.Seq[string] {
	return func(yield func(string) bool) {
		goesOn := true
		emit := func(lead, key, content string) {
			for piece := range redact.Pieces(content) {
				goesOn = goesOn && yield(lead+r.masker.MaskValue(key, text.Printable(piece)))
				lead = ""
			}
			goesOn = goesOn && (lead == "" || yield(lead))
		}
		switch m.Kind {
		case sessions.Image:
		case sessions.ToolCall:
			separator := ""
			m.Call.Input.Texts(func(key, value string) {
				emit(separator+masked(r.masker, key)+": ", key, value)
				separator = "\n"
			})
		default:
			emit("", "", r.conversation.Output(m))
		}
	}
}
