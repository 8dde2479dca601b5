package codex

import (
	"strconv"
	"strings"
	"time"

	"ccs/internal/rawjson"
)

// The types of line that are told apart.
const (
	metaLine      = "session_meta"
	contextLine   = "turn_context"
	compactedLine = "compacted"
	// An eventLine is for the screen, and a responseLine is the same conversation as the model is sent it.
	eventLine    = "event_msg"
	responseLine = "response_item"
	// An itemLine is an event of the type item_completed. Its members are those of the item.
	itemLine = "item_completed"
)

const (
	byteOrderMark = "\uFEFF"
	recordStart   = `{"timestamp":"`
)

// record is one line of a rollout. It shares the line's memory.
type record struct {
	line string
	// kind is the type of the payload, or of the item in it.
	kind      string
	timestamp rawjson.Value
	// ordinal numbers the lines of a paginated rollout, and is absent from the older formats.
	ordinal rawjson.Value
	// isBare is set for the oldest format, which has no envelope and no events.
	isBare  bool
	members []member
}

type member struct {
	key   string
	value rawjson.Value
}

// get returns a member of the payload.
func (r *record) get(key string) rawjson.Value {
	for _, m := range r.members {
		if m.key == key {
			return m.value
		}
	}
	return ""
}

func (r *record) isPaginated() bool { return r.ordinal != "" }

func (r *record) time() time.Time {
	at, _ := time.Parse(time.RFC3339, r.timestamp.Text())
	return at
}

// each visits the records of a line. There is more than one where a crash tore a line and the next was glued to it.
func (r *record) each(line string, visit func()) (isDamaged bool) {
	rest := strings.TrimSpace(strings.TrimPrefix(line, byteOrderMark))
	for rest != "" {
		read := r.parse(rest)
		if read > 0 {
			visit()
		}
		searchFrom := max(read, 1)
		next := strings.Index(rest[searchFrom:], recordStart)
		if next < 0 {
			return isDamaged || read == 0
		}
		isDamaged = true
		rest = rest[searchFrom+next:]
	}
	return isDamaged
}

// parse reads the record that json starts with. It returns how far it read, or 0 if the record is torn.
func (r *record) parse(json string) int {
	*r = record{members: r.members[:0]}
	if !strings.HasSuffix(json, "}") {
		return 0
	}
	start := r.findBody(json)
	if start == 0 {
		return r.parseAnyLayout(json)
	}
	length := rawjson.Members(json[start:], r.addMember)
	if length == 0 || start+length == len(json) {
		return 0
	}
	r.kind = r.get("type").Text()
	return start + length
}

// findBody reads the envelope as the client lays it out, and returns where the payload or its item starts, or else 0.
// That saves going through a long output once for each object around it.
func (r *record) findBody(json string) int {
	const (
		payloadKey, payloadReach = `,"payload":`, 128
		itemKey, itemReach       = `,"item":`, 256
	)
	start := strings.Index(json[:min(len(json), payloadReach)], payloadKey)
	if start < 0 || !strings.HasPrefix(json, recordStart) || strings.Contains(json[1:start], "{") {
		return 0
	}
	start += len(payloadKey)
	rawjson.Members(json[:start], r.addToEnvelope)
	if r.line == "" {
		return 0
	}
	payload := json[start:]
	if !strings.HasPrefix(payload, `{"type":"`+itemLine+`"`) {
		if r.line == eventLine && !strings.HasPrefix(payload, `{"type":"`) {
			return 0
		}
		return start
	}
	item := strings.Index(payload[:min(len(payload), itemReach)], itemKey)
	if item < 0 || strings.Contains(payload[1:item], "{") {
		return 0
	}
	r.line = itemLine
	return start + item + len(itemKey)
}

func (r *record) parseAnyLayout(json string) int {
	var payload rawjson.Value
	length := rawjson.Members(json, func(key string, value rawjson.Value) {
		r.addToEnvelope(key, value)
		if key == "payload" {
			payload = value
		}
	})
	if length == 0 {
		return 0
	}
	switch {
	case payload == "":
		payload = rawjson.Value(json[:length])
		r.isBare = true
		if r.line == "" && r.timestamp != "" {
			r.line = metaLine
		} else {
			r.line = responseLine
		}
	case r.line == eventLine && payload.Get("type").Text() == itemLine:
		r.line = itemLine
		payload = payload.Get("item")
	}
	payload.Members(r.addMember)
	r.kind = r.get("type").Text()
	return length
}

func (r *record) addToEnvelope(key string, value rawjson.Value) {
	switch key {
	case "timestamp":
		r.timestamp = value
	case "ordinal":
		r.ordinal = value
	case "type":
		r.line = value.Text()
	}
}

func (r *record) addMember(key string, value rawjson.Value) {
	r.members = append(r.members, member{key: key, value: value})
}

// isPrompt reports whether the record is something that a person said to the model.
func (r *record) isPrompt() bool {
	switch r.line {
	case itemLine:
		return r.kind == "UserMessage"
	case eventLine:
		// For a few versions, the client announced what it injected as prompts of other kinds.
		sort := r.get("kind").Text()
		return r.kind == "user_message" && (sort == "" || sort == "plain")
	}
	return r.isBare && r.get("role") == `"user"` && !isInjected(textOf(r.get("content")))
}

func (r *record) isReply() bool {
	switch r.line {
	case itemLine:
		return r.kind == "AgentMessage"
	case eventLine:
		return r.kind == "agent_message"
	}
	return r.isBare && r.get("role") == `"assistant"`
}

// isInjected reports whether the client wrote a text in the user's name.
func isInjected(said string) bool {
	said = strings.TrimSpace(said)
	for _, start := range [...]string{
		"# AGENTS.md instructions", "<environment_context>", "<user_instructions>", "<user_shell_command>", "<subagent_notification>",
	} {
		if strings.HasPrefix(said, start) {
			return true
		}
	}
	return false
}

// textOf reads a string, or joins a list of strings or of parts that have a text.
func textOf(content rawjson.Value) string {
	joined := content.Text()
	content.Items(func(part rawjson.Value) {
		if part.IsObject() {
			part = part.Get("text")
		}
		if joined == "" {
			joined = part.Text()
		} else if more := part.Text(); more != "" {
			joined += "\n" + more
		}
	})
	return joined
}

// nthCallID names one of the calls that a patch of several files is shown as, counting from 0.
func nthCallID(id string, n int) string {
	if n == 0 {
		return id
	}
	return id + "-" + strconv.Itoa(n+1)
}
