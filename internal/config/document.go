package config

import (
	"errors"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"ccs/internal/rawjson"
)

// document is the text of the settings file. An edit splices the text at positions that the TOML parser reports,
// so comments, spacing and order stay as the user wrote them.
type document struct {
	text    string
	entries []entry
}

// entry is a [table] header or a key with its value.
type entry struct {
	path     keyPath
	isHeader bool
	// isInlineTable is set if the value is in braces, and isMember if the entry is itself inside braces.
	isInlineTable, isMember bool
	// The entry is text[start:end]. Its value, if it has one, is text[valueStart:end].
	start, valueStart, end int
	// insertAt is for a header or an inline table: the end of its last entry, or of its opening if it has none.
	insertAt int
}

// keyPath is a key's full name, such as {"prices", "my-model", "input"}, however the file spreads it over headers and dots.
type keyPath []string

// hasPrefix ignores case as the decoder does, which is everywhere but in a model's name.
func (p keyPath) hasPrefix(prefix keyPath) bool {
	if len(p) < len(prefix) {
		return false
	}
	for i, name := range prefix {
		isModel := i == 1
		if !strings.EqualFold(p[i], name) || isModel && p[i] != name {
			return false
		}
	}
	return true
}

func (p keyPath) equals(other keyPath) bool { return len(p) == len(other) && p.hasPrefix(other) }

// spell writes the path as a dotted key, without its first skip names. A model's name is quoted, since it can hold dots.
func (p keyPath) spell(skip int) string {
	names := slices.Clone(p)
	if len(names) > 1 {
		names[1] = rawjson.Quote(names[1])
	}
	return strings.Join(names[skip:], ".")
}

func parseDocument(text string) (*document, error) {
	d := &document{text: text}
	var parser unstable.Parser
	parser.Reset([]byte(text))
	var table keyPath
	header := -1 // The index of the current table's entry.
	for parser.NextExpression() {
		node := parser.Expression()
		if node.Kind != unstable.KeyValue {
			header = len(d.entries)
			table = d.addHeader(node)
			continue
		}
		end := d.addKeyValue(node, table)
		if header >= 0 {
			d.entries[header].insertAt = end
		}
	}
	return d, parser.Error()
}

// readKey returns the names in a node's dotted key, and where the key starts and ends.
func readKey(node *unstable.Node) (names keyPath, start, end int) {
	for key := node.Key(); key.Next(); {
		position := key.Node().Raw
		if names == nil {
			start = int(position.Offset)
		}
		end = int(position.Offset + position.Length)
		names = append(names, string(key.Node().Data))
	}
	return names, start, end
}

// addHeader records a [table] or [[table]] line, and returns the table's path.
func (d *document) addHeader(node *unstable.Node) keyPath {
	path, keyStart, keyEnd := readKey(node)
	start := len(strings.TrimRight(d.text[:keyStart], "[ \t"))
	end := d.skip(d.skip(keyEnd, " \t"), "]")
	d.entries = append(d.entries, entry{path: path, isHeader: true, start: start, end: end, insertAt: end})
	return path
}

// addKeyValue records a key of a table, followed by the members of its value if that is an inline table. It returns the value's end.
func (d *document) addKeyValue(node *unstable.Node, table keyPath) (end int) {
	names, keyStart, keyEnd := readKey(node)
	path := slices.Concat(table, names)
	valueStart := d.skip(keyEnd, "= \t")
	end = int(node.Raw.Offset + node.Raw.Length)
	index := len(d.entries)
	d.entries = append(d.entries, entry{path: path, start: keyStart, valueStart: valueStart, end: end})
	if node.Value().Kind != unstable.InlineTable {
		return end
	}
	insertAt := valueStart + len("{")
	for members := node.Value().Children(); members.Next(); {
		member := len(d.entries)
		insertAt = d.addKeyValue(members.Node(), path)
		d.entries[member].isMember = true
	}
	d.entries[index].isInlineTable = true
	d.entries[index].insertAt = insertAt
	return end
}

// skip returns the first offset, from the given one on, whose character is not one of chars.
func (d *document) skip(offset int, chars string) int {
	return len(d.text) - len(strings.TrimLeft(d.text[offset:], chars))
}

// nextLine returns the start of the line after an offset, or else the end of the text.
func (d *document) nextLine(offset int) int {
	if length := strings.IndexByte(d.text[offset:], '\n'); length >= 0 {
		return offset + length + 1
	}
	return len(d.text)
}

// lineBreak is the one that the file already uses.
func (d *document) lineBreak() string {
	if strings.Contains(d.text, "\r\n") {
		return "\r\n"
	}
	return "\n"
}

// splice replaces text[start:end], and finds the entries again.
func (d *document) splice(start, end int, replacement string) error {
	edited, err := parseDocument(d.text[:start] + replacement + d.text[end:])
	*d = *edited
	return err
}

