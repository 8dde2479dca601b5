package tui

import (
	"context"

	tea "charm.land/bubbletea/v2"

	"ccs/internal/app"
	"ccs/sessions"
)

// direction is a way through a conversation.
type direction int

const (
	forward direction = iota
	backward
)

// cursorTarget says where the cursor goes when pages arrive.
type cursorTarget int

const (
	// stayPut adds the pages to the window. With every other target, they replace it.
	stayPut cursorTarget = iota
	toStart
	toEnd
	// The others refer to the item at readResult.offset.
	toItem
	toFirstMatch
	toLastMatch
	toHit
)

// readResult is what a read in the background found.
type readResult struct {
	pages []app.Page
	// outline may not reach as far as the pages yet.
	outline app.Outline
	target  cursorTarget
	offset  int64
	// notice goes to the status line, also when there are no pages.
	notice string
}

type pagesLoadedMsg struct {
	reader  *reader
	request int
	result  readResult
	err     error
}

// placeResolvedMsg says which message a reader is to open at.
type placeResolvedMsg struct {
	reader *reader
	place  app.Place
}

// open starts the first read: at the place or the search's match that the reader was opened on, and otherwise at the start.
func (r *reader) open() effect {
	if r.start == nil {
		return effect{cmd: r.loadPage(0, forward, toStart)}
	}
	place := *r.start
	if !place.HasMatch() {
		r.conversation = place.Conversation
		r.start = nil
		return effect{cmd: r.load(func(context.Context) (readResult, error) { return r.readAround(place.Offset, toHit) })}
	}
	return effect{cmd: func() tea.Msg { return placeResolvedMsg{reader: r, place: place.Resolve(r.ctx)} }}
}

// load returns the command that runs read, and cancels the read before it.
func (r *reader) load(read func(context.Context) (readResult, error)) tea.Cmd {
	ctx, request := r.request.start(r.ctx)
	r.loading = true
	return func() tea.Msg {
		result, err := read(ctx)
		result.outline = r.outlineFor(ctx, result.pages)
		return pagesLoadedMsg{reader: r, request: request, result: result, err: err}
	}
}

// loadPage returns the command that reads one page, from an offset in either direction.
func (r *reader) loadPage(offset int64, way direction, target cursorTarget) tea.Cmd {
	return r.load(func(context.Context) (readResult, error) {
		page, err := r.readPage(offset, way)
		return readResult{pages: []app.Page{page}, target: target}, err
	})
}

// readPage reads one page, and fills in the tool outputs that the client saved to files of their own.
func (r *reader) readPage(offset int64, way direction) (app.Page, error) {
	page, err := r.conversation.Page(offset, way == backward, sessions.PageSize{Messages: messagesPerPage, Text: maxMessageText})
	for i, m := range page.Messages {
		if m.Result.SavedFile != "" {
			m.Text = r.conversation.Output(m)
			page.Messages[i] = m.Clone(maxMessageText)
		}
	}
	return page, err
}

// readAround reads the pages on both sides of an offset. The one before is needed because a tool's result is shown with its call.
func (r *reader) readAround(offset int64, target cursorTarget) (readResult, error) {
	after, err := r.readPage(offset, forward)
	if err != nil {
		return readResult{}, err
	}
	before, err := r.readPage(offset, backward)
	if err != nil {
		return readResult{}, err
	}
	return readResult{pages: []app.Page{after, before}, target: target, offset: offset}, nil
}

// readAtPlace is readAround for a match. It loads the match even from beyond maxMessageText.
func (r *reader) readAtPlace(place app.Place, target cursorTarget) (readResult, error) {
	result, err := r.readAround(place.Offset, target)
	if err != nil {
		return result, err
	}
	err = place.Reveal(&result.pages[0], maxMessageText)
	return result, err
}

// readAhead extends the window before the cursor reaches its edge.
func (r *reader) readAhead(f frame) tea.Cmd {
	if r.loading {
		return nil
	}
	w := &r.window
	margin := min(2*f.height, messagesPerPage)
	switch {
	case w.to < w.fileSize && len(w.lines)-r.cursor.index < margin:
		return r.loadPage(w.to, forward, stayPut)
	case w.from > 0 && r.cursor.index < margin:
		return r.loadPage(w.from, backward, stayPut)
	}
	return nil
}

// showPages puts the pages of a read in the window, and moves the cursor to the read's target.
func (r *reader) showPages(result readResult, f frame) {
	if len(result.pages) == 0 {
		return
	}
	w := &r.window
	r.changeWindow(f, func() {
		if result.target != stayPut {
			w.messages = nil
			w.lineCache = nil // Another part of a long message may have been loaded.
		}
		w.outline = result.outline
		for _, page := range result.pages {
			w.addPage(page)
		}
	})
	if r.isEmpty() {
		return
	}
	switch result.target {
	case toStart:
		r.cursor = cursor{}
	case toEnd:
		r.cursor.index = len(w.lines)
	case toItem:
		line := w.firstLines[w.itemAtOffset(result.offset)]
		r.cursor = cursor{index: line, top: line}
	case toFirstMatch:
		r.showMatch(result.offset, forward, f)
	case toLastMatch:
		r.showMatch(result.offset, backward, f)
	case toHit:
		r.showHit(result.offset, f)
	}
}
