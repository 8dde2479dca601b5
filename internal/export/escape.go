package export

import (
	"regexp"
	"strings"
	"sync"
)

func longestBacktickRun(code string) (longest int) {
	for {
		start := strings.IndexByte(code, '`')
		if start < 0 {
			return longest
		}
		rest := strings.TrimLeft(code[start:], "`")
		longest = max(longest, len(code)-start-len(rest))
		code = rest
	}
}

// codeSpan makes inline code of a text, on one line.
func codeSpan(code string) string {
	if code == "" {
		return ""
	}
	code = strings.ReplaceAll(code, "\n", " ")
	run := longestBacktickRun(code)
	if run == 0 {
		return "`" + code + "`"
	}
	delimiter := strings.Repeat("`", run+1)
	return delimiter + " " + code + " " + delimiter
}

var escapeMarkup = strings.NewReplacer(`\`, `\\`, "`", "\\`", "*", `\*`, "[", `\[`, "<", `\<`)

// literal keeps a line from being read as markup.
func literal(line string) string { return escapeMarkup.Replace(line) }

var (
	fenceLine = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("^( *)(`{3,}|~{3,})(.*)") })
	// activeMarkup matches the start of a tag or of an image, which a viewer would act on.
	// It also matches escapes and code spans, so that what is in those is passed over.
	activeMarkup = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("\\\\.|`[^`]+`|<[A-Za-z/!?]|!\\[") })
)

// prose passes Markdown through, but as one self-contained piece: a fence that it leaves open
// is closed, and HTML and images stay text.
func prose(markdown string) string {
	var out strings.Builder
	out.Grow(len(markdown))
	var open *codeFence
	for line := range strings.Lines(markdown) {
		fence := fenceIn(line)
		switch {
		case open != nil:
			if fence != nil && fence.closes(open) {
				open = nil
			}
		case fence != nil && fence.canOpen():
			open = fence
		case strings.Contains(line, "<") || strings.Contains(line, "!["):
			line = activeMarkup().ReplaceAllStringFunc(line, escapeActive)
		}
		out.WriteString(line)
	}
	if open != nil {
		out.WriteString("\n" + open.indent + open.marks)
	}
	return out.String()
}

// escapeActive escapes a match of activeMarkup, if it starts a tag or an image.
func escapeActive(markup string) string {
	switch {
	case markup[0] == '<':
		return `\` + markup
	case markup == "![":
		return `!\[`
	}
	return markup
}

// codeFence is a line that starts with three or more backticks or tildes. info is what follows those marks.
type codeFence struct{ indent, marks, info string }

// fenceIn reads a line as a fence, and is nil for any other line.
func fenceIn(line string) *codeFence {
	if !strings.Contains(line, "```") && !strings.Contains(line, "~~~") {
		return nil // This is much quicker than the regular expression.
	}
	match := fenceLine().FindStringSubmatch(line)
	if match == nil {
		return nil
	}
	return &codeFence{indent: match[1], marks: match[2], info: match[3]}
}

// canOpen is false for backticks that more backticks follow, since those make a code span.
func (f *codeFence) canOpen() bool { return f.marks[0] == '~' || !strings.Contains(f.info, "`") }

// closes reports whether the fence ends the code block that another began.
func (f *codeFence) closes(open *codeFence) bool {
	const codeIndent = 4 // A fence that is indented this much further is part of the code.
	return strings.HasPrefix(f.marks, open.marks) && strings.TrimSpace(f.info) == "" && len(f.indent) < len(open.indent)+codeIndent
}
