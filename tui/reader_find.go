package tui

import (
	"context"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"ccs/internal/app"
	"ccs/internal/render"
	"ccs/internal/search"
	"ccs/sessions"
)

// handleQueryKey takes a key while the text to find is being typed. Matches in view are highlighted at once.
func (r *reader) handleQueryKey(msg tea.Msg) effect {
	switch {
	case pressed(msg, keys.back):
		r.typing = false
		r.find = nil
	case pressed(msg, keys.accept):
		r.typing = false
		if r.find != nil && !r.isEmpty() {
			r.cursor.index = r.window.firstLines[r.currentIndex()]
			return effect{cmd: r.seekMatch(r.currentItem().Offset, forward)}
		}
	default:
		if changed := r.query.edit(msg); changed {
			query := r.query.Value()
			r.find = literalFinder(query)
			r.newFinder = func() func(string) []render.Range { return literalFinder(query) }
			r.hit = search.Snippet{}
		}
	}
	return effect{}
}

// matchingLine looks for a match in the lines from start up to, but not including, end.
// It returns the first such line in the given direction, or -1.
func (r *reader) matchingLine(start, end int, way direction) int {
	for i := range end - start {
		line := start + i
		if way == backward {
			line = end - 1 - i
		}
		if r.find != nil && r.find.matches(ansi.Strip(r.window.lines[line])) {
			return line
		}
	}
	return -1
}

// jumpToLine puts the cursor on a line, a third of the way down the screen.
func (r *reader) jumpToLine(line int, f frame) {
	r.cursor = cursor{index: line, top: max(line-f.height/3, 0)}
}

// unfoldRecord unfolds every item that shows a part of the record at an offset, and returns the range of their lines.
func (r *reader) unfoldRecord(offset int64, f frame) (start, end int) {
	w := &r.window
	first := w.itemAtOffset(offset)
	last := first
	r.changeWindow(f, func() {
		for i := first; i < len(w.items); i++ {
			if i == first || showsRecord(w.items[i], offset) {
				w.unfold(i)
				last = i
			}
		}
	})
	return w.firstLines[first], w.firstLines[last+1]
}

// passage is what the reader highlights. find must be set.
func (r *reader) passage() render.Passage {
	return render.Passage{Text: r.hit.Text, Matches: r.hit.Matches, Find: r.find}
}

// showHit goes to the passage that the search found, in the record at an offset.
func (r *reader) showHit(offset int64, f frame) {
	start, end := r.unfoldRecord(offset, f)
	line := 0
	if r.find != nil {
		line, _ = r.passage().LocateIn(withoutStyles(r.window.lines[start:end]))
	}
	r.jumpToLine(start+max(line, 0), f)
}

// showMatch goes to the first match in the given direction, in the record at an offset.
func (r *reader) showMatch(offset int64, way direction, f frame) {
	start, end := r.unfoldRecord(offset, f)
	line := r.matchingLine(start, end, way)
	if line < 0 {
		line = start
	}
	r.jumpToLine(line, f)
}

// goToMatch goes to the next match in the current item or, if there is none, searches the file.
func (r *reader) goToMatch(way direction, f frame) effect {
	if r.find == nil {
		return effect{notice: "/ starts a search"}
	}
	start, end := r.window.lineRange(r.currentIndex())
	var seekFrom int64
	if way == forward {
		start = r.cursor.index + 1
		seekFrom = r.currentItem().End
	} else {
		end = r.cursor.index
		seekFrom = r.currentItem().Offset
	}
	line := r.matchingLine(start, end, way)
	if line < 0 {
		return effect{cmd: r.seekMatch(seekFrom, way)}
	}
	r.jumpToLine(line, f)
	return effect{}
}

// seekMatch returns the command that searches the file from an offset. At the file's end, it goes on from the other end.
func (r *reader) seekMatch(offset int64, way direction) tea.Cmd {
	find := r.newFinder()
	matches := func(m sessions.Message) bool { return r.messageMatches(m, find) }

	// A call's result is later in the file but is shown with the call, so a search that leaves the item has already seen it.
	seenResult := int64(-1)
	if item := r.currentItem(); item.Answer != nil && offset > item.Offset {
		seenResult = item.Answer.Offset
	}
	isNewMatch := func(m sessions.Message) bool { return m.Offset != seenResult && matches(m) }

	target, otherEnd := toFirstMatch, int64(0)
	if way == backward {
		target, otherEnd = toLastMatch, r.window.fileSize
	}
	return r.load(func(ctx context.Context) (readResult, error) {
		notice := ""
		found, err := r.conversation.Seek(ctx, offset, way == backward, isNewMatch)
		if err == nil && found < 0 {
			notice = "Went round the end"
			found, err = r.conversation.Seek(ctx, otherEnd, way == backward, matches)
		}
		if err != nil || found < 0 {
			return readResult{notice: "No match"}, err
		}
		place := app.Place{Conversation: r.conversation, Offset: found, Passage: render.Passage{Find: find}}
		result, err := r.readAtPlace(place, target)
		result.notice = notice
		return result, err
	})
}

// messageMatches looks in a message's text and label, in a tool call's name and arguments, and in an output that was saved to a file.
func (r *reader) messageMatches(m sessions.Message, find finder) bool {
	if m.Kind == sessions.Image {
		return false
	}
	inCall := false
	if m.Kind == sessions.ToolCall {
		inCall = find.matches(m.Name)
		m.Call.Input.Texts(func(_, value string) { inCall = inCall || find.matches(value) })
	}
	return inCall || find.matches(m.Label()) || find.matches(r.conversation.Output(m))
}

func isPrompt(m sessions.Message) bool { return m.Kind == sessions.Prompt }

func isEdit(m sessions.Message) bool { return m.Call.EditedFile() != "" && !m.Call.ClientsOwn }

// step goes from an item to the nearest wanted message after it, or before it. plural names such messages.
func (r *reader) step(from sessions.Item, backwards bool, plural string, wanted func(sessions.Message) bool) effect {
	offset := from.End
	if backwards {
		offset = from.Offset
	}
	return effect{cmd: r.load(func(ctx context.Context) (readResult, error) {
		found, err := r.conversation.Seek(ctx, offset, backwards, wanted)
		if err != nil || found < 0 {
			return readResult{notice: "No more " + plural + " that way"}, err
		}
		return r.readAround(found, toItem)
	})}
}
