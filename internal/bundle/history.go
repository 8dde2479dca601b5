package bundle

import (
	"context"
	"io"
	"time"

	"ccs/internal/disk"
	"ccs/mover"
	"ccs/sessions"
	"ccs/sessions/claude"
)

// History is what a bundle takes of the prompt history, for the sessions with these ids.
// It reads the history twice, to measure and to write, so that none of it is held in memory.
func History(ctx context.Context, home claude.Home, ids map[string]bool) ([]mover.Item, error) {
	var size int64
	err := home.History(func(line claude.HistoryLine) {
		if ids[line.SessionID] {
			size += int64(len(line.Text)) + 1
		}
	})
	if err != nil || size == 0 {
		return nil, err
	}
	write := func(w io.Writer) error {
		f, err := home.Open(claude.HistoryFile)
		if err != nil {
			return err
		}
		defer f.Close()
		left := size
		return sessions.Lines(f, 0, f.Size(), func(line sessions.Line) error {
			if left <= 0 { // What follows was typed since the lines were measured.
				return sessions.ErrStop
			}
			parsed := claude.ParseHistoryLine(line.Text)
			if !ids[parsed.SessionID] {
				return ctx.Err()
			}
			written, err := io.WriteString(w, parsed.Text+"\n")
			left -= int64(written)
			return err
		})
	}
	return []mover.Item{{Name: claude.HistoryFile, Size: size, Mode: disk.FileMode, ModTime: time.Now(), Write: write}}, nil
}
