package tui

import (
	"context"
	"strings"

	tea "charm.land/bubbletea/v2"
	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"

	"ccs/internal/render"
	"ccs/sessions"
)

// findText looks for a text as typed, in any case.
func findText(query string) finder {
	query = strings.ToLower(query)
	return func(text string) (found []render.Range) {
		lower := lowerInPlace(text)
		for from := 0; ; {
			at := strings.Index(lower[from:], query)
			if at < 0 {
				return found
			}
			from += at + len(query)
			found = append(found, render.Range{from - len(query), from})
		}
	}
}

func (r *reader) typeQuery(msg tea.Msg) effect {
	switch {
	case pressed(msg, keys.back):
		r.typing, r.find = false, nil
	case pressed(msg, keys.accept):
		if r.typing = false; r.find != nil && len(r.items) > 0 {
			r.at = r.starts[r.itemAt(r.at)]
			return r.seekMatch(r.items[r.itemAt(r.at)].Offset, false)
		}
	case r.query.edit(msg):
		if r.find = nil; r.query.Value() != "" {
			r.find = findText(r.query.Value())
		}
	}
	return effect{}
}

func (find finder) highlight(line string, f frame) string {
	if find == nil {
		return line
	}
	plain := ansi.Strip(line)
	var ranges []lipgloss.Range
	for _, found := range find(plain) {
		ranges = append(ranges, lipgloss.NewRange(render.Width(plain[:found[0]]), render.Width(plain[:found[1]]), f.Match))
	}
	return lipgloss.StyleRanges(line, ranges...)
}

// matchingLine returns the first line with a match from one line up to another, in either direction, or -1.
func (r *reader) matchingLine(from, until, step int) int {
	for line := from; line*step < until*step; line += step {
		if len(r.find(ansi.Strip(r.lines[line]))) > 0 {
			return line
		}
	}
	return -1
}

// showMatch unfolds an item and goes to its first or last match.
func (r *reader) showMatch(i int, last bool, f frame) {
	r.redraw(f, func() { r.toggled[r.keys[i]] = !r.unfoldAll })
	line := r.matchingLine(r.starts[i], r.starts[i+1], 1)
	if last {
		line = r.matchingLine(r.starts[i+1]-1, r.starts[i]-1, -1)
	}
	r.at = max(line, r.starts[i])
	r.top = max(r.at-f.height/3, 0)
}

func (r *reader) nextMatch(backwards bool, f frame) effect {
	if r.find == nil {
		return effect{notice: "/ starts a search"}
	}
	i := r.itemAt(r.at)
	item := r.items[i]
	line, offset := r.matchingLine(r.at+1, r.starts[i+1], 1), item.End
	if backwards {
		line, offset = r.matchingLine(r.at-1, r.starts[i]-1, -1), item.Offset
	}
	if line < 0 {
		return r.seekMatch(offset, backwards)
	}
	r.at = line
	r.top = max(r.at-f.height/3, 0)
	return effect{}
}

// seekMatch searches the file, and goes round at its end.
func (r *reader) seekMatch(offset int64, backwards bool) effect {
	find, shown := r.find, int64(-1)
	if item := r.items[r.itemAt(r.at)]; item.Answer != nil && offset > item.Offset {
		shown = item.Answer.Offset
	}
	matches := func(e sessions.Message) (found bool) {
		if e.Kind == sessions.ToolCall {
			e.Call.Input.Texts(func(_, text string) { found = found || len(find(text)) > 0 })
		}
		return found || e.Kind != sessions.Image && len(find(r.Output(e))) > 0
	}
	landing, restart := onFirstMatch, int64(0)
	if backwards {
		landing, restart = onLastMatch, r.size
	}
	return r.load(func(ctx context.Context, msg *pageLoadedMsg) error {
		found, err := r.Seek(ctx, offset, backwards, func(e sessions.Message) bool { return e.Offset != shown && matches(e) })
		if err == nil && found < 0 {
			msg.notice = "Went round the end"
			found, err = r.Seek(ctx, restart, backwards, matches)
		}
		if err != nil || found < 0 {
			msg.notice = "No match"
			return err
		}
		return r.readAround(msg, found, landing)
	})
}

func (r *reader) nextPrompt(from sessions.Item, backwards bool) effect {
	offset := from.End
	if backwards {
		offset = from.Offset
	}
	return r.load(func(ctx context.Context, msg *pageLoadedMsg) error {
		found, err := r.Seek(ctx, offset, backwards, func(e sessions.Message) bool { return e.Kind == sessions.Prompt })
		if err != nil || found < 0 {
			msg.notice = "No more prompts that way"
			return err
		}
		return r.readAround(msg, found, onItem)
	})
}
