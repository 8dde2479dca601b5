package demo

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"ccs/internal/rawjson"
	"ccs/sessions/claude"
)

// Transcript builds one session's records as the client writes them. Tests use it for fixtures.
//
// Many methods take pieces of JSON. A "members" argument is the inside of an object, such as `"a":1,"b":2`.
type Transcript struct {
	ID, Dir, Branch, Model, Version string
	// Entrypoint is "cli", or "sdk-cli" for print mode, and empty for older clients.
	Entrypoint string
	// Slug is the name of the session's plan file, if it has one.
	Slug string
	// Now is the time of the latest record. Each new record moves it on by a few seconds.
	Now time.Time

	// agentID is set only in a subagent's transcript.
	agentID string
	// parentUUID is the record that the next one will follow.
	parentUUID string
	// messageID names the model's current message. It is empty once a user record has ended that message.
	messageID                   string
	contextTokens, outputTokens int
	// lines is the main file, and history holds the lines that Write has yet to add to history.jsonl.
	lines, history []byte
	// files are other files of the session, by their path in the data dir.
	files  map[string]string
	agents []*Transcript
	// lost is set if Write leaves the main file out, as if the client's cleanup had taken only that.
	lost   bool
	random *rand.Rand
}

// The made-up context starts at initialContextTokens, and starts over when it reaches maxContextTokens.
const (
	initialContextTokens = 14000
	maxContextTokens     = 180000
)

// New starts a session in dir. The seed decides its id and everything else that is random.
func New(seed uint64, dir string, start time.Time) *Transcript {
	t := &Transcript{
		Dir:           dir,
		Branch:        "main",
		Model:         "claude-sonnet-4-5-20250929",
		Version:       "2.1.358",
		Entrypoint:    "cli",
		Now:           start,
		contextTokens: initialContextTokens,
		files:         map[string]string{},
		random:        rand.New(rand.NewPCG(seed, 0x636373)),
	}
	t.ID = t.randomUUID()
	return t
}

// Place is where Write puts the session.
func (t *Transcript) Place() claude.Place {
	return claude.Place{Folder: claude.FolderName(t.Dir), ID: t.ID}
}

// Bytes returns the main file so far.
func (t *Transcript) Bytes() []byte { return t.lines }

// Size counts the session's bytes so far, subagents included.
func (t *Transcript) Size() int {
	size := len(t.lines)
	for _, agent := range t.agents {
		size += agent.Size()
	}
	return size
}

// LastUUID is the uuid of the latest message.
func (t *Transcript) LastUUID() string { return t.parentUUID }

// isFromOldClient reports whether the session imitates a client that recorded no entrypoint, and laid its files out differently.
func (t *Transcript) isFromOldClient() bool { return t.Entrypoint == "" }

var quote = rawjson.Quote

func (t *Transcript) randomUUID() string {
	high := t.random.Uint64()
	low := t.random.Uint64()
	return fmt.Sprintf("%08x-%04x-4%03x-a%03x-%012x", high>>32, high>>16&0xffff, high&0xfff, low>>52, low&0xffffffffffff)
}

// randomBase64 returns size random bytes, encoded as base64.
func (t *Transcript) randomBase64(size int) string {
	raw := make([]byte, size)
	for i := range raw {
		raw[i] = byte(t.random.Uint32())
	}
	return base64.StdEncoding.EncodeToString(raw)
}

// randomID returns an id in the API's style, such as "msg_01" and 22 letters or digits.
func (t *Transcript) randomID(prefix string) string {
	alphanumeric := strings.NewReplacer("+", "x", "/", "y").Replace(t.randomBase64(18))
	return prefix + "_01" + alphanumeric[:22]
}

func (t *Transcript) timestamp() string { return t.Now.UTC().Format("2006-01-02T15:04:05.000Z") }

// Raw appends text as it is.
func (t *Transcript) Raw(text string) *Transcript {
	t.lines = append(t.lines, text...)
	return t
}

// Meta appends a metadata record with the given members.
func (t *Transcript) Meta(kind, members string) *Transcript {
	t.lines = fmt.Appendf(t.lines, `{"type":%q,%s,"sessionId":%q}`+"\n", kind, members, t.ID)
	return t
}

