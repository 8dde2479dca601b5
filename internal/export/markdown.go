package export

import (
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"ccs/internal/render"
	"ccs/internal/text"
	"ccs/sessions"
)

type markdownDocument struct {
	*exporter
	err error
	// speaker is who has the floor, and inList is set after a folded tool call.
	speaker string
	inList  bool
}

func (d *markdownDocument) write(parts ...string) {
	for _, part := range parts {
		if d.err == nil {
			_, d.err = io.WriteString(d.w, part)
		}
	}
}

func (d *markdownDocument) block(parts ...string) {
	d.write("\n")
	d.write(parts...)
	d.write("\n")
	d.inList = false
}

func (d *markdownDocument) begin() error {
	d.write("# ", literal(d.session.Title), "\n\n")
	for _, fact := range render.Facts(d.session, time.Time{}) {
		d.write("- **", fact.Name, ":** ", literal(d.clean(fact.Value)), "\n")
	}
	summary, names := d.summary.Map(prose), d.summary.Map(literal)
	summary.Files, summary.Created = names.Files, names.Created
	d.write("\n## Summary\n\n", summary.Markdown("### "))
	return d.err
}

func (d *markdownDocument) subagent(name string) error {
	d.block("# Subagent ", literal(name))
	d.speaker = ""
	return d.err
}

func (d *markdownDocument) end() error { return d.err }

func (d *markdownDocument) turnTo(speaker string) {
	if speaker != d.speaker {
		d.block("## ", speaker)
		d.speaker = speaker
	}
}

func (d *markdownDocument) message(m message) error {
	if m.rewound {
		d.block("*The conversation was rewound here.*")
	}
	switch m.Kind {
	case sessions.Prompt:
		if m.StartsTurn {
			d.turnTo(fmt.Sprintf("You (turn %d)", m.turn))
		} else {
			d.turnTo("Prompt")
		}
		d.block(prose(m.Text))
	case sessions.Command:
		d.turnTo("You")
		d.block(codeSpan(m.Text))
	case sessions.Reply:
		d.turnTo("Claude")
		d.block(prose(m.Text))
	case sessions.Thinking:
		d.turnTo("Claude")
		d.block("> *Thinking*\n>\n> ", strings.ReplaceAll(prose(m.Text), "\n", "\n> "))
	case sessions.ToolCall:
		d.turnTo("Claude")
		d.toolCall(m)
	case sessions.ToolResult, sessions.CommandOutput:
		d.fenced(map[bool]string{false: "Output:", true: "Error:"}[m.Failed], "", m.Text)
	case sessions.Image:
		d.block("*Image (", literal(m.Name), ")*")
	case sessions.Compaction:
		d.turnTo("Compacted")
		d.block(prose(m.Text))
	case sessions.Notice:
		d.block("*", literal(text.OneLine(m.Text, 500)), "*")
	}
	return d.err
}

func (d *markdownDocument) toolCall(m message) {
	if !d.inList {
		d.write("\n")
	}
	d.write(strings.TrimSpace("- **"+literal(m.Name)+"** "+codeSpan(m.argument)), "\n")
	if d.inList = true; !d.Full {
		return
	}
	var input strings.Builder
	if edits := slices.Clone(m.Call.Edits); edits != nil {
		for i := range edits {
			edits[i] = sessions.Edit{Old: d.clean(edits[i].Old), New: d.clean(edits[i].New)}
		}
		for _, line := range render.Diff(edits) {
			input.WriteString(line.Sign + line.Text + "\n")
		}
		d.fenced("", "diff", input.String())
		return
	}
	m.Call.Input.Texts(func(key, text string) { input.WriteString(render.Line(key) + ": " + d.cleanValue(key, text) + "\n") })
	d.fenced("", "", input.String())
}

// fenced uses a longer fence than any in the text.
func (d *markdownDocument) fenced(label, language, text string) {
	if text = strings.TrimRight(text, "\n"); text == "" {
		return
	}
	if label != "" {
		d.block(label)
	}
	fence := strings.Repeat("`", max(3, longestRun(text)+1))
	d.block(fence, language, "\n", text, "\n", fence)
}

func longestRun(text string) (longest int) {
	for {
		at := strings.IndexByte(text, '`')
		if at < 0 {
			return longest
		}
		rest := strings.TrimLeft(text[at:], "`")
		longest, text = max(longest, len(text)-at-len(rest)), rest
	}
}

func codeSpan(text string) string {
	text = strings.ReplaceAll(text, "\n", " ")
	switch run := longestRun(text); {
	case text == "":
		return ""
	case run > 0:
		return strings.Repeat("`", run+1) + " " + text + " " + strings.Repeat("`", run+1)
	}
	return "`" + text + "`"
}

var escapeMarkup = strings.NewReplacer(`\`, `\\`, "`", "\\`", "*", `\*`, "[", `\[`, "<", `\<`)

// literal keeps a line from being read as markup.
func literal(text string) string { return escapeMarkup.Replace(text) }

var (
	fenceLine = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("^( *)(`{3,}|~{3,})(.*)") })
	// A code span, which stays, or the start of a tag or an image, which a viewer would act on.
	activeMarkup = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("\\\\.|`[^`]+`|<[A-Za-z/!?]|!\\[") })
)

// prose passes Markdown through, but as one self-contained piece: a fence that it leaves open
// is closed, and HTML and images stay text.
func prose(text string) string {
	var out strings.Builder
	out.Grow(len(text))
	var indent, open string
	for line := range strings.Lines(text) {
		var fence []string
		if strings.Contains(line, "```") || strings.Contains(line, "~~~") {
			fence = fenceLine().FindStringSubmatch(line)
		}
		switch {
		case open != "":
			if fence != nil && strings.HasPrefix(fence[2], open) && strings.TrimSpace(fence[3]) == "" && len(fence[1]) < len(indent)+4 {
				open = ""
			}
		case fence != nil && (fence[2][0] == '~' || !strings.Contains(fence[3], "`")):
			indent, open = fence[1], fence[2]
		case strings.Contains(line, "<") || strings.Contains(line, "!["):
			line = activeMarkup().ReplaceAllStringFunc(line, func(markup string) string {
				switch {
				case markup[0] == '<':
					return `\` + markup
				case markup == "![":
					return `!\[`
				}
				return markup
			})
		}
		out.WriteString(line)
	}
	if open != "" {
		out.WriteString("\n" + indent + open)
	}
	return out.String()
}
