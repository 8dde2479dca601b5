package tui

import (
	"context"
	"errors"
	"fmt"
	"math"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"ccs/internal/app"
	"ccs/internal/render"
	"ccs/internal/text"
	"ccs/sessions"
)

// reader shows a conversation on the whole screen.
type reader struct {
	env
	app.Conversation
	// forkAt makes the dialog that forks after a turn.
	forkAt func(turn int) layer
	window
	cursor

	query  field
	typing bool
	find   finder
	// start is the offset to open at, unless startOutput names a saved output to open at.
	start       int64
	startOutput string

	// generation tells the latest read from those that it overtook. waiting is set until it is done.
	generation int
	waiting    bool
	cancel     context.CancelFunc
}

// landing says where the cursor goes when a page arrives.
type landing int

const (
	stay landing = iota
	onFirst
	onLast
	onItem
	onFirstMatch
	onLastMatch
)

type pageLoadedMsg struct {
	to         *reader
	generation int
	pages      []app.Page
	landing
	offset int64
	notice string
	err    error
}

// citedMsg says where a saved output belongs.
type citedMsg struct {
	to     *reader
	in     app.Conversation
	offset int64
}

func newReader(e env, c app.Conversation, forkAt func(int) layer) *reader {
	return &reader{env: e, Conversation: c, forkAt: forkAt, window: window{toggled: map[itemKey]bool{}}, query: newField("", "find"), cancel: func() {}}
}

func (r *reader) hints() []key.Binding {
	if r.typing {
		return []key.Binding{as(keys.accept, "find"), as(keys.back, "cancel")}
	}
	return []key.Binding{
		as(keys.filter, "find"), bind("n/N", "matches"), bind("[ ]", "prompts"), as(keys.unfold, "unfold"), as(keys.copyCommand, "copy"),
		as(keys.fork, "fork here"), keys.subagents, keys.help, as(keys.back, "back"),
	}
}

func (r *reader) inside(f frame) frame {
	if r.typing {
		f.height--
	}
	f.width, f.height = f.width-5, f.height-2
	return f
}

// load reads in the background, and drops the read before it.
func (r *reader) load(read func(context.Context, *pageLoadedMsg) error) effect {
	r.cancel()
	var ctx context.Context
	ctx, r.cancel = context.WithCancel(r.ctx)
	r.generation, r.waiting = r.generation+1, true
	msg := pageLoadedMsg{to: r, generation: r.generation}
	return effect{cmd: func() tea.Msg {
		msg.err = read(ctx, &msg)
		return msg
	}}
}

func (r *reader) readPage(msg *pageLoadedMsg, offset int64, backwards bool) error {
	page, err := r.Page(offset, backwards, sessions.PageSize{Messages: pageEntries, Text: entryText})
	for i, e := range page.Messages {
		if e.Result.SavedFile != "" {
			e.Text = r.Output(e)
			page.Messages[i] = e.Keep(entryText)
		}
	}
	msg.pages = append(msg.pages, page)
	return err
}

// readAround includes what comes before, since a tool result is shown with its call.
func (r *reader) readAround(msg *pageLoadedMsg, offset int64, at landing) error {
	msg.landing, msg.offset = at, offset
	return errors.Join(r.readPage(msg, offset, false), r.readPage(msg, offset, true))
}

func (r *reader) loadPage(offset int64, backwards bool, at landing) effect {
	return r.load(func(_ context.Context, msg *pageLoadedMsg) error {
		msg.landing = at
		return r.readPage(msg, offset, backwards)
	})
}

