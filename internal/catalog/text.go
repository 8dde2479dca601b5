package catalog

import (
	"math/bits"
	"slices"
	"strings"

	"ccs/internal/disk"
	"ccs/internal/notes"
	"ccs/sessions"
	"ccs/sessions/claude"
)

// Field is where in a session a text is.
type Field uint8

// The fields, from the one that ranks lowest.
const (
	InSubagent Field = iota
	InToolOutput
	InToolInput
	InThinking
	InReply
	InPlace // directory, repository, branch or tags
	InPrompt
	InSummary
	InTitle
)

// fieldSet has a bit for each Field.
type fieldSet uint16

const allFields = ^fieldSet(0)

func (s fieldSet) has(f Field) bool { return s&(1<<f) != 0 }

// A chunk has a row in the index for each tier of fields that rank alike. Fewer rows make common words quicker.
const (
	tierCount = 4
	tierBits  = 2
)

var tiers = [1 << tierBits]fieldSet{1<<InReply - 1, 1 << InReply, 1 << InPrompt, 1 << InSummary}

func (f Field) tier() int {
	return slices.IndexFunc(tiers[:], func(s fieldSet) bool { return s.has(f) })
}

func tierOf(row int64) fieldSet { return tiers[row&(1<<tierBits-1)] }

// fieldOf is the highest field of a row's tier.
func fieldOf(row int64) Field { return Field(bits.Len16(uint16(tierOf(row))|1) - 1) }

func (f Field) String() string {
	return [...]string{"subagent", "tool output", "tool input", "thinking", "reply", "project", "prompt", "summary", "title"}[f]
}

func (f Field) weight() float64 { return [...]float64{1.2, 1.2, 1.2, 1.2, 2.4, 3, 4, 4.5, 6}[f] }

// span is a stretch of whole lines in one of a session's files. The transcript's name is empty.
type span struct {
	name     string
	from, to int64
}

// chunk is the unit of the index: a hit in it is found again by reading only its spans.
type chunk []span

func (ch *chunk) describe(c *codec) {
	list(c, (*[]span)(ch), func(s *span) {
		c.strings(&s.name)
		c.counts(&s.from, &s.to)
	})
}

func isToolResultFile(name string) bool {
	return strings.Contains(name, "/"+claude.ToolResultsDir+"/") && (strings.HasSuffix(name, ".txt") || strings.HasSuffix(name, ".json"))
}

// summaryFile stands for the summary in the notes. The rules only quote the transcript, so theirs needs no place.
const summaryFile = ":summary"

// searched returns the files that hold a session's text, each marked with how far it can be read.
func (e *entry) searched(s *sessions.Session) map[string]mark {
	files := map[string]mark{"": e.transcript}
	if s.SummaryKey != 0 {
		files[summaryFile] = mark{Mark: sessions.Mark{Stamp: disk.Stamp{Inode: s.SummaryKey}, Read: 1}}
	}
	for i, name := range e.names {
		if m := e.marks[i]; isAgentTranscript(name) {
			files[name] = m
		} else if isToolResultFile(name) {
			files[name] = mark{Mark: sessions.Mark{Stamp: m.Stamp, Read: m.Stamp.Size}}
		}
	}
	return files
}

// passage is a text, and where it is.
type passage struct {
	field  Field
	text   string
	file   string
	offset int64
}

var fieldOfKind = map[sessions.Kind]Field{
	sessions.Prompt: InPrompt, sessions.Command: InPrompt, sessions.Reply: InReply, sessions.Compaction: InReply,
	sessions.Thinking: InThinking, sessions.ToolCall: InToolInput,
}

// reading says which of a session's text to visit.
type reading struct {
	*sessions.Session
	home   claude.Home
	fields fieldSet
	// lines, if set, picks raw lines, and seen gets each entry.
	lines func(string) bool
	seen  func(sessions.Message)
}

// passages visits the searchable text of a span. Indexing and matching both go through it,
// so they cannot disagree. A file that has gone has no text.
func (r reading) passages(sp span, visit func(passage) error) error {
	if sp.name == summaryFile && r.fields.has(InSummary) {
		if n, _ := notes.Load(r.home, r.ID); n.Summary != nil { // The listing names notes that cannot be read.
			return visit(passage{field: InSummary, text: n.Summary.Plain(), offset: -1})
		}
	}
	traffic := r.fields&tiers[0] != 0
	if sp.name != "" && !traffic || sp.name == summaryFile || r.fields == 1<<InSummary {
		return nil
	}
	f, err := r.OpenFile(sp.name)
	if disk.IsMissing(err) {
		return nil
	}
	if err != nil {
		return err
	}
	defer f.Close()
	if isToolResultFile(sp.name) {
		return sessions.Lines(f, sp.from, sp.to, func(line sessions.Line) error { return visit(passage{InToolOutput, line.Text, sp.name, line.Offset}) })
	}
	return f.Messages(sp.from, sp.to, sessions.ReadOptions{OnlyDialogue: !traffic, OnlyText: true, Lines: r.lines}, func(e sessions.Message) (err error) {
		p := passage{max(fieldOfKind[e.Kind], InToolOutput), "", sp.name, e.Offset}
		if e.FromSubagent || sp.name != "" {
			p.field = InSubagent
		}
		if r.seen != nil {
			r.seen(e)
		}
		if !r.fields.has(p.field) {
			return nil
		}
		if p.text = e.Said(); p.text != "" {
			return visit(p)
		}
		if e.Kind == sessions.ToolCall {
			e.Call.Input.Texts(func(_, text string) {
				if p.text = text; err == nil {
					err = visit(p)
				}
			})
		}
		return err
	})
}