// hasValue reports whether a key stands before an equals sign.
func (d *document) hasValue(path keyPath) bool {
	return slices.ContainsFunc(d.entries, func(e entry) bool { return !e.isHeader && e.path.equals(path) })
}

// mentions reports whether a key, or any key below it, is in the document.
func (d *document) mentions(path keyPath) bool {
	return slices.ContainsFunc(d.entries, func(e entry) bool { return e.path.hasPrefix(path) })
}

// set gives a key a value, which is written in TOML.
func (d *document) set(path keyPath, literal string) error {
	if !d.hasValue(path) {
		return d.insert(path, literal)
	}
	// A key can stand twice in different case. Going backward keeps the earlier positions valid.
	for _, e := range slices.Backward(d.entries) {
		if e.isHeader || !e.path.equals(path) {
			continue
		}
		if err := d.splice(e.valueStart, e.end, literal); err != nil {
			return err
		}
	}
	return nil
}

// insert adds a key at the end of the innermost table that it belongs to.
func (d *document) insert(path keyPath, literal string) error {
	table := entry{insertAt: d.endOfTopLevel()}
	for _, e := range d.entries {
		isTable := e.isHeader || e.isInlineTable
		if isTable && path.hasPrefix(e.path) && len(table.path) < len(e.path) && len(e.path) < len(path) {
			table = e
		}
	}
	assignment := path.spell(len(table.path)) + " = " + literal
	if table.isInlineTable {
		if isEmpty := table.insertAt == table.valueStart+len("{"); !isEmpty {
			assignment = ", " + assignment
		}
		return d.splice(table.insertAt, table.insertAt, assignment)
	}
	at := d.nextLine(table.insertAt)
	line := assignment + d.lineBreak()
	if !strings.HasSuffix(d.text[:at], "\n") {
		line = d.lineBreak() + line
	}
	return d.splice(at, at, line)
}

// endOfTopLevel returns the end of the last key before the first header. There is always one, namely the version.
func (d *document) endOfTopLevel() (end int) {
	for _, e := range d.entries {
		if e.isHeader {
			break
		}
		end = max(end, e.end)
	}
	return end
}

// remove takes out a key or a table, and everything below it.
func (d *document) remove(path keyPath) error {
	// Removing an entry leaves the ones before it at their indexes.
	for i := len(d.entries) - 1; i >= 0; i-- {
		if !d.entries[i].path.hasPrefix(path) {
			continue
		}
		start, end := d.extent(d.entries[i])
		if err := d.splice(start, end, ""); err != nil {
			return err
		}
	}
	return nil
}

// extent returns what goes with an entry that is removed: its comma inside braces, or else its line. A comment stays.
func (d *document) extent(e entry) (start, end int) {
	before := strings.TrimRight(d.text[:e.start], " \t")
	next := d.skip(e.end, " \t")
	switch {
	case e.isMember && strings.HasPrefix(d.text[next:], ","):
		return len(before), next + len(",")
	case e.isMember:
		return len(strings.TrimSuffix(before, ",")), e.end
	case strings.HasPrefix(d.text[next:], "#"):
		return e.start, next
	}
	return len(before), d.nextLine(e.end)
}

// parseToEdit is parseDocument for a file whose only syntax error may be in the value that is about to be replaced,
// as in `storage_cap = 2GB`, which lacks its quotes.
func parseToEdit(text string, path keyPath) (*document, error) {
	d, err := parseDocument(text)
	if err == nil {
		return d, nil
	}
	syntaxErr := toml.Unmarshal([]byte(text), new(struct{}))
	located, isLocated := errors.AsType[*toml.DecodeError](syntaxErr)
	if !isLocated {
		return nil, err
	}
	lines := strings.SplitAfter(text, "\n")
	row, _ := located.Position()
	row = min(row, len(lines)) - 1
	lines[row] = withPlaceholderValue(lines[row])
	lineStart := len(strings.Join(lines[:row], ""))

	d, err = parseDocument(strings.Join(lines, ""))
	isTheBrokenLine := func(e entry) bool {
		return !e.isHeader && e.path.equals(path) && lineStart <= e.start && e.start < d.nextLine(lineStart)
	}
	if err != nil || !slices.ContainsFunc(d.entries, isTheBrokenLine) {
		return nil, describeDecodeError(text, located)
	}
	return d, nil
}

// withPlaceholderValue replaces the value on a `key = value # comment` line with one that parses.
func withPlaceholderValue(line string) string {
	key, value, found := strings.Cut(line, "=")
	if !found {
		return line
	}
	valueEnd := strings.Index(value, " #")
	if valueEnd < 0 {
		valueEnd = len(strings.TrimRight(value, "\r\n"))
	}
	return key + "= 0" + value[valueEnd:]
}
