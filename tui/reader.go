package tui

import (
	"context"
	"fmt"
	"math"
	"strings"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"ccs/internal/app"
	"ccs/internal/render"
	"ccs/internal/search"
	"ccs/internal/text"
	"ccs/sessions"
)

// reader shows a conversation on the whole screen.
type reader struct {
	env
	conversation app.Conversation
	// newForkDialog makes the dialog that forks after a turn. It is nil in a subagent's conversation.
	newForkDialog func(turn int) layer
	window        window
	// cursor is a position in window.lines.
	cursor cursor

	query textField
	// typing is set while the keys go to query.
	typing bool
	// find is nil until there is something to look for.
	find finder
	// newFinder makes another finder like find, for a read in the background.
	newFinder func() func(string) []render.Range
	// hit is the search's snippet that the reader was opened on, until the user looks for something else.
	hit search.Snippet
	// start is the place of that snippet. It is cleared once it is known which file that is in.
	start *app.Place

	request, outlineRequest latestRequest
	// loading is set until the latest request has been answered.
	loading bool
}

func newReader(e env, conversation app.Conversation, newForkDialog func(turn int) layer) *reader {
	return &reader{
		env:           e,
		conversation:  conversation,
		newForkDialog: newForkDialog,
		window:        window{toggled: map[itemKey]bool{}},
		query:         newTextField("", "find"),
	}
}

func (r *reader) hints() []key.Binding {
	if r.typing {
		return []key.Binding{withHelp(keys.accept, "find"), withHelp(keys.back, "cancel")}
	}
	fork := onlyIf(r.newForkDialog != nil && !r.conversation.IsReadOnly(), withHelp(keys.fork, "fork here"))
	matches := onlyIf(r.find != nil, bind("n/N", "matches"))
	return []key.Binding{
		withHelp(keys.filter, "find"), matches, bind("[ ]", "prompts"), keys.resume, withHelp(keys.unfold, "unfold"),
		withHelp(keys.copyCommand, "copy"), fork, keys.subagents,
		withHelp(keys.goToTurn, "go to"), keys.outline,
		bind("{ }", "edits"), bind("( )", "commits"), keys.diff, keys.help, withHelp(keys.back, "back"),
	}
}

// textFrame returns the space that the conversation's text has.
func (r *reader) textFrame(f frame) frame {
	const gutterAndMargins = 3
	if r.typing {
		f.height--
	}
	f.width -= 2*borderWidth + gutterAndMargins
	f.height -= 2 * borderWidth
	return f
}

func (r *reader) isEmpty() bool { return len(r.window.items) == 0 }

// currentIndex returns the index of the item under the cursor.
func (r *reader) currentIndex() int { return r.window.itemAtLine(r.cursor.index) }

// currentItem returns the item under the cursor. The reader must not be empty.
func (r *reader) currentItem() sessions.Item { return r.window.items[r.currentIndex()] }

func (r *reader) update(msg tea.Msg, f frame) effect {
	var e effect
	switch msg := msg.(type) {
	case openedMsg:
		return r.open()
	case placeResolvedMsg:
		if msg.reader == r {
			r.conversation = msg.place.Conversation
			r.start = nil
			return effect{cmd: r.load(func(context.Context) (readResult, error) { return r.readAtPlace(msg.place, toHit) })}
		}
	case pagesLoadedMsg:
		if msg.reader != r || msg.request != r.request.number {
			return effect{}
		}
		r.loading = false
		if msg.err != nil {
			return effect{err: msg.err}
		}
		r.showPages(msg.result, f)
		e.notice = msg.result.notice
		e.cmd = r.loadWholeOutline()
	case outlineLoadedMsg:
		if msg.reader == r {
			r.changeWindow(f, func() { r.window.outline = msg.outline })
		}
	case goToTurnMsg:
		if msg.reader == r {
			e.cmd = r.goToTurn(msg.typed)
		}
	case resizedMsg:
		r.window.lineCache = nil
		r.changeWindow(f, func() {})
	case tea.MouseClickMsg:
		e = r.handleClick(msg, f)
	case tea.KeyPressMsg, tea.PasteMsg, tea.MouseWheelMsg:
		e = r.handleKey(msg, f)
	default:
		return effect{}
	}
	r.cursor.clamp(len(r.window.lines), r.textFrame(f).height)
	e.cmd = tea.Batch(e.cmd, r.readAhead(f))
	return e
}

