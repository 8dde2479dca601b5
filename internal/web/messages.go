package web

import (
	"net/http"

	"ccs/internal/app"
	"ccs/internal/pages"
	"ccs/internal/render"
	"ccs/internal/text"
	"ccs/sessions"
)

// messageBuilder turns the messages of one page into what it shows.
type messageBuilder struct {
	conversation app.Conversation
	turns        sessions.Turns
	// whole is set on a page that shows one message uncut.
	whole bool
	// linkedOffset is that of the message which the request points at, or -1. That message starts unfolded.
	linkedOffset int64
	// One record can hold several messages, which share its offset. Only the first gets the anchor, and the images are numbered.
	hasAnchor  map[int64]bool
	imageCount map[int64]int
}

// newMessageBuilder takes the place of the hit that the request links to, or nil.
func newMessageBuilder(r *http.Request, c app.Conversation, place *app.Place, turns sessions.Turns) *messageBuilder {
	b := &messageBuilder{
		conversation: c,
		turns:        turns,
		whole:        r.URL.Query().Has(wholeParam),
		linkedOffset: -1,
		hasAnchor:    map[int64]bool{},
		imageCount:   map[int64]int{},
	}
	if place != nil {
		b.linkedOffset = place.Offset
	} else if r.URL.Query().Has(atParam) {
		b.linkedOffset = numberParam(r, atParam)
	}
	return b
}

// buildAll builds a page's messages, with each tool result inside its call.
func (b *messageBuilder) buildAll(page app.Page) (list []pages.Message) {
	for _, item := range sessions.Fold(page.Messages, page.Partners) {
		shown := b.build(item.Message)
		shown.Rewound = b.turns.StartedBy(item.Message).Rewound
		shown.Outcome = item.Outcome()
		if item.Answer != nil {
			result := b.build(*item.Answer)
			shown.Result = &result
			shown.Open = shown.Open || result.Open
			if file := b.conversation.SubagentFile(*item.Answer); file != "" {
				shown.Subagent = conversationURL(app.Conversation{Session: b.conversation.Session, File: file}, fromParam, 0)
			}
		}
		list = append(list, shown)
	}
	return list
}

// build builds one message, with its anchor, and a link to its image or to the rest of its text.
func (b *messageBuilder) build(m sessions.Message) pages.Message {
	const withDetails = true
	c := b.conversation
	// An output that was saved to a file of its own is read only for the page that shows it whole.
	if m.Result.SavedFile != "" && !b.whole {
		m.Text = m.Said()
		m.Clipped = true
	} else {
		m.Text = c.Output(m)
	}
	m.Text = text.Printable(m.Text)

	shown := pages.Describe(m, render.CallGist(m.Call, c.Dir), withDetails, render.Unmasked)
	if b.whole && m.Clipped {
		markCut(&shown)
	}
	shown.Agent = c.Speaker()
	shown.Turn = b.turns.StartedBy(m).Number
	shown.Open = b.whole || m.Offset == b.linkedOffset
	if !b.hasAnchor[m.Offset] {
		b.hasAnchor[m.Offset] = true
		shown.Anchor = anchor(m.Offset)
	}
	if m.Kind == sessions.Image {
		if pages.IsPicture(m.Name) {
			shown.Image = imageURL(c, m.Offset, b.imageCount[m.Offset])
		}
		b.imageCount[m.Offset]++
	} else if m.Clipped && !b.whole {
		shown.Whole = conversationURL(c, wholeParam, m.Offset)
	}
	return shown
}

// markCut says that even a message's own page does not have all of it.
func markCut(shown *pages.Message) {
	const note = "The rest is too long for a page. `ccs export --full` has all of it."
	if shown.Kind == sessions.ToolCall {
		shown.Inputs = append(shown.Inputs, render.Field{Name: "…", Value: note})
	} else if shown.Kind != sessions.Image {
		shown.Text += "\n\n… " + note
	}
}
