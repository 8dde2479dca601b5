package changes

import (
	"strings"

	"ccs/sessions"
)

// content is a file at one moment. The zero value is one of which nothing is known.
type content struct {
	text          string
	known, absent bool
	// exact is set when the line endings are known too.
	exact bool
}

var noFile = content{known: true, absent: true, exact: true}

const byteOrderMark = "\ufeff"

// contentFrom is for a text from a transcript, which may be nil.
func contentFrom(recorded *string) content {
	if recorded == nil {
		return content{}
	}
	return content{text: *recorded, known: true, exact: strings.Contains(*recorded, "\r\n")}
}

// sameAs overlooks what a transcript may drop.
func (c content) sameAs(other content) bool {
	plain := func(text string) string { return withLF(strings.TrimPrefix(text, byteOrderMark)) }
	return c.known && other.known && c.absent == other.absent && (c.text == other.text || plain(c.text) == plain(other.text))
}

// withEndingsOf prefers another account of the same content, which may have the line endings that this one lost.
func (c content) withEndingsOf(other content) content {
	if !c.exact && other.exact && c.sameAs(other) {
		return other
	}
	return c
}

// endingsSample is how much of a file's start decides which line endings an edit writes.
const endingsSample = 4096

func usesCRLF(text string) bool {
	start := text[:min(len(text), endingsSample)]
	return 2*strings.Count(start, "\r\n") > strings.Count(start, "\n")
}

func withLF(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }

func withCRLF(text string) string { return strings.ReplaceAll(withLF(text), "\n", "\r\n") }

// replacements prefers the edits as they were made to those that were asked for.
func (s step) replacements() []sessions.Edit {
	if len(s.record.Edits) != 1 || len(s.Edits) != 1 {
		return s.Edits
	}
	made := s.record.Edits[0]
	made.All = made.All || s.Edits[0].All
	return []sessions.Edit{made}
}

func (s step) startsFile() bool {
	return s.Form == sessions.ReplacesText && len(s.Edits) > 0 && s.Edits[0].Old == ""
}

// fits reports whether the edit can have been made to this content.
func (s step) fits(before content) bool {
	if !before.known || before.absent || !s.applyTo(before).known {
		return false
	}
	lines := strings.Split(before.text, "\n")
	for _, hunk := range s.record.Hunks {
		i := max(hunk.OldStart-1, 0)
		for _, line := range hunk.Lines {
			if line[0] != ' ' && line[0] != '-' {
				continue
			}
			if i >= len(lines) || strings.TrimSpace(lines[i]) != strings.TrimSpace(line[1:]) {
				return false
			}
			i++
		}
	}
	return true
}

// applyTo gives the file after the edit.
func (s step) applyTo(before content) content {
	switch {
	case s.Form != sessions.ReplacesText && s.record.After != nil:
		return content{text: *s.record.After, known: true, exact: true}
	case s.Form == sessions.WritesWhole && len(s.Edits) == 0:
		return content{known: true, exact: true}
	case s.Form == sessions.WritesWhole:
		return content{text: s.Edits[0].New, known: true, exact: true}
	case s.Form == sessions.ChangesPart || !before.known:
		return content{}
	}
	text := before.text
	for _, edit := range s.replacements() {
		replaced, found := replace(text, edit)
		if !found {
			return content{}
		}
		text = replaced
	}
	return content{text: withRecordedQuotes(text, s.record.Hunks), known: true, exact: before.exact}
}

// replace makes one replacement as an agent does: a file with CRLF keeps them, and deleting the end of a line deletes its line feed.
func replace(text string, edit sessions.Edit) (replaced string, found bool) {
	if edit.Old == "" {
		return edit.New, strings.TrimSpace(text) == ""
	}
	hasCRLF := usesCRLF(text)
	if hasCRLF || !strings.Contains(text, edit.Old) {
		text = withLF(text)
		edit.Old = withLF(edit.Old)
	}
	if !strings.Contains(text, edit.Old) {
		return "", false
	}
	if edit.New == "" && !strings.HasSuffix(edit.Old, "\n") && strings.Contains(text, edit.Old+"\n") {
		edit.Old += "\n"
	}
	count := 1
	if edit.All {
		count = -1
	}
	replaced = strings.Replace(text, edit.Old, edit.New, count)
	if hasCRLF {
		replaced = withCRLF(replaced)
	}
	return replaced, true
}

// withRecordedQuotes curls the quotation marks that the client curled to match the file, which only its hunks show.
func withRecordedQuotes(text string, hunks []sessions.Hunk) string {
	var lines []string
	for _, hunk := range hunks {
		i := hunk.NewStart - 1
		for _, line := range hunk.Lines {
			if line[0] == '+' && strings.ContainsAny(line, "“”‘’") {
				if lines == nil {
					lines = strings.Split(text, "\n")
				}
				if i >= 0 && i < len(lines) {
					lines[i] = curledLike(lines[i], strings.TrimSpace(line[1:]))
				}
			}
			if line[0] == '+' || line[0] == ' ' {
				i++
			}
		}
	}
	if lines == nil {
		return text
	}
	return strings.Join(lines, "\n")
}

func curledLike(line, recorded string) string {
	straighten := strings.NewReplacer("“", `"`, "”", `"`, "‘", "'", "’", "'")
	words := strings.TrimSpace(line)
	if straighten.Replace(words) != straighten.Replace(recorded) {
		return line
	}
	return strings.Replace(line, words, recorded, 1)
}