// Record appends a record of the conversation, as a child of the previous one.
func (t *Transcript) Record(kind, members string) *Transcript {
	parent := "null"
	if t.parentUUID != "" {
		parent = quote(t.parentUUID)
	}
	uuid := t.randomUUID()
	t.parentUUID = uuid
	t.Now = t.Now.Add(time.Duration(300+t.random.IntN(9000)) * time.Millisecond)

	isSubagent := t.agentID != ""
	optional := optionalMember("agentId", t.agentID) + optionalMember("entrypoint", t.Entrypoint) + optionalMember("slug", t.Slug)
	branch := cmp.Or(t.Branch, "HEAD")
	const format = `{"parentUuid":%s,"isSidechain":%t,%s,"type":"%s","uuid":"%s","timestamp":"%s","userType":"external"%s,` +
		`"cwd":%s,"sessionId":"%s","version":"%s","gitBranch":%s}` + "\n"
	t.lines = fmt.Appendf(t.lines, format,
		parent, isSubagent, members, kind, uuid, t.timestamp(), optional, quote(t.Dir), t.ID, t.Version, quote(branch))
	return t
}

// optionalMember returns `,"name":"value"`, or nothing if the value is empty.
func optionalMember(name, value string) string {
	if value == "" {
		return ""
	}
	return "," + quote(name) + ":" + quote(value)
}

// User appends a user record whose content is the given JSON. moreMembers is empty, or starts with a comma.
func (t *Transcript) User(content, moreMembers string) *Transcript {
	t.messageID = ""
	return t.Record("user", `"message":{"role":"user","content":`+content+"}"+moreMembers)
}

// Prompt appends what a person typed, and its line in history.jsonl.
func (t *Transcript) Prompt(text string) *Transcript {
	t.User(quote(text), "")
	t.addHistory(text, "")
	return t
}

// addHistory adds a line to history.jsonl, if a person could have typed in this conversation. pastes is JSON members.
func (t *Transcript) addHistory(typed, pastes string) {
	if t.agentID == "" && t.Entrypoint != "sdk-cli" {
		t.history = fmt.Appendf(t.history, `{"display":%s,"pastedContents":{%s},"timestamp":%d,"project":%s,"sessionId":%q}`+"\n",
			quote(typed), pastes, t.Now.UnixMilli(), quote(t.Dir), t.ID)
	}
}

// Assistant appends one content block. Blocks with no user record between them share a message id.
func (t *Transcript) Assistant(block string) *Transcript {
	if t.messageID == "" {
		t.messageID = t.randomID("msg")
		t.outputTokens = 0
		t.contextTokens = (t.contextTokens + 400 + t.random.IntN(1200)) % maxContextTokens
	}
	t.outputTokens += 8 + len(block)/4

	const format = `"message":{"model":"%s","id":"%s","type":"message","role":"assistant","content":[%s],` +
		`"stop_reason":null,"stop_sequence":null,"usage":%s},"requestId":"%s"`
	requestID := "req" + strings.TrimPrefix(t.messageID, "msg")
	return t.Record("assistant", fmt.Sprintf(format, t.Model, t.messageID, block, t.usage(), requestID))
}

// usage returns plausible token counts for the current message, as JSON.
func (t *Transcript) usage() string {
	input := 3 + t.contextTokens%9
	cacheWrite := 200 + t.contextTokens%1700
	const format = `{"input_tokens":%d,"cache_creation_input_tokens":%d,"cache_read_input_tokens":%d,` +
		`"cache_creation":{"ephemeral_5m_input_tokens":%d,"ephemeral_1h_input_tokens":0},"output_tokens":%d,"service_tier":"standard"}`
	return fmt.Sprintf(format, input, cacheWrite, t.contextTokens, cacheWrite, t.outputTokens)
}

// Reply appends the model's text.
func (t *Transcript) Reply(text string) *Transcript {
	return t.Assistant(textBlock(text))
}

// Think appends a thinking block with its signature.
func (t *Transcript) Think(text string) *Transcript {
	signature := t.randomBase64(600 + len(text)*2)
	return t.Assistant(`{"type":"thinking","thinking":` + quote(text) + `,"signature":"` + signature + `"}`)
}

// Call appends a tool call, and returns its id.
func (t *Transcript) Call(name, input string) string {
	id := t.randomID("toolu")
	t.Assistant(`{"type":"tool_use","id":"` + id + `","name":"` + name + `","input":` + input + "}")
	return id
}

// Result answers a call. detail is the client's structured copy, as JSON.
func (t *Transcript) Result(id, output, detail string, failed bool) *Transcript {
	block := fmt.Sprintf(`[{"tool_use_id":"%s","type":"tool_result","content":%s,"is_error":%t}]`, id, quote(output), failed)
	return t.User(block, `,"toolUseResult":`+detail)
}

// succeed answers a call with a result that is not an error.
func (t *Transcript) succeed(id, output, detail string) *Transcript {
	const failed = false
	return t.Result(id, output, detail, failed)
}
