package claude

import (
	"slices"
	"strings"
	"time"

	"ccs/internal/rawjson"
	"ccs/sessions"
)

// Record is one JSON object of a transcript, cut into its top-level members.
// Like its line, it is only valid during the visit.
type Record struct {
	// raw is the whole object, and kind is its "type".
	raw  rawjson.Value
	kind string

	subtype, uuid, parent, session, cwd, branch, timestamp, entrypoint, slug rawjson.Value
	toolResult, content, attachment, origin, requestID                       rawjson.Value

	message message
	// relayed is a subagent's record that a progress record has a copy of, and relayedFrom is that subagent's id.
	relayed, relayedFrom rawjson.Value

	meta, sidechain, compactSummary bool

	// These come from whoever reads the record, not from the JSON. Long texts are decoded into scratch.
	// file has the records around this one, and may be nil.
	file    sessions.File
	options sessions.ReadOptions
	scratch []byte
}

// set stores one member of the object, if it is one that ccs uses.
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
	case "requestId":
		r.requestID = v
	case "slug":
		r.slug = v
	case "toolUseResult":
		r.toolResult = v
	case "content":
		r.content = v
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

// parse reads the object that json starts with, and reports whether it is whole.
func (r *Record) parse(json string) bool {
	*r = Record{}
	if !rawjson.Value(json).IsObject() {
		return false
	}
	reader := rawjson.NewReader(json)
	for key := range reader.Members() {
		switch key {
		case "message":
			r.message.read(&reader)
		case "data":
			r.readProgress(&reader)
		default:
			r.set(key, reader.Value())
		}
	}
	r.raw = reader.Since(0)
	return r.raw != ""
}

// readProgress reads the data of a progress record.
func (r *Record) readProgress(reader *rawjson.Reader) {
	for key := range reader.Members() {
		switch v := reader.Value(); key {
		case "message":
			r.relayed = v
		case "agentId":
			r.relayedFrom = v
		}
	}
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
	for line != "" {
		if !r.parse(line) {
			r.salvage(line, visit)
			return true
		}
		line = skipPadding(line[len(r.raw):])
		visit(r)
	}
	return false
}

// salvage visits the whole records that follow a torn one on the same line. It finds them from the end.
func (r *Record) salvage(line string, visit func(*Record)) {
	var salvaged []string
	for {
		start := lastObject(line)
		if start <= 0 {
			break
		}
		isWhole := r.parse(line[start:])
		// An object that is nested in the torn record is whole too, but has no id of its own.
		hasID := r.session != "" || r.uuid != ""
		if !isWhole || r.kind == "" || !hasID {
			break
		}
		salvaged = append(salvaged, line[start:])
		line = line[:start]
	}
	for _, object := range slices.Backward(salvaged) {
		r.parse(object)
		visit(r)
	}
}

const space = " \t\r\n"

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
	depth := 0
	quoted := false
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
			depth--
			if depth == 0 {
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
