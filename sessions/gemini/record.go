package gemini

import (
	"strings"
	"time"

	"ccs/internal/rawjson"
)

const byteOrderMark = "\ufeff"

// The types of message that are more than a notice.
const (
	userType  = `"user"`
	modelType = `"gemini"`
)

// record is one line of a transcript: a message, the metadata, or a change to what came before. It shares its line's memory.
type record struct {
	json rawjson.Value
	// These are a message's.
	id, kind, timestamp, content, displayContent, thoughts, tokens, model rawjson.Value
	calls                                                                 []toolCall
	// metadata is the first line, or the members that a "$set" changes.
	metadata rawjson.Value
	rewindTo rawjson.Value
	isPatch  bool
}

// toolCall is a call in a message, with its result once it has one.
type toolCall struct {
	id, name, args, status, timestamp, result, display, agentID rawjson.Value
}

// read parses a line. If the line is damaged, the record is the whole one that it ends with, or else empty.
func (r *record) read(line string) (damaged bool) {
	line = strings.TrimSpace(strings.TrimPrefix(line, byteOrderMark))
	if r.parse(line) || line == "" {
		return false
	}
	// After a crash, the client appends the next record to the torn one.
	const mostTries = 64
	for range mostTries {
		line = fromNextRecord(line)
		if line == "" || r.parse(line) && (r.isMessage() || r.isChange()) {
			return true
		}
	}
	r.parse("")
	return true
}

// fromNextRecord skips to the next place at which a record may start.
func fromNextRecord(line string) string {
	for {
		brace := strings.IndexByte(line[min(1, len(line)):], '{')
		if brace < 0 {
			return ""
		}
		line = line[brace+1:]
		if strings.HasPrefix(line, `{"id":`) || strings.HasPrefix(line, `{"$`) {
			return line
		}
	}
}

// parse reports whether json is one whole object. If it is not, the record is empty.
func (r *record) parse(json string) bool {
	*r = record{json: rawjson.Value(json), calls: r.calls[:0]}
	if length := rawjson.Members(json, r.setMember); length > 0 && length == len(json) {
		return true
	}
	*r = record{calls: r.calls[:0]}
	return false
}

func (r *record) setMember(key string, v rawjson.Value) {
	switch key {
	case "id":
		r.id = v
	case "type":
		r.kind = v
	case "timestamp":
		r.timestamp = v
	case "content":
		r.content = v
	case "displayContent":
		r.displayContent = v
	case "thoughts":
		r.thoughts = v
	case "tokens":
		r.tokens = v
	case "model":
		r.model = v
	case "toolCalls":
		v.Items(func(call rawjson.Value) { r.calls = append(r.calls, toolCallIn(call)) })
	case "sessionId":
		r.metadata = r.json
	case "$set":
		r.metadata = v
	case "$rewindTo":
		r.rewindTo = v
	case "$patch":
		r.isPatch = true
	}
}

func toolCallIn(object rawjson.Value) (call toolCall) {
	object.Members(func(key string, v rawjson.Value) {
		switch key {
		case "id":
			call.id = v
		case "name":
			call.name = v
		case "args":
			call.args = v
		case "status":
			call.status = v
		case "timestamp":
			call.timestamp = v
		case "result":
			call.result = v
		case "resultDisplay":
			call.display = v
		case "agentId":
			call.agentID = v
		}
	})
	return call
}

func (r *record) isMessage() bool { return r.kind != "" }

// isChange reports whether the record changes the metadata or earlier messages.
func (r *record) isChange() bool { return r.metadata != "" || r.rewindTo != "" || r.isPatch }

// isFinished reports whether the call has run, or never will.
func (c *toolCall) isFinished() bool {
	return c.status == `"success"` || c.status == `"error"` || c.status == `"cancelled"` || c.status == "" && c.result.IsArray()
}

// timeOf is zero for anything but a time.
func timeOf(timestamp rawjson.Value) time.Time {
	at, _ := time.Parse(time.RFC3339, timestamp.Text())
	return at
}

// isTimeStamp recognises, without parsing it, the line that the client writes after each new message.
func isTimeStamp(line string) bool {
	const opening, longest = `{"$set":{"lastUpdated":"`, len(`{"$set":{"lastUpdated":"2006-01-02T15:04:05.000Z"}}` + "\r\n")
	return len(line) <= longest && strings.HasPrefix(line, opening) && strings.HasSuffix(strings.TrimRight(line, "\r\n"), `"}}`)
}
