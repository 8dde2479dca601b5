package gemini

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"ccs/internal/disk"
	"ccs/internal/rawjson"
	"ccs/internal/text"
	"ccs/sessions"
)

// source opens the files of a data dir. It gives a transcript of the older format as the lines that today's client would write.
type source struct{ dataDir string }

func (s source) pathOf(name string) string { return filepath.Join(s.dataDir, filepath.FromSlash(name)) }

func (s source) Open(name string) (sessions.File, error) {
	if !filepath.IsLocal(filepath.FromSlash(name)) {
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
	}
	file, err := disk.Open(s.pathOf(name))
	if err != nil {
		return nil, err
	}
	if !isLegacy(name) || strings.Contains(name, "/"+toolOutputsDir+"/") {
		return file, nil
	}
	defer file.Close()
	if file.Size() > sessions.MaxLine {
		return nil, fmt.Errorf("%s is larger than the limit of %d MB", s.pathOf(name), sessions.MaxLine>>20)
	}
	content, err := sessions.ReadAt(file, make([]byte, file.Size()), 0, file.Size())
	if err != nil {
		return nil, err
	}
	return sessions.InMemory(legacyAsLines(content)), nil
}

// legacyAsLines turns one object with "messages" into a line of metadata, a line for each message, and a line of the metadata
// that followed them. What cannot be parsed becomes a last line, which counts as damaged. It overwrites content.
func legacyAsLines(content []byte) string {
	object := strings.TrimPrefix(withoutLayout(content), byteOrderMark)
	const messagesKey = `"messages":`
	before, rest, found := strings.Cut(object, messagesKey)
	rest, isList := strings.CutPrefix(strings.TrimLeft(rest, " "), "[")
	if !found || !isList {
		return object + "\n"
	}
	var lines strings.Builder
	lines.Grow(len(object) + len(`{"$set":{}}`))
	lines.WriteString(strings.TrimRight(before, ", ") + "}\n")
	for {
		rest = strings.TrimLeft(rest, ", ")
		length := rawjson.Members(rest, func(string, rawjson.Value) {})
		if length == 0 {
			break
		}
		lines.WriteString(rest[:length])
		lines.WriteByte('\n')
		rest = rest[length:]
	}
	if after, isClosed := strings.CutPrefix(rest, "]"); isClosed {
		lines.WriteString(`{"$set":{` + strings.TrimLeft(after, ", ") + "}\n")
	} else {
		lines.WriteString("[" + rest + "\n")
	}
	return lines.String()
}

// withoutLayout drops line breaks and indentation, in place. Neither can be inside a JSON string.
func withoutLayout(content []byte) string {
	length := 0
	for line := range strings.Lines(text.View(content)) {
		length += copy(content[length:], strings.Trim(line, " \t\r\n"))
	}
	return text.View(content[:length])
}
