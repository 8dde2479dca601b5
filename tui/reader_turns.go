package tui

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"ccs/internal/app"
	"ccs/internal/render"
	"ccs/sessions"
)

// outlineWait is how long pages wait for their turns' numbers. In a huge session, those come after the text.
const outlineWait = 40 * time.Millisecond

// outlineLoadedMsg brings the whole outline.
type outlineLoadedMsg struct {
	reader  *reader
	outline app.Outline
}

// goToTurnMsg has a reader go to the turn that a dialog has chosen, by its number or a date.
type goToTurnMsg struct {
	reader *reader
	typed  string
}

// outlineFor returns as much of the outline up to the end of some pages as can be had at once.
func (r *reader) outlineFor(ctx context.Context, pages []app.Page) app.Outline {
	var end int64
	for _, page := range pages {
		end = max(end, page.To)
	}
	ctx, cancel := context.WithTimeout(ctx, outlineWait)
	defer cancel()
	outline, _ := r.app.Outline(ctx, r.conversation, end) // The conversation can be read without numbers.
	return outline
}

// loadWholeOutline returns the command that reads the rest of the outline, or nil if there is none.
func (r *reader) loadWholeOutline() tea.Cmd {
	if r.window.outline.Complete {
		return nil
	}
	ctx, _ := r.outlineRequest.start(r.ctx)
	conversation := r.conversation
	return func() tea.Msg {
		outline, err := r.app.Outline(ctx, conversation, app.WholeOutline)
		if err != nil {
			return nil
		}
		return outlineLoadedMsg{reader: r, outline: outline}
	}
}

// goToTurn returns the command that opens the conversation at a turn.
func (r *reader) goToTurn(typed string) tea.Cmd {
	return r.load(func(ctx context.Context) (readResult, error) {
		turn, err := r.app.FindTurn(ctx, r.conversation, typed)
		if err != nil {
			return readResult{}, err
		}
		return r.readAround(turn.Offset, toItem)
	})
}

// chooseTurn is the effect of a dialog above the reader, with which it has the reader go to a turn.
func (r *reader) chooseTurn(typed string) effect {
	return effect{cmd: func() tea.Msg { return goToTurnMsg{reader: r, typed: typed} }}
}

// turnPrompt asks for a turn or a date, and shows the prompt that it would go to.
func (r *reader) turnPrompt() *prompt {
	preview := func(ctx context.Context, typed string) ([]string, error) {
		turn, err := r.app.FindTurn(ctx, r.conversation, typed)
		if err != nil {
			return nil, err
		}
		return []string{turnHeading(turn) + ": " + turn.Words}, nil
	}
	return &prompt{
		env:     r.env,
		heading: "Go to a turn or a date",
		verb:    "go",
		input:   newTextField("", "12, yesterday or Jan 31"),
		dryRun:  preview,
		submit:  r.chooseTurn,
	}
}

// openOutline lists the prompts, with the cursor on the turn that an offset is in. It reads the disk, so it must run in the background.
func (r *reader) openOutline(offset int64) effect {
	outline, err := r.app.Outline(r.ctx, r.conversation, app.WholeOutline)
	if err != nil {
		return effect{err: err}
	}
	if len(outline.Turns) == 0 {
		return effect{notice: "This conversation has no turns"}
	}
	numberWidth := len(strconv.Itoa(len(outline.Turns)))
	list := &menu{heading: "Outline of " + render.Count(len(outline.Turns), "turn")}
	for _, turn := range outline.Turns {
		label := fmt.Sprintf("%*d  %s  %s", numberWidth, turn.Number, render.Date(turn.Time), render.Line(turn.Words))
		list.choices = append(list.choices, choice{label: label, do: func() effect { return r.chooseTurn(strconv.Itoa(turn.Number)) }})
	}
	list.cursor.index = max(outline.At(offset).Number-1, 0)
	return effect{open: list}
}

// besideTurnNumber returns the space that an item's text has. A prompt leaves room for its number, also before that is known.
func besideTurnNumber(item sessions.Item, f frame) frame {
	const widestNumber, narrowestText = len(" #12345"), 20
	if item.StartsTurn && f.width >= narrowestText+widestNumber {
		f.width -= widestNumber
	}
	return f
}

// withTurnNumber adds a turn's number at the right of its first line. It is added last, so that a find does not match it.
func (r *reader) withTurnNumber(line string, index int, f frame) string {
	w := &r.window
	i := w.itemAtLine(index)
	turn := w.outline.StartedBy(w.items[i].Message)
	label := "#" + strconv.Itoa(turn.Number)
	gap := min(r.textFrame(f).width, maxTextWidth) - render.Width(line) - len(label)
	if turn.Number == 0 || index != w.firstLines[i] || gap < 1 {
		return line
	}
	return line + strings.Repeat(" ", gap) + f.Muted.Render(label)
}

// turnHeading gives a turn's number, and its time if that is known.
func turnHeading(turn sessions.Turn) string {
	heading := "Turn " + strconv.Itoa(turn.Number)
	if turn.Time.IsZero() {
		return heading
	}
	return heading + " · " + render.Date(turn.Time)
}

// turnPosition says which turn an offset is in, or is empty if that is not known.
func turnPosition(outline app.Outline, offset int64) string {
	turn := outline.At(offset).Number
	switch {
	case turn == 0 || !outline.Complete && offset >= outline.Read:
		return ""
	case outline.Complete:
		return fmt.Sprintf("turn %d of %d", turn, len(outline.Turns))
	}
	return fmt.Sprintf("turn %d", turn)
}