// changeWindow calls change and lays the window out again. The cursor stays on the same text, and on the same line of the screen.
func (r *reader) changeWindow(f frame, change func()) {
	position := r.window.positionOfLine(r.cursor.index)
	screenLine := r.cursor.index - r.cursor.top
	change()
	r.window.layOut(r.conversation.Dir, r.textFrame(f))
	r.cursor.index = r.window.lineOfPosition(position)
	r.cursor.top = r.cursor.index - screenLine
}

// handleClick moves the cursor to the line under the mouse. If it is there already, the click folds or unfolds the item.
func (r *reader) handleClick(msg tea.MouseClickMsg, f frame) effect {
	var e effect
	line := r.cursor.top + msg.Y - borderWidth
	if line == r.cursor.index && !r.isEmpty() {
		e = r.toggleCurrentItem(f)
	}
	r.cursor.index = line
	return e
}

func (r *reader) handleKey(msg tea.Msg, f frame) effect {
	if r.typing {
		return r.handleQueryKey(msg)
	}
	rows, isMovement := movement(msg, r.textFrame(f).height)
	switch {
	case pressed(msg, keys.back, keys.quit):
		r.request.abandon()
		r.outlineRequest.abandon()
		return effect{close: true}
	case pressed(msg, keys.help):
		return effect{open: newHelp()}
	case pressed(msg, keys.resume):
		return effect{resume: r.conversation.Session}
	case pressed(msg, keys.diff):
		return effect{open: &diffScreen{env: r.env, session: r.conversation.Session}}
	case r.start != nil: // It is not known yet which file to read, so the other keys do nothing.
	case pressed(msg, keys.first):
		return effect{cmd: r.loadPage(0, forward, toStart)}
	case pressed(msg, keys.last):
		return effect{cmd: r.loadPage(math.MaxInt64, backward, toEnd)}
	case pressed(msg, keys.up, keys.down):
		r.cursor.index += rows
	case isMovement: // Paging and the wheel move the text along with the cursor.
		r.cursor.index += rows
		r.cursor.top = max(r.cursor.top+rows, 0)
	case pressed(msg, keys.toggle): // Space pages down, as in a pager.
		return r.handleKey(tea.KeyPressMsg{Code: tea.KeyPgDown}, f)
	case pressed(msg, keys.filter):
		r.typing = true
		r.query.set("")
	case pressed(msg, keys.subagents):
		return inBackground(r.openSubagentMenu)
	case !r.isEmpty():
		return r.handleItemKey(msg, f)
	}
	return effect{}
}

// handleItemKey takes the keys that need an item under the cursor.
func (r *reader) handleItemKey(msg tea.Msg, f frame) effect {
	item := r.currentItem()
	switch {
	case pressed(msg, keys.nextMatch):
		return r.goToMatch(forward, f)
	case pressed(msg, keys.previousMatch):
		return r.goToMatch(backward, f)
	case pressed(msg, keys.nextPrompt, keys.previousPrompt):
		return r.step(item, pressed(msg, keys.previousPrompt), "prompts", isPrompt)
	case pressed(msg, keys.nextEdit, keys.previousEdit):
		return r.step(item, pressed(msg, keys.previousEdit), "edits", isEdit)
	case pressed(msg, keys.nextCommit, keys.previousCommit):
		conversation := r.conversation
		madeCommit := func(m sessions.Message) bool { return conversation.Facts.Shipped.MadeCommit(conversation.File, m) }
		return r.step(item, pressed(msg, keys.previousCommit), "commits", madeCommit)
	case pressed(msg, keys.goToTurn):
		return effect{open: r.turnPrompt()}
	case pressed(msg, keys.outline):
		return inBackground(func() effect { return r.openOutline(item.Offset) })
	case pressed(msg, keys.unfold):
		return r.toggleCurrentItem(f)
	case pressed(msg, keys.unfoldAll):
		r.changeWindow(f, r.window.toggleAll)
	case pressed(msg, keys.copyCommand, keys.yank):
		return inBackground(func() effect { return r.copyItem(item) })
	case pressed(msg, keys.copyCode):
		return inBackground(func() effect { return r.copyCode(item) })
	case pressed(msg, keys.fork) && r.conversation.File == "":
		return inBackground(func() effect { return r.forkAfter(item) })
	}
	return effect{}
}

