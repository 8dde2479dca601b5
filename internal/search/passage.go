package search

import (
	"strings"

	"ccs/internal/catalog"
	"ccs/internal/disk"
	"ccs/internal/notes"
	"ccs/sessions"
	"ccs/sessions/claude"
)

// Besides the names in a session's Files, a span can have these.
const (
	transcriptName = ""
	// summaryName stands for the summary in the notes. A summary by rules only quotes the transcript, so it is not searched.
	summaryName = ":summary"
)

// noOffset is the offset of a text that is not on a line of a file.
const noOffset = -1

// span is a stretch of whole lines in one of a session's files.
type span struct {
	name string
	// to is oneLine for just the line at from.
	from, to int64
}

const oneLine = -1

// passage is a text, and where it is.
type passage struct {
	field  Field
	text   string
	file   string
	offset int64
	// inSavedOutput is set if file is a tool result that the client saved apart.
	inSavedOutput bool
}

// searchedFiles returns the files that hold the text of a snapshot's session, each marked with how far it can be read.
func searchedFiles(snapshot catalog.Snapshot, position int) map[string]catalog.Mark {
	s := snapshot.Sessions[position]
	files := snapshot.Marks(position)
	for name, mark := range files {
		switch role := s.Format.Role(name); {
		case name == transcriptName || role.HasMessages():
			continue
		case role == sessions.SavedOutput:
			files[name] = catalog.Mark{Version: mark.Version, Read: mark.Version.Stamp.Size}
		default:
			delete(files, name)
		}
	}
	if s.SummaryKey != 0 {
		// The summary is always read whole, so any length above 0 will do.
		files[summaryName] = catalog.Mark{Version: catalog.FileVersion{ContentKey: s.SummaryKey}, Read: 1}
	}
	return files
}

// eachLabel visits what is searched of a session outside the index: its title, its place and its tags.
func eachLabel(s *sessions.Session, visit func(passage)) {
	visit(passage{field: InTitle, text: s.Title})
	for _, text := range [...]string{s.Dir, s.Facts.Branch, s.Repo, s.Worktree} {
		if text != "" {
			visit(passage{field: InPlace, text: text})
		}
	}
	for _, tag := range s.Tags {
		if !sessions.IsOwnTag(tag) {
			visit(passage{field: InPlace, text: tag})
		}
	}
}

// passageReader reads a session's searchable text. Indexing and matching both go through it, so they cannot disagree.
type passageReader struct {
	home    claude.Home
	session *sessions.Session
	// fields are the ones to visit.
	fields fieldSet
	// tool, if set, is the toolWord of the one tool whose calls and results are visited. toolCalls has the ids of its calls so far.
	tool      string
	toolCalls map[string]bool
	// keepLine, if set, picks the raw lines that are worth parsing. It must pick every line that holds a wanted text.
	keepLine func(string) bool
	// onMessage, if set, gets each message that is parsed.
	onMessage func(sessions.Message)
}

// read visits the passages of a span. A file that has gone has none.
func (r passageReader) read(sp span, visit func(passage) error) error {
	if sp.name == summaryName {
		return r.readSummary(visit)
	}
	wantsWork := r.fields&workFields != 0
	isSideFile := sp.name != transcriptName
	if isSideFile && !wantsWork || r.fields == 1<<InSummary {
		return nil
	}
	f, err := r.session.OpenFile(sp.name)
	if disk.IsMissing(err) {
		return nil
	}
	if err != nil {
		return err
	}
	defer f.Close()
	if isSideFile && r.session.Format.Role(sp.name) == sessions.SavedOutput {
		if r.tool != "" || !r.fields.has(InToolOutput) { // The file does not say which tool it is from.
			return nil
		}
		return sessions.Lines(f, sp.from, sp.to, func(line sessions.Line) error {
			return visit(passage{field: InToolOutput, text: line.Text, file: sp.name, offset: line.Offset, inSavedOutput: true})
		})
	}
	if sp.to == oneLine {
		lines := sessions.LineReader{File: f}
		line, err := lines.At(sp.from)
		if err != nil {
			return err
		}
		sp.to = sp.from + int64(len(line))
	}
	options := sessions.ReadOptions{OnlyDialogue: !wantsWork, OnlyText: true, Lines: r.keepLine, LinesByText: true}
	return f.Messages(sp.from, sp.to, options, func(m sessions.Message) error { return r.readMessage(&m, sp.name, visit) })
}

func (r passageReader) readSummary(visit func(passage) error) error {
	if !r.fields.has(InSummary) {
		return nil
	}
	n, _ := notes.Load(r.home, r.session.ID) // The snapshot names notes that cannot be read.
	if n.Summary == nil {
		return nil
	}
	return visit(passage{field: InSummary, text: n.Summary.Plain(), offset: noOffset})
}

// readMessage visits a message's text or, for a tool call, each text in its input.
func (r *passageReader) readMessage(m *sessions.Message, file string, visit func(passage) error) (err error) {
	if r.onMessage != nil {
		r.onMessage(*m)
	}
	p := passage{field: fieldOfKind(m.Kind), file: file, offset: m.Offset}
	if m.FromSubagent || file != transcriptName {
		p.field = InSubagent
	}
	if !r.isOfWantedTool(m) || !r.fields.has(p.field) {
		return nil
	}
	p.text = m.Said()
	if p.text != "" {
		return visit(p)
	}
	if m.Kind == sessions.ToolCall {
		m.Call.Input.Texts(func(_, text string) {
			if err == nil {
				p.text = text
				err = visit(p)
			}
		})
	}
	return err
}

func (r *passageReader) isOfWantedTool(m *sessions.Message) bool {
	if r.tool == "" {
		return true
	}
	if m.Kind == sessions.ToolCall && toolWord(m.Name) == r.tool {
		if r.toolCalls == nil {
			r.toolCalls = map[string]bool{}
		}
		r.toolCalls[strings.Clone(m.CallID)] = true
	}
	return r.toolCalls[m.CallID]
}

func fieldOfKind(kind sessions.Kind) Field {
	switch kind {
	case sessions.Prompt, sessions.Command:
		return InPrompt
	case sessions.Reply, sessions.Compaction, sessions.Recap, sessions.Report:
		return InReply
	case sessions.Thinking:
		return InThinking
	case sessions.ToolCall:
		return InToolInput
	}
	return InToolOutput
}
