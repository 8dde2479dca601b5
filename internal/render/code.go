package render

import (
	"strings"

	"charm.land/lipgloss/v2"

	"ccs/internal/syntax"
)

// Typed lays out a prompt as it was typed. A long line breaks after a space, and no space is dropped.
func Typed(raw string, width int, style lipgloss.Style) (lines []string) {
	width = max(width, narrowest)
	for line := range strings.SplitSeq(strings.TrimRight(Text(raw), "\n"), "\n") {
		row, used := "", 0
		for word := range strings.SplitAfterSeq(line, " ") {
			needed := Width(word)
			if used+needed <= width {
				row += word
				used += needed
				continue
			}
			if row != "" {
				lines = append(lines, row)
			}
			pieces := hardWrap(word, width)
			lines = append(lines, pieces[:len(pieces)-1]...)
			row = pieces[len(pieces)-1]
			used = Width(row)
		}
		lines = append(lines, row)
	}
	for i := range lines {
		lines[i] = style.Render(lines[i])
	}
	return lines
}

// Source is Verbatim for code or a command, which it colours. The language is a name or the path of a file.
func (t *Theme) Source(language, raw string, width int) []string {
	code := strings.TrimRight(Text(raw), "\n")
	tokens := syntax.Tokens(language, code)
	if len(tokens) == 0 || len(tokens) == 1 && tokens[0].Kind == syntax.Plain {
		return Verbatim(code, width, t.Code)
	}
	// The plain text is broken into lines first, and then each line takes its share of the tokens.
	lines := hardWrap(code, width)
	for i, line := range lines {
		var styled strings.Builder
		for line != "" && len(tokens) > 0 {
			token := &tokens[0]
			token.Text = strings.TrimLeft(token.Text, "\n")
			share, _, _ := strings.Cut(token.Text[:min(len(token.Text), len(line))], "\n")
			styled.WriteString(t.colored(token.Kind, share))
			line = line[len(share):]
			token.Text = token.Text[len(share):]
			if token.Text == "" {
				tokens = tokens[1:]
			}
		}
		lines[i] = styled.String()
	}
	return lines
}

func (t *Theme) colored(kind syntax.Kind, text string) string {
	switch kind {
	case syntax.Keyword:
		return t.Accent.Render(text)
	case syntax.String, syntax.Inserted:
		return t.Good.Render(text)
	case syntax.Number:
		return t.Warning.Render(text)
	case syntax.Comment:
		return t.Muted.Render(text)
	case syntax.Name:
		return t.Info.Render(text)
	case syntax.Deleted:
		return t.Bad.Render(text)
	}
	return text
}
