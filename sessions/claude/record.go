package claude

import (
	"strings"
	"time"

	"ccs/internal/rawjson"
	"ccs/sessions"
)

// Record is one JSON object of a transcript, cut into its top-level members.
// Like its line, it is only valid during the visit.
type Record struct {
	raw  rawjson.Value
	kind string

	subtype, uuid, parent, session, cwd, branch, timestamp, entrypoint, slug rawjson.Value
	message, toolResult, content, data, attachment, origin                   rawjson.Value

	meta, sidechain, compactSummary bool
	// options and room are the reader's, and no members. Long texts are decoded into room.
	options sessions.ReadOptions
	room    []byte
}

func (r *Record) set(key string, v rawjson.Value) {
	switch key {
	case "type":
		r.kind = v.Text()
	case "subtype":
		r.subtype = v
	case "uuid":
		r.uuid = v
	case "parentUuid":
		r.parent = v
	case "sessionId":
		r.session = v
	case "cwd":
		r.cwd = v
	case "gitBranch":
		r.branch = v
	case "timestamp":
		r.timestamp = v
	case "entrypoint":
		r.entrypoint = v
	case "slug":
		r.slug = v
	case "message":
		r.message = v
	case "toolUseResult":
		r.toolResult = v
	case "content":
		r.content = v
	case "data":
		r.data = v
	case "attachment":
		r.attachment = v
	case "origin":
		r.origin = v
	case "isMeta":
		r.meta = v == "true"
	case "isSidechain":
		r.sidechain = v == "true"
	case "isCompactSummary":
		r.compactSummary = v == "true"
	}
}

func (r *Record) parse(text string) bool {
	*r = Record{}
	r.raw = rawjson.Value(text[:rawjson.Members(text, r.set)])
	return r.raw != ""
}

// UUID is empty for metadata records.
func (r *Record) UUID() string { return r.uuid.Text() }

// Time is zero when the record has none.
func (r *Record) Time() time.Time {
	at, _ := time.Parse(time.RFC3339, r.timestamp.Text())
	return at
}

// Each visits the records on a line, reusing r. It reports whether the line
// also held something that is not a record.
func (r *Record) Each(line string, visit func(*Record)) (damaged bool) {
	line = skipPadding(line)
	for line != "" && r.parse(line) {
		line = skipPadding(line[len(r.raw):])
		visit(r)
	}
	if line == "" {
		return false
	}
	// Half a record followed by whole ones. A nested object of the half has no id of its own.
	var salvaged []string
	for rest := line; ; {
		start := lastObject(rest)
		if start <= 0 || !r.parse(rest[start:]) || r.kind == "" || r.session == "" && r.uuid == "" {
			break
		}
		salvaged, rest = append(salvaged, rest[start:]), rest[:start]
	}
	for i := len(salvaged) - 1; i >= 0; i-- {
		r.parse(salvaged[i])
		visit(r)
	}
	return true
}

// skipPadding drops white space, a byte order mark, and the NULs that a crash can leave.
func skipPadding(text string) string {
	switch {
	case text == "\n":
		return ""
	case text != "" && text[0] == '{':
		return text
	}
	return strings.TrimLeft(text, space+"\x00\ufeff")
}

// lastObject finds where the object that ends text begins, reading backwards. It is -1 without one.
func lastObject(text string) int {
	text = strings.TrimRight(text, space+"\x00")
	if !strings.HasSuffix(text, "}") {
		return -1
	}
	depth, quoted := 0, false
	for i := len(text) - 1; i >= 0; i-- {
		switch c := text[i]; {
		case c == '"':
			if backslashes := i - len(strings.TrimRight(text[:i], `\`)); backslashes%2 == 0 {
				quoted = !quoted
			}
		case quoted:
		case c == '}':
			depth++
		case c == '{':
			if depth--; depth == 0 {
				return i
			}
		}
	}
	return -1
}

// Records visits every record in f[from:to], with the line that holds it.
func Records(f sessions.File, from, to int64, visit func(sessions.Line, *Record) error) error {
	var record Record
	return sessions.Lines(f, from, to, func(line sessions.Line) (err error) {
		record.Each(line.Text, func(r *Record) {
			if err == nil {
				err = visit(line, r)
			}
		})
		return err
	})
}