func (r *reader) update(msg tea.Msg, f frame) effect {
	var e effect
	switch msg := msg.(type) {
	case citedMsg:
		if msg.to == r {
			r.Conversation, r.start, r.startOutput = msg.in, msg.offset, ""
			return r.update(openedMsg{}, f)
		}
	case openedMsg:
		if from, saved := r.Conversation, r.startOutput; saved != "" {
			return effect{cmd: func() tea.Msg {
				in, offset := from.Citing(r.ctx, saved)
				return citedMsg{r, in, offset}
			}}
		}
		if r.find != nil {
			return r.load(func(_ context.Context, msg *pageLoadedMsg) error { return r.readAround(msg, r.start, onFirstMatch) })
		}
		return r.loadPage(0, false, onFirst)
	case pageLoadedMsg:
		if msg.to != r || msg.generation != r.generation {
			return effect{}
		}
		if e = r.arrive(msg, f); e.err != nil {
			return e
		}
	case resizedMsg:
		r.drawn = nil
		r.redraw(f, func() {})
	case tea.MouseClickMsg:
		line := r.top + msg.Y - 1
		if again := line == r.at; again && len(r.items) > 0 {
			e = r.unfold(f)
		}
		r.at = line
	case tea.KeyPressMsg, tea.PasteMsg, tea.MouseWheelMsg:
		e = r.press(msg, f)
	default:
		return effect{}
	}
	r.place(r.at, len(r.lines), r.inside(f).height)
	e.cmd = tea.Batch(e.cmd, r.readAhead(f).cmd)
	return e
}

// readAhead extends the window before the cursor reaches its edge.
func (r *reader) readAhead(f frame) effect {
	margin := min(2*f.height, pageEntries)
	switch {
	case r.waiting:
	case r.to < r.size && len(r.lines)-r.at < margin:
		return r.loadPage(r.to, false, stay)
	case r.from > 0 && r.at < margin:
		return r.loadPage(r.from, true, stay)
	}
	return effect{}
}

// redraw lays the window out after a change, with the cursor on the same text and the same line of the screen.
func (r *reader) redraw(f frame, change func()) {
	at, row := r.spotAt(r.at), r.at-r.top
	change()
	r.lay(r.Dir, r.inside(f))
	r.at = r.lineAt(at)
	r.top = r.at - row
}

func (r *reader) arrive(msg pageLoadedMsg, f frame) effect {
	if r.waiting = false; msg.err != nil || msg.pages == nil {
		return effect{err: msg.err, notice: msg.notice}
	}
	r.redraw(f, func() {
		if msg.landing != stay {
			r.entries = nil
		}
		for _, page := range msg.pages {
			r.add(page)
		}
	})
	switch {
	case len(r.items) == 0 || msg.landing == stay:
	case msg.landing == onFirst:
		r.cursor = cursor{}
	case msg.landing == onLast:
		r.at = len(r.lines)
	case msg.landing == onItem:
		r.at = r.starts[r.itemFor(msg.offset)]
		r.top = r.at
	default:
		r.showMatch(r.itemFor(msg.offset), msg.landing == onLastMatch, f)
	}
	return effect{notice: msg.notice}
}

func (r *reader) press(msg tea.Msg, f frame) effect {
	if r.typing {
		return r.typeQuery(msg)
	}
	rows, moves := movement(msg, r.inside(f).height)
	switch {
	case pressed(msg, keys.back, keys.quit):
		r.cancel()
		return effect{close: true}
	case pressed(msg, keys.help):
		return effect{open: newHelp()}
	case r.startOutput != "": // Which file to read is not known yet.
	case pressed(msg, keys.first):
		return r.loadPage(0, false, onFirst)
	case pressed(msg, keys.last):
		return r.loadPage(math.MaxInt64, true, onLast)
	case moves:
		if r.at += rows; !pressed(msg, keys.up, keys.down) {
			r.top = max(r.top+rows, 0)
		}
	case pressed(msg, keys.toggle):
		return r.press(tea.KeyPressMsg{Code: tea.KeyPgDown}, f)
	case pressed(msg, keys.filter):
		r.typing = true
		r.query.set("")
	case pressed(msg, keys.subagents):
		return r.chooseSubagent()
	case len(r.items) > 0:
		return r.act(msg, f)
	}
	return effect{}
}

