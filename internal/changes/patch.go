package changes

import (
	"fmt"
	"strings"

	"ccs/sessions"
)

// countSigns counts the lines that start with one of the signs.
func countSigns(hunk sessions.Hunk, signs string) (count int) {
	for _, line := range hunk.Lines {
		if strings.Contains(signs, line[:1]) {
			count++
		}
	}
	return count
}

// LineKind says what a line of a patch is, so that it can be coloured.
type LineKind uint8

// The kinds of line.
const (
	Context LineKind = iota
	Added
	Removed
	FileHeading
	HunkHeading
)

// Line is a line of a patch, without its line feed.
type Line struct {
	Kind LineKind
	Text string
}

// Caveat says why git cannot apply the change. It is empty if it can.
func (f File) Caveat() string {
	switch {
	case !f.Whole:
		return "not all of the file is known, so these are its edits one by one"
	case f.Outside:
		return "outside the project"
	}
	return ""
}

// Body is the file's hunks, each under its heading.
func (f File) Body() (lines []Line) {
	for _, hunk := range f.Hunks {
		lines = append(lines, Line{Kind: HunkHeading, Text: headingOf(hunk)})
		for _, text := range hunk.Lines {
			line := Line{Text: text}
			switch text[0] {
			case '+':
				line.Kind = Added
			case '-':
				line.Kind = Removed
			}
			lines = append(lines, line)
		}
	}
	return lines
}

func headingOf(hunk sessions.Hunk) string {
	if hunk.OldStart == 0 && hunk.NewStart == 0 {
		return "@@ somewhere in the file @@"
	}
	span := func(start, count int) string {
		switch count {
		case 0:
			return fmt.Sprintf("%d,0", max(start-1, 0))
		case 1:
			return fmt.Sprint(start)
		}
		return fmt.Sprintf("%d,%d", start, count)
	}
	return fmt.Sprintf("@@ -%s +%s @@", span(hunk.OldStart, countSigns(hunk, " -")), span(hunk.NewStart, countSigns(hunk, " +")))
}

// Lines is the file's part of a patch. A change that git cannot apply is a comment, so that it does not spoil the others.
func (f File) Lines() (lines []Line) {
	heading := func(text string) { lines = append(lines, Line{Kind: FileHeading, Text: text}) }
	if !f.Applies() {
		heading("# " + quoted(f.Path) + ": " + f.Caveat())
		for _, line := range f.Body() {
			lines = append(lines, Line{Kind: line.Kind, Text: "# " + strings.ReplaceAll(line.Text, "\n", "\n# ")})
		}
		return lines
	}
	oldName := quoted("a/" + f.Path)
	newName := quoted("b/" + f.Path)
	heading("diff --git " + oldName + " " + newName)
	if strings.Contains(f.Path, " ") { // A tab shows where such a name ends.
		oldName += "\t"
		newName += "\t"
	}
	if f.Created {
		heading("new file mode 100644")
		oldName = "/dev/null"
	}
	if len(f.Hunks) > 0 {
		heading("--- " + oldName)
		heading("+++ " + newName)
	}
	return append(lines, f.Body()...)
}

// Patch is Lines as one text.
func (f File) Patch() string {
	var patch strings.Builder
	for _, line := range f.Lines() {
		patch.WriteString(line.Text)
		patch.WriteByte('\n')
	}
	return patch.String()
}

// Patch is the patches of all files, one after the other.
func (s Set) Patch() string {
	var patch strings.Builder
	for _, file := range s.Files {
		patch.WriteString(file.Patch())
	}
	return patch.String()
}

// quoted writes a path as git does, in quotes if it has a character that would be misread.
func quoted(path string) string {
	var escaped strings.Builder
	for _, c := range []byte(path) {
		switch {
		case c == '"' || c == '\\':
			escaped.Write([]byte{'\\', c})
		case c < ' ' || c == 0x7f:
			fmt.Fprintf(&escaped, `\%03o`, c)
		default:
			escaped.WriteByte(c)
		}
	}
	if escaped.Len() == len(path) {
		return path
	}
	return `"` + escaped.String() + `"`
}
