package app

import (
	"context"
	"path"
	"slices"
	"strings"
	"time"

	"ccs/internal/heap"
	"ccs/internal/text"
	"ccs/sessions"
)

// Preview is some turns of a conversation, and its last ones.
type Preview struct {
	First, Last []sessions.Message
	// Gap is set when there is more between them.
	Gap bool
}

// Preview reads only the turns at an offset, and the last ones.
func (c Conversation) Preview(offset int64) (Preview, error) {
	f, err := c.OpenFile(c.File)
	if err != nil {
		return Preview{}, err
	}
	defer f.Close()
	size := sessions.PageSize{Messages: 10, Text: 1500, Filter: c.belongsInPreview}
	first, err := f.PageAfter(offset, size)
	preview := Preview{First: first.Messages}
	if err != nil || first.To >= f.Size() {
		return preview, err
	}
	last, err := f.PageBefore(f.Size(), size)
	for _, m := range last.Messages[max(0, len(last.Messages)-size.Messages):] {
		if m.Offset >= first.To {
			preview.Last = append(preview.Last, m)
		}
	}
	preview.Gap = len(preview.Last) == 0 || preview.Last[0].Offset > first.To
	return preview, err
}

func (c Conversation) belongsInPreview(m sessions.Message) bool {
	switch m.Kind {
	case sessions.Prompt, sessions.Reply, sessions.ToolCall, sessions.Command, sessions.Compaction:
		return !m.FromSubagent || c.File != ""
	}
	return false
}

// Conversation is a session's transcript or, with a File, one of its subagents'.
type Conversation struct {
	*sessions.Session
	File string
}

func (c Conversation) read(work func(sessions.Transcript) error) error {
	f, err := c.OpenFile(c.File)
	if err != nil {
		return err
	}
	defer f.Close()
	return work(f)
}

// Page is a stretch of a conversation, and the length of its file.
type Page struct {
	sessions.Page
	Size int64
}

// Page reads on from an offset or, backwards, up to it. An offset past the end means the end.
func (c Conversation) Page(offset int64, backwards bool, size sessions.PageSize) (page Page, err error) {
	err = c.read(func(f sessions.Transcript) (err error) {
		read := f.PageAfter
		page.Size = f.Size()
		if backwards {
			read = f.PageBefore
		}
		page.Page, err = read(min(max(offset, 0), f.Size()), size)
		return err
	})
	return page, err
}

// Seek finds the offset of the next wanted message, as Transcript.Seek does.
func (c Conversation) Seek(ctx context.Context, offset int64, backwards bool, wanted func(sessions.Message) bool) (found int64, err error) {
	err = c.read(func(f sessions.Transcript) (err error) {
		found, err = f.Seek(ctx, offset, backwards, wanted)
		return err
	})
	return found, err
}

// Whole reads a message again, of which a page had only the start, or an excerpt.
func (c Conversation) Whole(clipped sessions.Message) (sessions.Message, error) {
	const comparedBytes = 150 // An excerpt has more of the start than this.
	start := text.Printable(clipped.Text)
	start = start[:min(len(start), comparedBytes)]
	whole := clipped
	err := c.read(func(f sessions.Transcript) error {
		return f.Messages(clipped.Offset, clipped.End, sessions.ReadOptions{}, func(m sessions.Message) error {
			m.Text = c.Output(m)
			opening := text.Printable(m.Text[:min(len(m.Text), heap.Huge)])
			if m.Kind != clipped.Kind || m.CallID != clipped.CallID || !strings.HasPrefix(opening, start) {
				return nil
			}
			whole = m.Clone(sessions.MaxLine)
			return sessions.ErrStop
		})
	})
	return whole, err
}

// Subagent is one of a session's subagents, and what it was asked.
type Subagent struct {
	Conversation
	Task string
}

// Subagents lists a session's subagents in the order that they started.
func Subagents(s *sessions.Session) []Subagent {
	const backwards, longestTask = false, 200
	var agents []Subagent
	started := map[string]time.Time{}
	for _, name := range s.Subagents() {
		agent := Subagent{Conversation: Conversation{Session: s, File: name}, Task: path.Base(name)}
		page, err := agent.Page(0, backwards, sessions.PageSize{Messages: 1, Text: 500})
		if err == nil && len(page.Messages) > 0 {
			agent.Task = text.OneLine(page.Messages[0].Text, longestTask)
			started[name] = page.Messages[0].Time
		}
		agents = append(agents, agent)
	}
	slices.SortStableFunc(agents, func(x, y Subagent) int { return started[x.File].Compare(started[y.File]) })
	return agents
}

// Image returns one of the images in the line at an offset. They are counted from 0.
func (c Conversation) Image(offset int64, index int) (sessions.Message, error) {
	var image sessions.Message
	seen := 0
	err := c.read(func(f sessions.Transcript) error {
		return f.Messages(min(max(offset, 0), f.Size()), f.Size(), sessions.ReadOptions{}, func(m sessions.Message) error {
			switch {
			case m.Offset != offset:
				return sessions.ErrStop
			case m.Kind != sessions.Image:
				return nil
			case seen == index:
				image = m.Clone(sessions.MaxLine)
				return sessions.ErrStop
			}
			seen++
			return nil
		})
	})
	return image, err
}
