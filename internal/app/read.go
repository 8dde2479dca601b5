package app

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"ccs/internal/disk"
	"ccs/internal/text"
	"ccs/sessions"
)

// Preview is the first turns of a session and its last.
type Preview struct {
	First, Last []sessions.Message
	// Gap is set when there is more between them.
	Gap bool
}

// Preview reads only the turns at an offset, and the last ones.
func (c Conversation) Preview(offset int64) (g Preview, err error) {
	f, err := c.OpenFile(c.File)
	if err != nil {
		return g, err
	}
	defer f.Close()
	size := sessions.PageSize{Messages: 10, Text: 1500, Keep: func(e sessions.Message) bool {
		switch e.Kind {
		case sessions.Prompt, sessions.Reply, sessions.ToolCall, sessions.Command, sessions.Compaction:
			return !e.FromSubagent || c.File != ""
		}
		return false
	}}
	first, err := f.PageAfter(offset, size)
	if g.First = first.Messages; err != nil || first.To >= f.Size() {
		return g, err
	}
	last, err := f.PageBefore(f.Size(), size)
	for i, e := range last.Messages {
		if e.Offset >= first.To && i >= len(last.Messages)-size.Messages {
			g.Last = append(g.Last, e)
		}
	}
	g.Gap = len(g.Last) == 0 || g.Last[0].Offset > first.To
	return g, err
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
		if page.Size = f.Size(); backwards {
			read = f.PageBefore
		}
		page.Page, err = read(min(max(offset, 0), f.Size()), size)
		return err
	})
	return page, err
}

// Seek finds the line of the next wanted entry, as Transcript.Seek does.
func (c Conversation) Seek(ctx context.Context, offset int64, backwards bool, wanted func(sessions.Message) bool) (found int64, err error) {
	err = c.read(func(f sessions.Transcript) (err error) {
		found, err = f.Seek(ctx, offset, backwards, wanted)
		return err
	})
	return found, err
}

// Citing finds the tool result that stands for a saved output, here or in a subagent. Failing that, it gives the start.
func (c Conversation) Citing(ctx context.Context, saved string) (Conversation, int64) {
	for _, file := range append([]string{""}, c.Subagents()...) {
		in := Conversation{c.Session, file}
		if offset, err := in.Seek(ctx, 0, false, func(e sessions.Message) bool { return c.PersistedFile(e) == saved }); err == nil && offset >= 0 {
			return in, offset
		}
	}
	return c, 0
}

// Whole reads again an entry that a page clipped.
func (c Conversation) Whole(clipped sessions.Message) (whole sessions.Message, err error) {
	whole = clipped
	err = c.read(func(f sessions.Transcript) error {
		return f.Messages(clipped.Offset, clipped.End, sessions.ReadOptions{}, func(e sessions.Message) error {
			if e.Text = c.Output(e); e.Kind != clipped.Kind || e.CallID != clipped.CallID || !strings.HasPrefix(e.Text, clipped.Text) {
				return nil
			}
			whole = e.Keep(sessions.MaxLine)
			return sessions.ErrStop
		})
	})
	return whole, err
}

// TurnAt is the turn that an offset is in, counted from 1.
func (c Conversation) TurnAt(offset int64) (turn int, err error) {
	err = c.read(func(f sessions.Transcript) (err error) {
		turn, err = f.TurnAt(offset)
		return err
	})
	return turn, err
}

// Subagent is one of a session's subagents, and what it was asked.
type Subagent struct {
	Conversation
	Task string
}

// Subagents lists a session's subagents in the order that they started.
func Subagents(s *sessions.Session) (agents []Subagent) {
	started := map[string]time.Time{}
	for _, name := range s.Subagents() {
		agent := Subagent{Conversation{s, name}, path.Base(name)}
		if page, err := agent.Page(0, false, sessions.PageSize{Messages: 1, Text: 500}); err == nil && len(page.Messages) > 0 {
			agent.Task, started[name] = text.OneLine(page.Messages[0].Text, 200), page.Messages[0].Time
		}
		agents = append(agents, agent)
	}
	slices.SortStableFunc(agents, func(a, b Subagent) int { return started[a.File].Compare(started[b.File]) })
	return agents
}

// Image returns the nth image of the line at an offset, counted from 0.
func (c Conversation) Image(offset int64, n int) (image sessions.Message, err error) {
	err = c.read(func(f sessions.Transcript) error {
		return f.Messages(min(max(offset, 0), f.Size()), f.Size(), sessions.ReadOptions{}, func(e sessions.Message) error {
			if e.Offset == offset && e.Kind == sessions.Image {
				if n--; n < 0 {
					image = e.Keep(sessions.MaxLine)
				}
			}
			if n < 0 || e.Offset != offset {
				return sessions.ErrStop
			}
			return nil
		})
	})
	return image, err
}

// Readme is the text of a project's README, or nothing. A link that leads to another file is not followed.
func Readme(dir string) (content string, isMarkdown bool) {
	children, _ := os.ReadDir(dir)
	for _, wanted := range []string{"readme.md", "readme.markdown", "readme", "readme.txt", "readme.rst"} {
		for _, child := range children {
			if strings.EqualFold(child.Name(), wanted) && child.Type().IsRegular() {
				data, _ := disk.ReadSmall(filepath.Join(dir, child.Name()), 1<<20)
				return text.Printable(strings.TrimPrefix(string(data), "\ufeff")), strings.Contains(wanted, ".m")
			}
		}
	}
	return "", false
}
