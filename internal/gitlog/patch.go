package gitlog

import (
	"bufio"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"
)

// Change is what a commit did to one file.
type Change struct {
	// Path is from the top of the repository, with forward slashes. EarlierPath is set if the commit renamed the file.
	Path, EarlierPath string
	// Added is numbered as in the file after the commit, and Removed as in the file before it. A binary file has neither.
	Added, Removed []Line
	IsBinary       bool
}

// Line is a line of a file, without its ending. Numbers start at 1.
type Line struct {
	Number int
	Text   string
}

// NewLine drops what only says how a file is stored: the line's ending, and the byte order mark before the first line.
func NewLine(number int, stored string) Line {
	content := strings.TrimSuffix(strings.TrimSuffix(stored, "\n"), "\r")
	if number == 1 {
		content = strings.TrimPrefix(content, "\uFEFF")
	}
	return Line{Number: number, Text: content}
}

// patchParser reads a patch that has no lines of context.
type patchParser struct {
	changes []Change
	// inHunks is set after a file's header. From there, a line that starts with +++ is content.
	inHunks              bool
	nextAdded, nextOlder int
}

func parsePatch(patch io.Reader) ([]Change, error) {
	var parser patchParser
	reader := bufio.NewReaderSize(patch, 64<<10)
	for {
		line, err := reader.ReadString('\n')
		if errors.Is(err, io.EOF) {
			// A change of mode alone, or an empty file, has no header with a name.
			return slices.DeleteFunc(parser.changes, func(c Change) bool { return c.Path == "" }), nil
		}
		if err != nil {
			return nil, err
		}
		parser.add(strings.TrimSuffix(line, "\n"))
	}
}

func (p *patchParser) add(line string) {
	if strings.HasPrefix(line, "diff --git ") {
		p.changes = append(p.changes, Change{})
		p.inHunks = false
		return
	}
	if len(p.changes) == 0 {
		return
	}
	change := &p.changes[len(p.changes)-1]
	switch {
	case strings.HasPrefix(line, "@@ -"):
		older, newer, _ := strings.Cut(strings.TrimPrefix(line, "@@ -"), " +")
		p.nextOlder = leadingNumber(older)
		p.nextAdded = leadingNumber(newer)
		p.inHunks = true
	case !p.inHunks:
		change.readHeader(line)
	case change.IsBinary:
	case strings.Contains(line, "\x00"):
		*change = Change{Path: change.Path, EarlierPath: change.EarlierPath, IsBinary: true}
	case strings.HasPrefix(line, "+"):
		change.Added = append(change.Added, NewLine(p.nextAdded, line[1:]))
		p.nextAdded++
	case strings.HasPrefix(line, "-"):
		change.Removed = append(change.Removed, NewLine(p.nextOlder, line[1:]))
		p.nextOlder++
	}
}

func (c *Change) readHeader(line string) {
	if name, found := strings.CutPrefix(line, "rename from "); found {
		c.EarlierPath = unquote(name)
	}
	if name, found := strings.CutPrefix(line, "rename to "); found {
		c.Path = unquote(name)
	}
	// The later of the two lines counts. A deleted file has a name only in the first.
	if strings.HasPrefix(line, "--- ") || strings.HasPrefix(line, "+++ ") {
		name := unquote(line[len("+++ "):])
		if name != "/dev/null" {
			_, c.Path, _ = strings.Cut(name, "/")
		}
	}
}

// unquote reads a name as git prints it: in C's quotes if it has unusual characters, and before a tab if it has a space.
func unquote(printed string) string {
	printed = strings.TrimSuffix(printed, "\t")
	if name, err := strconv.Unquote(printed); err == nil && printed[0] == '"' {
		return name
	}
	return printed
}

// leadingNumber reads the start of a hunk's range, such as 12 from "12,3".
func leadingNumber(span string) int {
	if end := strings.IndexAny(span, ", "); end >= 0 {
		span = span[:end]
	}
	number, _ := strconv.Atoi(span)
	return number
}