// act handles the keys that start from the current item.
func (r *reader) act(msg tea.Msg, f frame) effect {
	item := r.items[r.itemAt(r.at)]
	switch {
	case pressed(msg, keys.nextMatch, keys.previousMatch):
		return r.nextMatch(pressed(msg, keys.previousMatch), f)
	case pressed(msg, keys.nextPrompt, keys.previousPrompt):
		return r.nextPrompt(item, pressed(msg, keys.previousPrompt))
	case pressed(msg, keys.unfold):
		return r.unfold(f)
	case pressed(msg, keys.unfoldAll):
		r.redraw(f, func() {
			r.unfoldAll = !r.unfoldAll
			clear(r.toggled)
		})
	case pressed(msg, keys.copyCommand, bind("y", "")):
		return later(func() effect { return r.copy(item) })
	case pressed(msg, keys.fork) && r.File == "":
		return later(func() effect {
			turn, err := r.TurnAt(item.Offset)
			if err != nil {
				return effect{err: err}
			}
			return effect{build: func() layer { return r.forkAt(max(turn, 1)) }}
		})
	}
	return effect{}
}

func (r *reader) unfold(f frame) effect {
	i := r.itemAt(r.at)
	if result := r.items[i].Answer; result != nil && r.SubagentFile(*result) != "" {
		return effect{open: newReader(r.env, app.Conversation{Session: r.Session, File: r.SubagentFile(*result)}, nil)}
	}
	r.at = r.starts[i]
	r.redraw(f, func() { r.toggled[r.keys[i]] = !r.toggled[r.keys[i]] })
	return effect{}
}

func (r *reader) chooseSubagent() effect {
	return later(func() effect {
		m := &menu{name: "Subagents"}
		for i, agent := range app.Subagents(r.Session) {
			m.choices = append(m.choices, choice{digit(i), render.Line(agent.Task), func() effect { return effect{open: newReader(r.env, agent.Conversation, nil)} }})
		}
		if m.choices == nil {
			return effect{notice: "This session has no subagents"}
		}
		return effect{open: m}
	})
}

// copy takes a message's text, or a tool call's argument and output.
func (r *reader) copy(item sessions.Item) effect {
	entry, content := item.Message, ""
	if item.Kind == sessions.ToolCall {
		if content = item.Call.Argument + "\n"; item.Answer != nil {
			entry = *item.Answer
		}
	}
	whole, err := r.Whole(entry)
	if err != nil {
		return effect{err: err}
	}
	return copyText(text.Printable(content + whole.Text))
}

func (r *reader) view(f frame) []string {
	var body []string
	current := r.itemAt(r.at)
	for i := range r.visible(len(r.lines), r.inside(f).height) {
		gutter := " "
		if i == r.at {
			gutter = f.Accent.Render("▌")
		} else if i >= r.starts[current] && i < r.starts[current+1] && r.lines[i] != "" {
			gutter = f.Border.Render("▏")
		}
		body = append(body, gutter+" "+r.find.highlight(r.lines[i], f))
	}
	border := box{title: render.Line(r.Title), focused: true}
	if r.File != "" {
		border.title = "Subagent of " + border.title
	}
	switch {
	case len(r.items) > 0:
		item := r.items[current]
		border.footer = fmt.Sprintf("%d%%", r.position(item))
		if !item.Time.IsZero() {
			border.footer = render.Date(item.Time) + " · " + border.footer
		}
	case !r.waiting:
		body = paragraph("\nThere are no messages.", f.Muted, f.width)
	}
	if !r.typing {
		return border.draw(body, f.width, f.height, f)
	}
	return append(border.draw(body, f.width, f.height-1, f), f.Heading.Render(" / ")+r.query.view(f.width-3, f))
}

func (r *reader) position(item sessions.Item) int64 {
	if r.to >= r.size && r.itemAt(r.at) == len(r.items)-1 {
		return 100
	}
	return item.Offset * 100 / max(r.size, 1)
}