// toggleCurrentItem folds or unfolds the item under the cursor. If that started a subagent, it opens the subagent instead.
func (r *reader) toggleCurrentItem(f frame) effect {
	if result := r.currentItem().Answer; result != nil {
		if file := r.conversation.SubagentFile(*result); file != "" {
			return r.openSubagent(app.Conversation{Session: r.conversation.Session, File: file})
		}
	}
	i := r.currentIndex()
	r.cursor.index = r.window.firstLines[i]
	r.changeWindow(f, func() { r.window.toggle(i) })
	return effect{}
}

func (r *reader) openSubagent(conversation app.Conversation) effect {
	return effect{open: newReader(r.env, conversation, nil)}
}

// openSubagentMenu reads the disk, so it must run in the background.
func (r *reader) openSubagentMenu() effect {
	var choices []choice
	for i, agent := range app.Subagents(r.conversation.Session) {
		open := func() effect { return r.openSubagent(agent.Conversation) }
		choices = append(choices, choice{key: numberKey(i), label: render.Line(agent.Task), do: open})
	}
	if len(choices) == 0 {
		return effect{notice: "This session has no subagents"}
	}
	return effect{open: &menu{heading: "Subagents", choices: choices}}
}

// forkAfter opens the dialog that forks after the item's turn. It reads the disk, so it must run in the background.
func (r *reader) forkAfter(item sessions.Item) effect {
	if err := r.conversation.Allow(sessions.Forking); err != nil {
		return effect{err: err}
	}
	outline, err := r.app.Outline(r.ctx, r.conversation, item.End)
	if err != nil {
		return effect{err: err}
	}
	return effect{buildLayer: func() layer { return r.newForkDialog(max(outline.At(item.Offset).Number, 1)) }}
}

// copyItem copies a message's whole text, or a tool call's argument and output. It reads the disk, so it must run in the background.
func (r *reader) copyItem(item sessions.Item) effect {
	message := item.Message
	argument := ""
	if item.Kind == sessions.ToolCall {
		argument = item.Call.Argument + "\n"
		if item.Answer != nil {
			message = *item.Answer
		}
	}
	whole, err := r.conversation.Whole(message)
	if err != nil {
		return effect{err: err}
	}
	return copyText(text.Printable(argument + whole.Text))
}

func (r *reader) view(f frame) []string {
	border := box{title: render.Line(r.conversation.Title), focused: true}
	if agent := r.conversation.OtherAgent(); agent != "" {
		border.title = agent + " · " + border.title
	}
	if r.conversation.File != "" {
		border.title = "Subagent of " + border.title
	}
	var body []string
	switch {
	case !r.isEmpty():
		body = r.visibleText(f)
		border.footer = r.footer()
	case !r.loading && r.start == nil:
		body = paragraph("\nThere are no messages.", f.Muted, f.width)
	}
	if !r.typing {
		return border.draw(body, f)
	}
	queryLine := f.Heading.Render(searchPrefix) + r.query.view(f.width-len(searchPrefix), f)
	f.height--
	return append(border.draw(body, f), queryLine)
}

// visibleText returns the lines in view, with a gutter that marks the cursor's line and the rest of its item.
func (r *reader) visibleText(f frame) (lines []string) {
	itemStart, itemEnd := r.window.lineRange(r.currentIndex())
	var rows []int
	var styled []string
	for i := range r.cursor.visibleRows(len(r.window.lines), r.textFrame(f).height) {
		rows = append(rows, i)
		styled = append(styled, r.window.lines[i])
	}
	if r.find != nil {
		styled = highlightPassage(styled, r.passage(), f)
	}
	for n, i := range rows {
		line := r.withTurnNumber(styled[n], i, f)
		gutter := " "
		if i == r.cursor.index {
			gutter = f.Accent.Render("▌")
		} else if i >= itemStart && i < itemEnd && line != "" {
			gutter = f.Border.Render("▏")
		}
		lines = append(lines, gutter+" "+line)
	}
	return lines
}

// footer gives the turn and the time of the current item, and how far into the file it is.
func (r *reader) footer() string {
	w := &r.window
	item := r.currentItem()
	percent := item.Offset * 100 / max(w.fileSize, 1)
	isLastInFile := w.to >= w.fileSize && r.currentIndex() == len(w.items)-1
	if isLastInFile {
		percent = 100
	}
	var parts []string
	if turn := turnPosition(w.outline, item.Offset); turn != "" {
		parts = append(parts, turn)
	}
	if !item.Time.IsZero() {
		parts = append(parts, render.Date(item.Time))
	}
	return strings.Join(append(parts, fmt.Sprintf("%d%%", percent)), " · ")
}
