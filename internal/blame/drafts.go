package blame

import (
	"strings"

	"ccs/sessions"
)

// codeIn returns what is inside the blocks of code of a text in Markdown.
func codeIn(draft string) string {
	var code strings.Builder
	isInside := false
	for line := range strings.Lines(draft) {
		if strings.HasPrefix(strings.TrimSpace(line), sessions.CodeFence) {
			isInside = !isInside
		} else if isInside {
			code.WriteString(line)
		}
	}
	return code.String()
}

// dropQuotations takes the lines out of each draft that the session had been shown before, since it only quoted those.
func (r *editReader) dropQuotations() error {
	var drafts []*edit
	for i := range r.result.edits {
		if r.result.edits[i].isDraft {
			drafts = append(drafts, &r.result.edits[i])
		}
	}
	if len(drafts) == 0 {
		return nil
	}
	shownAt, err := r.linesShown(drafts[len(drafts)-1].offset)
	for _, draft := range drafts {
		var own []fingerprint
		for i := range draft.written.count() {
			f := draft.written.at(i)
			if offset, wasShown := shownAt[f.key()]; !f.has(telling) || !wasShown || offset > draft.offset {
				own = append(own, f)
			}
		}
		draft.written = pack(own)
	}
	return err
}

// linesShown says where in the transcript, up to an offset, each line first came from the user or from a tool.
func (r *editReader) linesShown(end int64) (map[fingerprint]int64, error) {
	transcript, err := r.session.Open()
	if err != nil {
		return nil, err
	}
	defer transcript.Close()
	shownAt := map[fingerprint]int64{}
	err = transcript.Messages(0, end, sessions.ReadOptions{OnlyText: true}, func(m sessions.Message) error {
		if m.Kind == sessions.Reply || m.Kind == sessions.Thinking {
			return nil
		}
		for line := range strings.Lines(m.Text) {
			// A listing has a number before each line, and a diff a sign.
			r.line.read(strings.TrimLeft(line, " 0123456789→:+-"))
			key := keyOf(r.line.text, r.line.isComment)
			if _, isKnown := shownAt[key]; !isKnown {
				shownAt[key] = m.Offset
			}
		}
		return nil
	})
	return shownAt, err
}
