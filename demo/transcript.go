package demo

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"time"

	"ccs/internal/disk"
	"ccs/internal/rawjson"
	"ccs/sessions/claude"
)

// Transcript builds one session's records as the client writes them. Tests use it for fixtures.
type Transcript struct {
	ID, Dir, Branch, Model, Version string
	// Entrypoint is "cli", or "sdk-cli" for print mode, and empty for older clients.
	Entrypoint string
	Slug       string
	Now        time.Time

	agentID, parent, message string
	context, output          int
	lines, history           []byte
	// files are other files of the session, by their path in the data dir.
	files  map[string]string
	agents []*Transcript
	random *rand.Rand
}

// New starts a session in dir. The seed decides its id and everything else that is random.
func New(seed uint64, dir string, start time.Time) *Transcript {
	t := &Transcript{
		Dir: dir, Branch: "main", Model: "claude-sonnet-4-5-20250929", Version: "2.1.358", Entrypoint: "cli", Now: start,
		context: 14000, files: map[string]string{}, random: rand.New(rand.NewPCG(seed, 0x636373)),
	}
	t.ID = t.uuid()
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
func (t *Transcript) LastUUID() string { return t.parent }

var quote = rawjson.Quote

func (t *Transcript) uuid() string {
	a, b := t.random.Uint64(), t.random.Uint64()
	return fmt.Sprintf("%08x-%04x-4%03x-a%03x-%012x", a>>32, a>>16&0xffff, a&0xfff, b>>52, b&0xffffffffffff)
}

func (t *Transcript) noise(bytes int) string {
	raw := make([]byte, bytes)
	for i := range raw {
		raw[i] = byte(t.random.Uint32())
	}
	return base64.StdEncoding.EncodeToString(raw)
}

func (t *Transcript) token(prefix string) string {
	return prefix + "_01" + strings.NewReplacer("+", "x", "/", "y").Replace(t.noise(18))[:22]
}

func (t *Transcript) stamp() string { return t.Now.UTC().Format("2006-01-02T15:04:05.000Z") }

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

// Record appends a link of the chain with the given members.
func (t *Transcript) Record(kind, members string) *Transcript {
	parent, optional := "null", ""
	if t.parent != "" {
		parent = quote(t.parent)
	}
	for _, member := range [][2]string{{"agentId", t.agentID}, {"entrypoint", t.Entrypoint}, {"slug", t.Slug}} {
		if member[1] != "" {
			optional += "," + quote(member[0]) + ":" + quote(member[1])
		}
	}
	t.parent, t.Now = t.uuid(), t.Now.Add(time.Duration(300+t.random.IntN(9000))*time.Millisecond)
	t.lines = fmt.Appendf(t.lines,
		`{"parentUuid":%s,"isSidechain":%t,%s,"type":"%s","uuid":"%s","timestamp":"%s","userType":"external"%s,"cwd":%s,"sessionId":"%s","version":"%s","gitBranch":%s}`+"\n",
		parent, t.agentID != "", members, kind, t.parent, t.stamp(), optional, quote(t.Dir), t.ID, t.Version, quote(cmp.Or(t.Branch, "HEAD")))
	return t
}

// User appends a user record whose content is the given JSON.
func (t *Transcript) User(content, moreMembers string) *Transcript {
	t.message = ""
	return t.Record("user", `"message":{"role":"user","content":`+content+"}"+moreMembers)
}

// Prompt appends what a person typed, and its line in history.jsonl.
func (t *Transcript) Prompt(text string) *Transcript {
	t.User(quote(text), "")
	if t.agentID == "" && t.Entrypoint != "sdk-cli" {
		t.history = fmt.Appendf(t.history, `{"display":%s,"pastedContents":{},"timestamp":%d,"project":%s,"sessionId":%q}`+"\n",
			quote(text), t.Now.UnixMilli(), quote(t.Dir), t.ID)
	}
	return t
}

// Assistant appends one content block. Blocks with no user record between them share a message id.
func (t *Transcript) Assistant(block string) *Transcript {
	return t.Record("assistant", `"message":`+t.assistantMessage(block)+`,"requestId":"req`+t.message[3:]+`"`)
}

func (t *Transcript) assistantMessage(block string) string {
	if t.message == "" {
		t.message, t.output = t.token("msg"), 0
		t.context = (t.context + 400 + t.random.IntN(1200)) % 180000
	}
	t.output += 8 + len(block)/4
	written := 200 + t.context%1700
	return fmt.Sprintf(`{"model":"%s","id":"%s","type":"message","role":"assistant","content":[%s],"stop_reason":null,"stop_sequence":null,`+
		`"usage":{"input_tokens":%d,"cache_creation_input_tokens":%d,"cache_read_input_tokens":%d,`+
		`"cache_creation":{"ephemeral_5m_input_tokens":%d,"ephemeral_1h_input_tokens":0},"output_tokens":%d,"service_tier":"standard"}}`,
		t.Model, t.message, block, 3+t.context%9, written, t.context, written, t.output)
}

// Reply appends the model's text.
func (t *Transcript) Reply(text string) *Transcript {
	return t.Assistant(`{"type":"text","text":` + quote(text) + "}")
}

// Think appends a thinking block with its signature.
func (t *Transcript) Think(text string) *Transcript {
	return t.Assistant(`{"type":"thinking","thinking":` + quote(text) + `,"signature":"` + t.noise(600+len(text)*2) + `"}`)
}

// Call appends a tool call, and returns its id.
func (t *Transcript) Call(name, input string) string {
	id := t.token("toolu")
	t.Assistant(`{"type":"tool_use","id":"` + id + `","name":"` + name + `","input":` + input + "}")
	return id
}

// Result answers a call. detail is the client's structured copy, as JSON.
func (t *Transcript) Result(id, output, detail string, failed bool) *Transcript {
	block := fmt.Sprintf(`[{"tool_use_id":"%s","type":"tool_result","content":%s,"is_error":%t}]`, id, quote(output), failed)
	return t.User(block, `,"toolUseResult":`+detail)
}

// Write adds the session's files and history lines to a data dir.
func (t *Transcript) Write(home claude.Home) error {
	place := t.Place()
	err := t.put(home.Path(place.Transcript()), t.lines)
	for name, content := range t.files {
		err = errors.Join(err, t.put(home.Path(name), []byte(content)))
	}
	for _, agent := range t.agents {
		name := place.InFolder(claude.AgentFile(agent.agentID))
		if t.Entrypoint != "" {
			name = place.Sidecar() + "/subagents/" + claude.AgentFile(agent.agentID)
			meta := `{"agentType":"general-purpose","description":"Look into it"}`
			err = errors.Join(err, t.put(home.Path(strings.TrimSuffix(name, "jsonl")+"meta.json"), []byte(meta)))
		}
		err = errors.Join(err, t.put(home.Path(name), agent.lines))
	}
	if err != nil || len(t.history) == 0 {
		return err
	}
	history, err := os.OpenFile(home.Path(claude.HistoryFile), os.O_WRONLY|os.O_APPEND|os.O_CREATE, disk.FileMode)
	if err != nil {
		return err
	}
	_, err = history.Write(t.history)
	t.history = nil
	return errors.Join(err, history.Close())
}

func (t *Transcript) put(name string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(name), disk.DirMode); err != nil {
		return err
	}
	return errors.Join(os.WriteFile(name, content, disk.FileMode), os.Chtimes(name, t.Now, t.Now))
}
